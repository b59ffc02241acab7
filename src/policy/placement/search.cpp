// A depth-first search over how many replicas of each piece go on each node. It judges whole
// shares, so it also finds placements that are allowed only once they are complete.

#include <set>
#include <tuple>

#include "problem.h"

namespace bidgate::policy {
namespace {

// Some tens of milliseconds, and under one.
constexpr std::int64_t kMaxBacktracks = 100'000;
constexpr std::int64_t kMaxBriefBacktracks = 2'000;
// Nodes times pieces.
constexpr std::size_t kMaxCells = 500'000;
// Counts in the dead ends that are remembered.
constexpr std::size_t kMaxRemembered = 1'000'000;

class Search {
 public:
  Search(const Problem& problem, Rules rules)
      : problem_(problem), rules_(rules), width_(problem.piece_count(rules)) {
    for (std::size_t piece = 0; piece < width_; ++piece) {
      left_.push_back(problem.pieces()[piece].count);
    }
  }

  Solution run() {
    if (!find_candidates() || exceeds_all_room()) return {};
    if (candidates_.size() * width_ > kMaxCells) return {Solution::Status::GaveUp, {}};
    sum_bounds();

    std::int64_t backtracks = 0;
    while (!complete()) {
      if (descend()) continue;
      if (!backtrack(backtracks)) return {};
      if (problem_.effort() == Effort::Brief && backtracks > kMaxBriefBacktracks)
        throw SearchTooLong();
      if (backtracks > kMaxBacktracks) return {Solution::Status::GaveUp, {}};
    }
    Solution solution{Solution::Status::Placed, {}};
    for (std::size_t cell = 0; cell < path_.size(); ++cell) {
      if (path_[cell].replicas == 0) continue;
      solution.assignments.push_back({static_cast<std::uint32_t>(cell % width_),
                                      candidates_[cell / width_], path_[cell].replicas});
    }
    return solution;
  }

 private:
  // The choice made for one piece on one node.
  struct Step {
    Share before;
    std::int64_t replicas = 0;
    std::int64_t fewest = 0;
  };

  const NodeView& node_at(std::size_t row) const { return problem_.node(candidates_[row]); }

  // At least as many of the piece as any allowed share of this node has.
  std::int64_t bound(const NodeView& node, std::size_t index) const {
    const Piece& piece = problem_.pieces()[index];
    const bool others_may_help = width_ > 1 && problem_.has_gpus() && node.available().gpus > 0;
    return problem_.most_allowed(others_may_help ? 0 : rules_, piece, node, {}, piece.count);
  }

  // False if some piece lacks room even by itself.
  bool find_candidates() {
    std::vector<std::int64_t> room(width_);
    for (const Opening& opening : problem_.openings()) {
      const NodeId id = opening.node;
      bool useful = false;
      for (std::size_t piece = 0; piece < width_; ++piece) {
        const std::int64_t replicas = bound(problem_.node(id), piece);
        room[piece] += replicas;
        useful = useful || replicas > 0;
      }
      if (useful) candidates_.push_back(id);
    }
    for (std::size_t piece = 0; piece < width_; ++piece) {
      if (room[piece] < left_[piece]) return false;
    }
    // The first placement found then favours cheap cards and nodes with few GPUs, like the greedy
    // pass.
    std::vector<std::int64_t> dearness(problem_.view().hardware.size());
    for (const Piece& piece : problem_.pieces()) {
      for (std::size_t at = 0; at < piece.dearness.size(); ++at) dearness[at] += piece.dearness[at];
    }
    const auto rank = [&](NodeId id) {
      const NodeView& node = problem_.node(id);
      return std::tuple{dearness[node.hardware], node.idle_gpus(), node.available(),
                        std::string_view(node.name)};
    };
    std::ranges::sort(candidates_, {}, rank);
    return true;
  }

  // Cheap enough to be asked of an order that is too large to search.
  bool exceeds_all_room() const {
    return std::ranges::any_of(kAllResources, [&](Resource resource) {
      Int128 room = 0;
      for (const NodeId id : candidates_) room += problem_.node(id).available()[resource];
      return still_wanted(resource) > room;
    });
  }

