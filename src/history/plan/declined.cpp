#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "../journal/codec.h"
#include "bidgate/history/workload.h"
#include "bidgate/model/input_error.h"

namespace bidgate::history {
namespace {

constexpr std::size_t kMaxDistinctBytes = std::size_t{32} << 20;

bool is_cluster_wide(policy::ReasonCode code) {
  using enum policy::ReasonCode;
  return code == StorageReserve || code == IpReserve || code == MaxLeased;
}

// More nodes would not change the other reasons.
bool for_lack_of_room(policy::ReasonCode code) {
  using enum policy::ReasonCode;
  return code == NoCapacity || code == ProviderRefuses || code == GpuReserve ||
         code == StrandsGpus || code == HidesGpus || code == KeptForContract ||
         code == UpdateHeadroom || code == SearchLimit || is_cluster_wide(code);
}

}  // namespace

void add_declined(const Journal& journal, Time since, bool checks, Needs& needs,
                  const Progress& progress) {
  // The services and the owner of each, encoded.
  std::set<std::string> wanting;
  std::size_t bytes = 0;
  std::int64_t declines = 0;
  const auto visit = [&](Time /*time*/, const Answered& answer) {
    const bool declined =
        !answer.codes.empty() && std::ranges::all_of(answer.codes, for_lack_of_room);
    if (!declined && !answer.lease) return;
    std::string key;
    Encoder{key}(answer.order.services, answer.order.owner);
    if (answer.lease) {
      wanting.erase(key);
      return;
    }
    ++declines;
    if (std::ranges::any_of(answer.codes, is_cluster_wide)) {
      needs.note(
          "Some orders failed max_leased, or a storage or IP reserve. The plan only makes "
          "them fit, so they may need more nodes than it shows.");
    }
    const std::size_t size = key.size() + 100;
    if (wanting.insert(std::move(key)).second) bytes += size;
    if (bytes > kMaxDistinctBytes) {
      throw InputError(journal.path() + " has too many different declined orders: use --since");
    }
  };
  journal.orders(since, visit, progress);
  if (checks) journal.declined_checks(since, visit);
  if (wanting.empty()) {
    throw InputError(fmt::format("{} has no {} declined for lack of room, and left without a lease",
                                 journal.path(), checks ? "order or check" : "order"));
  }

  for (const std::string& key : wanting) {
    for (Service& service : Decoder(key).take<std::vector<Service>>()) {
      needs.workloads.push_back({journal.path() + ": a declined order", std::move(service), true});
    }
  }
  needs.note(
      fmt::format("Declines for lack of room: {}. Distinct orders among them: {}, planned as "
                  "if all ran at once. Anyone can post an order.",
                  declines, wanting.size()));
}

}  // namespace bidgate::history
