#pragma once

// An order's way from the state thread, through a row of `orders` or `checks`, to a reader.

#include "bidgate/journal/order_table.h"
#include "codec.h"
#include "database.h"

namespace bidgate::journal {

inline constexpr std::string_view kBetweenMessages = "; ";

// The end of a `detail`. Rows of older releases lack it.
struct Extras {
  std::optional<Duration> took;
  bool public_check = false;
};

void encode_order(Encoder& out, const Order& order, const cluster::Bid& bid,
                  const policy::ClusterView& view, const policy::Settings& settings,
                  std::optional<Duration> took = {});
void encode_check(Encoder& out, const Order& order, const policy::Decision& decision);

// `sql` takes the table's columns in order.
void insert_answer(Database& database, const char* sql, std::int64_t seq, Time time,
                   std::string_view encoded);

// From seq, time_us, owner, bid, reasons, hold, detail, and its lease's namespace, started_us and
// ended_us.
Answered read_answer(const Query& row, Extras& extras);
Answered read_answer(const Query& row);

// From seq, time_us, owner, bid, gpus, reasons, why and detail.
inline OrderRow order_row_in(const Query& row) {
  return {row.integer(0),     row.time(1),  row.bytes(2), row.integer(3) != 0,
          row.integer(4) > 0, row.bytes(5), row.bytes(6), row.bytes(7)};
}

Extras read_detail(std::string_view blob, Answered& answer);

}  // namespace bidgate::journal
