#include <optional>
#include <utility>

#include "gpu_loss.h"
#include "problem.h"

namespace bidgate::policy {
namespace {

// With more replicas left than this, a node is filled in one step, so that the cost follows the
// number of nodes and not of replicas.
constexpr std::int64_t kPlacedSingly = 64;

// For this many pieces with the same GPUs, it pays to know the least that each node can lose.
constexpr std::size_t kWorthFloors = 4;

// Lower is better.
struct Rank {
  std::int64_t dearness = 0;
  std::int64_t loss = 0;
  std::int64_t gpus = 0;
  std::int64_t cpu_millis = 0;
  const Opening* opening = nullptr;
};

class Greedy {
 public:
  Greedy(const Problem& problem, Rules rules, Preference preference)
      : problem_(problem), rules_(rules), preference_(preference) {
    if (preference != Preference::MostCpu) gpu_loss_.emplace(problem);
  }

  Solution run(std::span<const Assignment> plan) {
    const std::size_t pieces = problem_.piece_count(rules_);
    if (pieces > 1 || problem_.pieces().front().count > 1) {
      visits_.resize(problem_.trial().node_count());
    }
    const std::vector<std::int64_t> kept = keep(plan);
    for (std::uint32_t piece = 0; piece < pieces; ++piece) {
      piece_ = &problem_.pieces()[piece];
      const std::int64_t left = piece_->count - (plan.empty() ? 0 : kept[piece]);
      if (left == 0) continue;
      if (gpu_loss_) {
        gpu_loss_->weigh(*piece_);
        if (plan.empty() && (piece == 0 || piece_->request.gpus != least_.gpus))
          start_floors(piece, pieces);
      }
      if (!(left == 1 ? place_one(piece) : place_all(piece, left))) return {};
    }
    return {Solution::Status::Placed, std::move(assignments_)};
  }

 private:
  struct Visited {
    Share share;
    std::size_t last_assignment = 0;
  };

  const Share& share_on(NodeId node) const {
    return visited_[visits_.empty() ? 0 : visits_[node]].share;
  }

  // Takes what the nodes still allow of the plan. Returns how much that is of each piece.
  std::vector<std::int64_t> keep(std::span<const Assignment> plan) {
    if (plan.empty()) return {};
    const std::vector<Piece>& pieces = problem_.pieces();
    std::vector<std::uint32_t> piece_of(problem_.order().services.size());
    for (std::uint32_t piece = 0; piece < pieces.size(); ++piece) {
      for (const std::uint32_t service : pieces[piece].services) piece_of[service] = piece;
    }
    // What is judged whole below must be taken whole, so any surplus goes first.
    std::vector<std::int64_t> planned(pieces.size());
    Placement parts;
    for (const Assignment& part : plan) {
      if (part.service >= piece_of.size() || part.node >= problem_.trial().node_count()) continue;
      const std::uint32_t piece = piece_of[part.service];
      const std::int64_t replicas = std::min(part.replicas, pieces[piece].count - planned[piece]);
      if (replicas <= 0) continue;
      planned[piece] += replicas;
      parts.push_back({piece, part.node, replicas});
    }
    std::ranges::sort(parts, {},
                      [](const Assignment& part) { return std::pair(part.node, part.service); });

    std::vector<std::int64_t> kept(pieces.size());
    for (auto first = parts.begin(), end = first; first != parts.end(); first = end) {
      const NodeView& node = problem_.node(first->node);
      Resources whole;
      bool only_amounts_count = true;
      for (; end != parts.end() && end->node == first->node; ++end) {
        const Piece& piece = pieces[end->service];
        whole += piece.request * end->replicas;
        only_amounts_count = only_amounts_count && piece.other_cards[node.hardware] == 0 &&
                             !Problem::turns_on_devices(piece, node);
      }
      // The rules may allow a whole share, and not the steps on the way to it.
      const bool allowed = only_amounts_count && whole.fits_in(node.available()) &&
                           problem_.keeps(rules_, problem_.rooms().of(node), whole);
      for (const auto& [piece, id, most] : std::span(first, end)) {
        const std::int64_t replicas =
            problem_.most_allowed(allowed ? 0 : rules_, pieces[piece], node, share_on(id), most);
        if (replicas > 0) take(piece, id, replicas);
        kept[piece] += replicas;
      }
    }
    return kept;
  }

