#pragma once

// What all of an RPC node's answers share.

#include <string_view>

#include "bidgate/akash/chain_rpc.h"
#include "bidgate/text/value.h"

namespace bidgate::akash {

// From the `message` and `data` of a node's `error`. One code stands for all of these.
RpcError error_from_words(std::string_view words);

// The whole of an answer, unless it is an error.
text::Value parse_answer(std::string_view body);

}  // namespace bidgate::akash
