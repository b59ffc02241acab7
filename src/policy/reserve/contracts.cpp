#include "bidgate/policy/contracts.h"

#include <queue>
#include <tuple>

#include "bidgate/policy/gpu_pool.h"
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
  for (const ContractGpus& some :
       std::ranges::equal_range(all, commitment.owner, {}, &ContractGpus::owner)) {
    if (cards_of(commitment.model, view.hardware[some.hardware]) > 0) gpus += some.gpus;
  }
  return gpus;
}

// Hands out the idle GPUs of one model.
class Keeper {
 public:
  Keeper(std::string_view model, const Trial& trial, const Rooms& rooms, Taken& taken)
      : trial_(trial), rooms_(rooms), taken_(taken) {
    const Service of_model{.cards = {{.model = std::string(model)}}};
    for (const Hardware& hardware : trial.view().hardware) {
      cards_.push_back(count_cards(of_model, hardware));
    }
    for (NodeId id = 0; id < trial.node_count(); ++id) offer(id);
  }

  // From the largest offers, and for the rest the smallest that holds it. GPUs that could not be
  // leased now come last. Keeping them lets their room come back.
  void keep(std::size_t commitment, std::int64_t gpus, std::vector<KeptRoom>& kept) {
    while (gpus > 0 && !(leasable_.empty() && stranded_.empty())) {
      Offers& offers = leasable_.empty() ? stranded_ : leasable_;
      auto size = offers.lower_bound(gpus);
      if (size == offers.end()) --size;
      const std::int64_t count = std::min(gpus, size->first);
      const NodeId id = size->second.top().node;
      size->second.pop();
      if (size->second.empty()) offers.erase(size);

      const Resources wanted = one_gpu_on(trial_.node(id)) * count;
      const Resources amounts = wanted.at_most(left_on(id));
      const bool amd = pool_on(trial_.node(id)).amd;
      kept.push_back(
          {commitment, id, amounts, wanted - amounts, Devices::capped(amd ? amounts.gpus : 0, 0)});
      handed_out_[id] += amounts.gpus;
      taken_[id] += amounts;
      gpus -= count;
      offer(id);
    }
  }

 private:
  // The least is best: one with all its reserve, and then the smallest, which others miss least.
  struct Offer {
    bool short_of_room = false;
    std::int64_t cpu_millis = 0;
    std::string_view name;
    NodeId node = 0;

    auto operator<=>(const Offer&) const = default;
  };
  using Offers =
      std::map<std::int64_t, std::priority_queue<Offer, std::vector<Offer>, std::greater<>>>;

  Resources one_gpu_on(const NodeView& node) const {
    Resources each = rooms_.unfaded_on(node);
    each.gpus = each.pods = 1;
    return each;
  }

  Resources left_on(NodeId id) const {
    const auto taken = taken_.find(id);
    return trial_.node(id).available() - (taken == taken_.end() ? Resources{} : taken->second);
  }

  GpuPool pool_on(const NodeView& node) const { return gpu_pool(cards_[node.hardware], node); }

  void offer(NodeId id) {
    const NodeView& node = trial_.node(id);
    const std::int64_t cards = cards_[node.hardware].most_per_replica();
    if (cards == 0 || !node.eligible()) return;
    const Resources left = left_on(id);
    std::int64_t gpus = std::min(left.gpus, cards);
    if (node.two_vendors) gpus = std::min(gpus, pool_on(node).available - handed_out_[id]);
    if (gpus <= 0) return;
    const Resources each = one_gpu_on(node);
    const bool short_of_room = !(each * gpus).fits_in(left);
    // Half will do. A reserve can be all of a node, which any system pod leaves short.
    const std::int64_t leasable = short_of_room ? copies_that_fit(each, left * 2, gpus) : gpus;
    (leasable > 0 ? leasable_[leasable] : stranded_[gpus])
        .push({short_of_room, left.cpu_millis, node.name, id});
  }

  const Trial& trial_;
  const Rooms& rooms_;
  Taken& taken_;
  std::vector<CardCounts> cards_;  // By hardware.
  std::map<NodeId, std::int64_t> handed_out_;
  Offers leasable_;  // Both by their number of GPUs.
  Offers stranded_;
};

}  // namespace

std::vector<Commitment> commitments(const Trial& trial, const Contracts& contracts) {
  const ClusterView& view = trial.view();
  std::vector<Commitment> all;
  for (const auto& [owner, contract] : contracts) {
    for (const auto& [model, gpus] : contract.keep_gpus) {
      Commitment& commitment = all.emplace_back(Commitment{owner, model, gpus});
      commitment.running = gpus_under(commitment, view.under_contract, view);
      commitment.held = gpus_under(commitment, trial.held().under_contract, view);
    }
  }
  return all;
}

std::vector<KeptRoom> kept_room(const std::vector<Commitment>& all, std::string_view first,
                                const Trial& trial, const Reserves& reserves, Taken taken) {
  std::vector<std::size_t> turns;
  for (std::size_t index = 0; index < all.size(); ++index) {
    if (all[index].outstanding() > 0) turns.push_back(index);
  }
  if (turns.empty()) return {};
  // The largest are the hardest to keep together.
  std::ranges::stable_sort(turns, std::greater(), [&](std::size_t index) {
    return std::tuple(all[index].model, all[index].owner == first, all[index].outstanding());
  });
  const Rooms rooms(trial.view(), reserves);
  std::vector<KeptRoom> kept;
  for (auto turn = turns.begin(); turn != turns.end();) {
    const std::string_view model = all[*turn].model;
    Keeper keeper(model, trial, rooms, taken);
    for (; turn != turns.end() && all[*turn].model == model; ++turn) {
      keeper.keep(*turn, all[*turn].outstanding(), kept);
    }
  }
  return kept;
}

}  // namespace bidgate::policy