  // For the pieces from `first` on that have as many GPUs as it has.
  void start_floors(std::size_t first, std::size_t end) {
    least_ = piece_->request;
    std::size_t next = first;
    for (; next < end && problem_.pieces()[next].request.gpus == least_.gpus; ++next) {
      least_ = least_.at_most(problem_.pieces()[next].request);
    }
    floors_.clear();
    if (next - first < kWorthFloors || least_.gpus == 0) return;
    floors_.resize(problem_.trial().node_count());
    for (const Opening& opening : problem_.openings()) {
      floors_[opening.node] = floor_on(opening.node);
    }
  }

  std::int64_t floor_on(NodeId id) const {
    return gpu_loss_->at_least(problem_.rooms().of(problem_.node(id)).after(share_on(id).taken),
                               least_);
  }

  bool better(const Rank& a, const Rank& b) const {
    if (a.dearness != b.dearness) return a.dearness < b.dearness;
    if (a.loss != b.loss) return a.loss < b.loss;
    if (a.gpus != b.gpus) return a.gpus < b.gpus;
    if (a.cpu_millis != b.cpu_millis) return a.cpu_millis < b.cpu_millis;
    return named_first(a.opening->node, b.opening->node);
  }

  // Out of line, so that the comparisons before it are inlined into the passes over all nodes.
  [[gnu::noinline]] bool named_first(NodeId a, NodeId b) const {
    return problem_.node(a).name < problem_.node(b).name;
  }

  // A quick no for most nodes, once a rival is known.
  bool clearly_worse(const Opening& opening, const Rank& rival) const {
    Rank at_best = lossless_rank(opening);
    if (!floors_.empty()) at_best.loss = floors_[opening.node];
    if (better(rival, at_best)) return true;
    const std::int64_t cpu_millis = opening.cpu_millis - share_on(opening.node).taken.cpu_millis;
    return cpu_millis < piece_->request.cpu_millis;
  }

  Rank lossless_rank(const Opening& opening) const {
    const Resources& taken = share_on(opening.node).taken;
    const std::int64_t cpu_millis = opening.cpu_millis - taken.cpu_millis;
    if (preference_ == Preference::MostCpu) return {0, 0, 0, -cpu_millis, &opening};
    const bool by_price = preference_ == Preference::CheapestCard;
    return {by_price ? piece_->dearness_of(opening.hardware) : 0, 0, opening.gpus - taken.gpus,
            cpu_millis, &opening};
  }

  // The node's rank for one more replica. Nothing if that is not allowed, or would not beat
  // `rival`.
  std::optional<Rank> rank(const Piece& piece, const Opening& opening, const Rank* rival) const {
    const Share& share = share_on(opening.node);
    Rank result = lossless_rank(opening);
    std::int64_t most_loss = kAnyLoss;
    if (rival != nullptr && result.dearness > rival->dearness) return std::nullopt;
    if (rival != nullptr && result.dearness == rival->dearness) {
      result.loss = rival->loss;
      most_loss = better(result, *rival) ? rival->loss : rival->loss - 1;
      if (most_loss < 0) return std::nullopt;
    }

    const NodeView& node = problem_.node(opening.node);
    if (problem_.room_for(piece, node, share, 1) == 0) return std::nullopt;
    const Room room = problem_.rooms().of(node);
    const auto allowed = [&] {
      return piece.surge_copy() || problem_.keeps(rules_, room, share.taken + piece.request);
    };
    // A rival's loss rules out most nodes sooner than the rules do. With none, only they can.
    if (rival == nullptr && !allowed()) return std::nullopt;
    result.loss = gpu_loss_ ? gpu_loss_->of(room.after(share.taken), most_loss) : 0;
    if (rival != nullptr && (result.loss > most_loss || !allowed())) return std::nullopt;
    return result;
  }

  bool place_one(std::uint32_t index) {
    const Piece& piece = *piece_;
    std::optional<Rank> best;
    for (const Opening& opening : problem_.openings()) {
      if (best && clearly_worse(opening, *best)) continue;
      if (const auto candidate = rank(piece, opening, best ? &*best : nullptr)) best = candidate;
    }
    if (best) take(index, best->opening->node, 1);
    return best.has_value();
  }

