#include <limits>
#include <optional>
#include <tuple>

#include "gpu_loss.h"
#include "problem.h"

namespace bidgate::policy {
namespace {

// With more replicas left than this, a node is filled in one step, so that the cost follows the
// number of nodes and not of replicas.
constexpr std::int64_t kPlacedSingly = 64;

constexpr std::int64_t kAnyLoss = std::numeric_limits<std::int64_t>::max();

// Lower is better.
struct Rank {
  std::int64_t loss = 0;
  std::int64_t gpus = 0;
  std::int64_t cpu_millis = 0;
  NodeId node = 0;
};

class Greedy {
 public:
  Greedy(const Problem& problem, Rules rules, Preference preference)
      : problem_(problem),
        nodes_(problem.view().nodes),
        rules_(rules),
        preference_(preference),
        gpu_loss_(problem.view().demand) {}

  Solution run() {
    const std::size_t pieces = problem_.piece_count(rules_);
    if (pieces > 1 || problem_.pieces().front().count > 1) visits_.resize(nodes_.size());
    for (std::uint32_t piece = 0; piece < pieces; ++piece) {
      const bool placed = problem_.pieces()[piece].count == 1 ? place_one(piece) : place_all(piece);
      if (!placed) return {};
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

  bool better(const Rank& a, const Rank& b) const {
    if (a.loss != b.loss) return a.loss < b.loss;
    if (a.gpus != b.gpus) return a.gpus < b.gpus;
    if (a.cpu_millis != b.cpu_millis) return a.cpu_millis < b.cpu_millis;
    return nodes_[a.node].name < nodes_[b.node].name;
  }

  // The node's rank for one more replica. Nothing if that is not allowed, or would not beat
  // `rival`.
  std::optional<Rank> rank(const Piece& piece, NodeId id, const Rank* rival) const {
    const NodeView& node = nodes_[id];
    const Share& share = share_on(id);
    if (Problem::room_for(piece, node, share, 1) == 0) return std::nullopt;

    const Resources left = node.available() - share.taken;
    const bool by_loss = preference_ == Preference::LeastGpuLoss;
    Rank result =
        by_loss ? Rank{0, left.gpus, left.cpu_millis, id} : Rank{0, 0, -left.cpu_millis, id};
    std::int64_t most_loss = kAnyLoss;
    if (rival != nullptr) {
      result.loss = rival->loss;
      most_loss = better(result, *rival) ? rival->loss : rival->loss - 1;
      if (most_loss < 0) return std::nullopt;
    }

    const Room room = problem_.rooms().of(node);
    result.loss = by_loss ? gpu_loss_.of(room.after(share.taken), piece.request, most_loss) : 0;
    if (result.loss > most_loss) return std::nullopt;
    if (!piece.surge_copy() && !problem_.keeps(rules_, room, share.taken + piece.request)) {
      return std::nullopt;
    }
    return result;
  }

  bool place_one(std::uint32_t index) {
    const Piece& piece = problem_.pieces()[index];
    std::optional<Rank> best;
    for (NodeId id = 0; id < nodes_.size(); ++id) {
      if (const auto candidate = rank(piece, id, best ? &*best : nullptr)) best = candidate;
    }
    if (best) take(index, best->node, 1);
    return best.has_value();
  }

  bool place_all(std::uint32_t index) {
    const Piece& piece = problem_.pieces()[index];
    const auto worse = [&](const Rank& a, const Rank& b) { return better(b, a); };
    std::vector<Rank> heap = best_nodes(piece);
    std::make_heap(heap.begin(), heap.end(), worse);

    std::int64_t left = piece.count;
    while (left > 0 && !heap.empty()) {
      std::pop_heap(heap.begin(), heap.end(), worse);
      const NodeId id = heap.back().node;
      heap.pop_back();
      const bool fill = left > kPlacedSingly;
      const std::int64_t replicas =
          fill ? problem_.most_allowed(rules_, piece, nodes_[id], share_on(id), left) : 1;
      take(index, id, replicas);
      left -= replicas;
      if (const auto again = fill ? std::nullopt : rank(piece, id, nullptr)) {
        heap.push_back(*again);
        std::push_heap(heap.begin(), heap.end(), worse);
      }
    }
    return left == 0;
  }

  // No more nodes are needed than there are replicas, which lets most be passed over cheaply.
  std::vector<Rank> best_nodes(const Piece& piece) const {
    const auto is_better = [&](const Rank& a, const Rank& b) { return better(a, b); };
    std::vector<Rank> kept;
    for (NodeId id = 0; id < nodes_.size(); ++id) {
      const bool full = std::ssize(kept) == piece.count;
      const auto candidate = rank(piece, id, full ? &kept.front() : nullptr);
      if (!candidate) continue;
      if (full) {
        std::pop_heap(kept.begin(), kept.end(), is_better);
        kept.back() = *candidate;
        std::push_heap(kept.begin(), kept.end(), is_better);
      } else {
        kept.push_back(*candidate);
        if (std::ssize(kept) == piece.count) std::make_heap(kept.begin(), kept.end(), is_better);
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
      visited.share = Problem::with(visited.share, problem_.pieces()[piece], nodes_[id], replicas);
      if (!first && assignments_[visited.last_assignment].service == piece) {
        assignments_[visited.last_assignment].replicas += replicas;
        return;
      }
      visited.last_assignment = assignments_.size();
    }
    assignments_.push_back({piece, id, replicas});
  }

  const Problem& problem_;
  const std::vector<NodeView>& nodes_;
  Rules rules_;
  Preference preference_;
  GpuLoss gpu_loss_;
  // By node, an index into visited_, whose first entry is the empty share. A lone replica needs
  // none.
  std::vector<std::uint32_t> visits_;
  std::vector<Visited> visited_{1};
  Placement assignments_;
};

}  // namespace

Solution place_greedily(const Problem& problem, Rules rules, Preference preference) {
  return Greedy(problem, rules, preference).run();
}

}  // namespace bidgate::policy
