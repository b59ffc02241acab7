#pragma once

// A list of orders as JSON lines, read without holding it in memory:
//
//   {"at": 86400, "owner": "akash1...", "order": {the hook's JSON}, "lasts": 3600}
//   {"at": 2628000}

#include <functional>
#include <string>
#include <string_view>

#include "bidgate/journal/journal.h"
#include "bidgate/reports/order_list.h"

namespace bidgate::reports {

inline constexpr std::size_t kMaxOrderLineBytes = std::size_t{1} << 20;

// A line with only a time has an order with no services.
using VisitListed = std::function<void(const ListedOrder&)>;

// Takes the text in pieces of any size. Throws InputError, as "line 3: ...".
class OrderLines {
 public:
  explicit OrderLines(VisitListed visit) : visit_(std::move(visit)) {}

  void read(std::string_view piece);
  // Also throws if there was no line.
  void finish();

 private:
  void end_line();

  VisitListed visit_;
  std::string line_;
  std::int64_t number_ = 1;
  std::int64_t last_number_ = 0;  // Of the last line that was not blank.
  Duration last_at_{};
};

// "-" is standard input. Its InputError names the file.
void read_order_file(const std::string& path, const VisitListed& visit,
                     const journal::Progress& progress = {});

// When a list's cluster is first seen: at 0, or at its first line if that is in Unix seconds.
Duration start_of_list(Duration first_at);

}  // namespace bidgate::reports
