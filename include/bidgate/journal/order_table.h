#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bidgate/journal/record.h"

namespace bidgate::journal {

// An order's row, with nothing decoded. It is valid only while it is visited.
struct OrderRow {
  std::int64_t seq = 0;
  Time time;
  std::string_view owner;
  bool bid = false, has_gpus = false;
  std::string_view codes;   // With commas between them.
  std::string_view why;     // Their messages.
  std::string_view detail;  // Its names, such as of cards and nodes, are in it as plain text.

  // Only the price, the order, the placement and the cards.
  Answered decoded() const;
};

struct PastOrder {
  Time time;
  Answered answer;
  std::vector<std::string> messages;  // One for each code.
  std::optional<Duration> took;       // Older releases did not record it.
  std::optional<std::uint64_t> dseq;  // If its lease's namespace gave one.
};

// A journal's orders by their numbers, as far as it went when it was opened, which takes no longer
// for a large one. It throws as a Journal does.
class OrderTable {
 public:
  struct Mark {
    std::int64_t seq = 0;
    Time time;
  };

  explicit OrderTable(std::string path);
  ~OrderTable();

  // Nothing if there are no orders.
  const std::optional<Mark>& oldest() const { return oldest_; }
  const std::optional<Mark>& newest() const { return newest_; }
  // False once the order has been dropped, or the path leads to another journal.
  bool has(Mark mark) const;
  // No order from that time on has a lower number.
  std::int64_t first_seq_from(Time since) const;
  std::int64_t orders_lost(Time since) const;

  // From `last` down to `first`, until `visit` returns false. The writer cannot empty its log
  // meanwhile, so keep the range short.
  void scan(std::int64_t first, std::int64_t last,
            const std::function<bool(const OrderRow&)>& visit) const;
  // Nothing if it has been dropped since.
  std::optional<PastOrder> read(std::int64_t seq) const;

  // A search of the events, which each call takes on from where the last one ended.
  struct Deployment {
    std::uint64_t dseq = 0;
    std::int64_t searched_to = 0;
    std::vector<std::string> namespaces;
  };
  // When each order came that won a lease of that deployment.
  std::vector<Time> orders_leased_as(Deployment& deployment,
                                     const std::function<void()>& stop_if_asked) const;

 private:
  struct State;
  std::string path_;
  std::unique_ptr<State> state_;
  std::optional<Mark> oldest_, newest_;
};

}  // namespace bidgate::journal
