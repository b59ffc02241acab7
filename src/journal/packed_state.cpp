#include "bidgate/journal/packed_state.h"

#include <algorithm>

#include "bidgate/model/input_error.h"
#include "chunk.h"
#include "event_reader.h"

namespace bidgate::journal {
namespace {

// A reserve that is learnt from this many is close to the true one.
constexpr std::size_t kLeasesWorthKeeping = 25;

bool drop_older_half(auto& oldest_first, std::size_t keep = 0) {
  if (oldest_first.size() <= keep) return false;
  oldest_first.erase(oldest_first.begin(), oldest_first.end() - std::ssize(oldest_first) / 2);
  return true;
}

void shrink(cluster::SavedState& state) {
  bool shrunk = false;
  for (policy::GpuHistory& history : state.gpus) {
    shrunk |= drop_older_half(history.leases, 2 * kLeasesWorthKeeping);
  }
  const auto ended = [](const cluster::SavedHold& hold) {
    return hold.standing != cluster::Standing::Live;
  };
  if (shrunk || std::erase_if(state.holds, ended) > 0 || drop_older_half(state.holds)) return;
  state = {.last_hold = state.last_hold};
}

}  // namespace

std::string pack_state(cluster::SavedState state, std::size_t max_bytes) {
  for (;; shrink(state)) {
    std::string plain;
    Encoder{plain}(state);
    std::string packed = make_chunk(plain, true);
    if (packed.size() <= max_bytes) return packed;
  }
}

cluster::SavedState unpack_state(std::string_view packed) try {
  std::string buffer;
  auto state = open_chunk(Decoder(packed), buffer).record<cluster::SavedState>();
  require_valid(state);
  return state;
} catch (const Trouble& trouble) {
  throw InputError(std::string("the saved state ") + trouble.what());
}

}  // namespace bidgate::journal
