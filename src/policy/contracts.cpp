#include "bidgate/policy/contracts.h"

#include <numeric>
#include <tuple>

#include "bidgate/policy/reserve.h"

namespace bidgate::policy {
namespace {

std::int64_t cards_of(std::string_view model, const Hardware& hardware) {
  std::int64_t count = 0;
  for (const InstalledCards& cards : hardware.cards) {
    if (cards.card.model == model) count += cards.count;
  }
  return count;
}

std::int64_t gpus_under(const Commitment& commitment, const std::vector<ContractGpus>& all,
                        const ClusterView& view) {
  std::int64_t gpus = 0;
  for (const ContractGpus& some : all) {
    if (some.owner != commitment.owner) continue;
    if (cards_of(commitment.model, view.hardware[some.hardware]) > 0) gpus += some.gpus;
  }
  return gpus;
}

class Keeper {
 public:
  Keeper(const ClusterView& view, const Reserves& reserves) : view_(view), rooms_(view, reserves) {}

  // GPUs that lack their reserve come last. Keeping them lets their room come back.
  void keep(std::size_t index, const Commitment& commitment) {
    std::int64_t left = commitment.outstanding();
    for (const bool with_reserve : {true, false}) {
      if (left > 0) left = keep_among(offers(commitment.model, with_reserve), index, left);
    }
  }

  std::vector<KeptRoom> take() { return std::move(kept_); }

 private:
  struct Offer {
    std::int64_t gpus = 0;
    NodeId node = 0;
  };

  Resources one_gpu_on(const NodeView& node) const {
    Resources each = rooms_.unfaded_on(node);
    each.gpus = each.pods = 1;
    return each;
  }

  Resources left_on(NodeId id) const {
    const auto taken = taken_.find(id);
    return view_.nodes[id].available() - (taken == taken_.end() ? Resources{} : taken->second);
  }

  std::vector<Offer> offers(std::string_view model, bool with_reserve) const {
    std::vector<std::int64_t> cards;
    cards.reserve(view_.hardware.size());
    for (const Hardware& hardware : view_.hardware) cards.push_back(cards_of(model, hardware));
    std::vector<Offer> found;
    for (NodeId id = 0; id < view_.nodes.size(); ++id) {
      const NodeView& node = view_.nodes[id];
      if (cards[node.hardware] == 0 || !node.eligible()) continue;
      const Resources left = left_on(id);
      std::int64_t gpus = std::min(left.gpus, cards[node.hardware]);
      if (with_reserve && gpus > 0) gpus = copies_that_fit(one_gpu_on(node), left, gpus);
      if (gpus > 0) found.push_back({gpus, id});
    }
    return found;
  }

  // The largest offers, and for the rest the smallest that holds it. Returns how many are left.
  std::int64_t keep_among(std::vector<Offer> offers, std::size_t index, std::int64_t left) {
    const auto smaller = [&](const Offer& a, const Offer& b) {
      return std::tie(a.gpus, view_.nodes[a.node].name) <
             std::tie(b.gpus, view_.nodes[b.node].name);
    };
    std::ranges::make_heap(offers, smaller);
    for (; !offers.empty() && offers.front().gpus < left; offers.pop_back()) {
      std::ranges::pop_heap(offers, smaller);
      keep_on(offers.back().node, offers.back().gpus, index);
      left -= offers.back().gpus;
    }
    std::erase_if(offers, [&](const Offer& offer) { return offer.gpus < left; });
    if (offers.empty()) return left;
    keep_on(std::ranges::min(offers, smaller).node, left, index);
    return 0;
  }

  void keep_on(NodeId id, std::int64_t gpus, std::size_t index) {
    const Resources amounts = (one_gpu_on(view_.nodes[id]) * gpus).at_most(left_on(id));
    taken_[id] += amounts;
    kept_.push_back({index, id, amounts});
  }

  const ClusterView& view_;
  Rooms rooms_;
  std::map<NodeId, Resources> taken_;
  std::vector<KeptRoom> kept_;
};

}  // namespace

std::vector<Commitment> commitments(const ClusterView& view, const Contracts& contracts) {
  std::vector<Commitment> all;
  for (const auto& [owner, contract] : contracts) {
    for (const auto& [model, gpus] : contract.keep_gpus) {
      Commitment& commitment = all.emplace_back(Commitment{owner, model, gpus});
      commitment.running = gpus_under(commitment, view.under_contract, view);
      commitment.held = gpus_under(commitment, view.held.under_contract, view);
    }
  }
  return all;
}

std::vector<KeptRoom> kept_room(const std::vector<Commitment>& all, std::string_view first,
                                const ClusterView& view, const Reserves& reserves) {
  if (all.empty()) return {};
  std::vector<std::size_t> turns(all.size());
  std::iota(turns.begin(), turns.end(), 0);
  // The largest are the hardest to keep together.
  std::ranges::stable_sort(turns, std::greater(), [&](std::size_t index) {
    return std::pair(all[index].owner == first, all[index].outstanding());
  });
  Keeper keeper(view, reserves);
  for (const std::size_t index : turns) keeper.keep(index, all[index]);
  return keeper.take();
}

}  // namespace bidgate::policy