  Int128 still_wanted(Resource resource) const {
    Int128 wanted = 0;
    for (std::size_t piece = 0; piece < width_; ++piece) {
      wanted += Int128{problem_.pieces()[piece].request[resource]} * left_[piece];
    }
    return wanted;
  }

  void sum_bounds() {
    replicas_from_.resize((candidates_.size() + 1) * width_);
    room_from_.resize(candidates_.size() + 1);
    for (std::size_t row = candidates_.size(); row-- > 0;) {
      const Resources available = node_at(row).available();
      Resources usable;
      for (std::size_t piece = 0; piece < width_; ++piece) {
        const std::size_t cell = row * width_ + piece;
        const std::int64_t replicas = bound(node_at(row), piece);
        replicas_from_[cell] = replicas_from_[cell + width_] + replicas;
        usable += problem_.pieces()[piece].request * replicas;
      }
      room_from_[row] = room_from_[row + 1] + usable.at_most(available);
    }
  }

  Share share_after(std::size_t cell) const {
    return problem_.with(path_[cell].before, problem_.pieces()[cell % width_],
                         node_at(cell / width_), path_[cell].replicas);
  }

  bool last_share_allowed() const {
    const std::size_t cell = path_.size() - 1;
    return problem_.keeps(rules_, problem_.rooms().of(node_at(cell / width_)),
                          share_after(cell).taken);
  }

  bool complete() const {
    return !path_.empty() && path_.size() % width_ == 0 &&
           std::ranges::all_of(left_, [](std::int64_t left) { return left == 0; }) &&
           last_share_allowed();
  }

  bool worth_entering(std::size_t row) {
    if (row == candidates_.size() || (row > 0 && !last_share_allowed())) return false;
    for (const Resource resource : kAllResources) {
      if (still_wanted(resource) > room_from_[row][resource]) return false;
    }
    // A state that is met again has already failed.
    std::pair state{row, left_};
    if (entered_.size() * width_ >= kMaxRemembered) return !entered_.contains(state);
    return entered_.insert(std::move(state)).second;
  }

  // Makes the next choice, taking as many replicas as can be. False at a dead end.
  bool descend() {
    const std::size_t cell = path_.size();
    const std::size_t row = cell / width_;
    const std::size_t index = cell % width_;
    if (index == 0 && !worth_entering(row)) return false;

    const Piece& piece = problem_.pieces()[index];
    Step step{index == 0 ? Share{} : share_after(cell - 1)};
    const std::int64_t later = replicas_from_[cell + width_];
    const std::int64_t most = std::min(left_[index], replicas_from_[cell] - later);
    // Without GPUs, a share that breaks a rule is never mended by adding to it.
    const bool monotone = !problem_.has_gpus();
    if (most > 0) {
      step.replicas =
          problem_.most_allowed(monotone ? rules_ : 0, piece, node_at(row), step.before, most);
    }
    step.fewest = std::max<std::int64_t>(left_[index] - later, 0);
    if (step.replicas < step.fewest) return false;
    if (monotone && index + 1 == width_) step.fewest = step.replicas;
    left_[index] -= step.replicas;
    path_.push_back(step);
    return true;
  }

  // Takes one replica off the latest choice that can spare one. False when none is left to try.
  bool backtrack(std::int64_t& backtracks) {
    for (; !path_.empty(); path_.pop_back()) {
      ++backtracks;
      Step& step = path_.back();
      std::int64_t& left = left_[(path_.size() - 1) % width_];
      if (step.replicas > step.fewest) {
        --step.replicas;
        ++left;
        return true;
      }
      left += step.replicas;
    }
    return false;
  }

  const Problem& problem_;
  Rules rules_;
  std::size_t width_;
  std::vector<std::int64_t> left_;
  std::vector<NodeId> candidates_;
  // Upper bounds on what a candidate and those after it can take: by cell, and by row.
  std::vector<std::int64_t> replicas_from_;
  std::vector<Resources> room_from_;
  std::vector<Step> path_;
  std::set<std::pair<std::size_t, std::vector<std::int64_t>>> entered_;
};

}  // namespace

Solution search(const Problem& problem, Rules rules) {
  return Search(problem, rules).run();
}

}  // namespace bidgate::policy
