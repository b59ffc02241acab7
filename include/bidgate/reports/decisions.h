#pragma once

// GET /v1/decisions: a page of the decisions that match, and counts of them all.

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "bidgate/api/decision.h"
#include "bidgate/journal/order_table.h"
#include "bidgate/journal/story_store.h"

namespace bidgate::reports {

// One that the daemon has in memory.
struct RecentDecision {
  api::DecisionRecord record;
  std::string vendors;  // Of its cards. The record names only their models.
};
using RecentDecisions = std::vector<std::shared_ptr<const RecentDecision>>;

std::string vendors_in(const Order& order);

struct DecisionFilter {
  std::optional<bool> bid, would_decline, gpu;
  std::optional<std::string> owner;
  std::optional<policy::ReasonCode> code;
  std::vector<std::string> words;  // Each must be found.

  bool operator==(const DecisionFilter&) const = default;
};

// Where the page before ended. A decision may reach the journal between two pages, so those after
// `seq` are told by their time.
struct DecisionCursor {
  std::int64_t seq = 0;
  Time before;
};

// These two throw InputError.
std::vector<std::string> search_words_in(std::string_view text);
DecisionCursor decision_cursor_in(std::string_view text);

struct DecisionQuestion {
  DecisionFilter filter;
  Time since = Time::min();
  std::int64_t limit = 100;
  std::optional<DecisionCursor> page;
};

struct DecisionSources {
  const journal::OrderTable* journal = nullptr;
  RecentDecisions recent;  // Those after the journal's newest, newest first.
  const journal::StoryStore* stories = nullptr;
  Overcommit overcommit;
  std::function<void()> stop_if_asked = [] {};
};

// A journal's rows never change, so this keeps the last few filters' counts for each block of
// them. To ask again then reads only the blocks at either end, and those that the page is in.
class DecisionSearch {
 public:
  DecisionSearch();
  ~DecisionSearch();

  // Throws InputError if the journal cannot be read.
  api::Decisions answer(const DecisionQuestion& question, const DecisionSources& sources);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace bidgate::reports