  // A node with no GPU to spare outranks every other, and costs nothing to score.
  bool place_all(std::uint32_t index, std::int64_t left) {
    left = place_on(best_nodes(*piece_, left, /*with_gpus=*/false), index, left);
    return left == 0 || place_on(best_nodes(*piece_, left, /*with_gpus=*/true), index, left) == 0;
  }

  // Returns how many replicas are still left.
  std::int64_t place_on(std::vector<Rank> heap, std::uint32_t index, std::int64_t left) {
    const Piece& piece = *piece_;
    const auto worse = [&](const Rank& a, const Rank& b) { return better(b, a); };
    std::make_heap(heap.begin(), heap.end(), worse);
    visited_.reserve(visited_.size() + heap.size());
    while (left > 0 && !heap.empty()) {
      std::pop_heap(heap.begin(), heap.end(), worse);
      const Opening& opening = *heap.back().opening;
      const NodeId id = opening.node;
      heap.pop_back();
      const bool fill = left > kPlacedSingly;
      const std::int64_t replicas =
          problem_.most_allowed(rules_, piece, problem_.node(id), share_on(id), fill ? left : 1);
      if (replicas == 0) continue;
      take(index, id, replicas);
      left -= replicas;
      if (const auto again = fill ? std::nullopt : rank(piece, opening, nullptr)) {
        heap.push_back(*again);
        std::push_heap(heap.begin(), heap.end(), worse);
      }
    }
    return left;
  }

  // No more nodes are needed than there are replicas, which lets most be passed over cheaply.
  std::vector<Rank> best_nodes(const Piece& piece, std::int64_t replicas, bool with_gpus) const {
    const auto is_better = [&](const Rank& a, const Rank& b) { return better(a, b); };
    std::vector<Rank> kept;
    // Then there is nothing to score or choose, and the rules are left to when a node is taken.
    const bool keep_all = !with_gpus && replicas >= std::ssize(problem_.openings());
    kept.reserve(std::min(std::ssize(problem_.openings()), replicas));
    for (const Opening& opening : problem_.openings()) {
      if ((opening.gpus > share_on(opening.node).taken.gpus) != with_gpus) continue;
      if (keep_all) {
        kept.push_back(lossless_rank(opening));
        continue;
      }
      const bool full = std::ssize(kept) == replicas;
      if (full && clearly_worse(opening, kept.front())) continue;
      const auto candidate = rank(piece, opening, full ? &kept.front() : nullptr);
      if (!candidate) continue;
      if (full) {
        std::pop_heap(kept.begin(), kept.end(), is_better);
        kept.back() = *candidate;
        std::push_heap(kept.begin(), kept.end(), is_better);
      } else {
        kept.push_back(*candidate);
        if (std::ssize(kept) == replicas) std::make_heap(kept.begin(), kept.end(), is_better);
      }
    }
    return kept;
  }

  void take(std::uint32_t piece, NodeId id, std::int64_t replicas) {
    if (!visits_.empty()) {
      const bool first = visits_[id] == 0;
      if (first) {
        visits_[id] = static_cast<std::uint32_t>(visited_.size());
        visited_.emplace_back();
      }
      Visited& visited = visited_[visits_[id]];
      visited.share =
          problem_.with(visited.share, problem_.pieces()[piece], problem_.node(id), replicas);
      if (!floors_.empty()) floors_[id] = floor_on(id);
      if (!first && assignments_[visited.last_assignment].service == piece) {
        assignments_[visited.last_assignment].replicas += replicas;
        return;
      }
      visited.last_assignment = assignments_.size();
    }
    assignments_.push_back({piece, id, replicas});
  }

  const Problem& problem_;
  Rules rules_;
  Preference preference_;
  const Piece* piece_ = nullptr;      // The one being placed.
  std::optional<GpuLoss> gpu_loss_;   // Unless the preference is for CPU.
  Resources least_;                   // That any piece with as many GPUs takes.
  std::vector<std::int64_t> floors_;  // By node, for those pieces.
  // By node, an index into visited_, whose first entry is the empty share. A lone replica needs
  // none.
  std::vector<std::uint32_t> visits_;
  std::vector<Visited> visited_{1};
  Placement assignments_;
};

}  // namespace

Solution place_greedily(const Problem& problem, Rules rules, Preference preference,
                        std::span<const Assignment> plan) {
  return Greedy(problem, rules, preference).run(plan);
}

}  // namespace bidgate::policy
