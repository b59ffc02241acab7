#pragma once

#include <algorithm>
#include <chrono>
#include <optional>

#include "bidgate/akash/chain_rpc.h"
#include "bidgate/model/input_error.h"
#include "bidgate/text/strings.h"

namespace bidgate::chain {

using Fault = akash::RpcError;

// Runs a reader, and gives whatever went wrong.
template <typename Read>
std::optional<Fault> attempt(const Read& read) {
  try {
    read();
    return std::nullopt;
  } catch (const Fault& fault) {
    return fault;
  } catch (const InputError& error) {
    return Fault(Fault::Kind::Other,
                 "its answer cannot be read: " + text::printable(error.what(), 120));
  }
}

// How long to leave the node alone.
inline Duration pause_after(int failures) {
  return std::chrono::milliseconds(250 << std::min(failures, 5));
}

}  // namespace bidgate::chain
