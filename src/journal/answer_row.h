#pragma once

// An order's way from the state thread, through a row of `orders` or `checks`, to a reader.

#include "codec.h"
#include "database.h"

namespace bidgate::journal {

// `view` names the placement's nodes. Without it, no placement is kept.
void encode_answer(Encoder& out, const Order& order, const policy::Decision& decision,
                   cluster::HoldId hold, const policy::ClusterView* view);

// May follow an answer: the card that each part of its placement was priced on.
void encode_cards(Encoder& out, const Order& order, const policy::Placement& placement,
                  const policy::ClusterView& view, const policy::Pricing& pricing);

// `sql` takes the table's columns in order.
void insert_answer(Database& database, const char* sql, std::int64_t seq, Time time,
                   std::string_view encoded);

// From seq, time_us, owner, bid, reasons, hold, detail, and its lease's namespace, started_us and
// ended_us.
Answered read_answer(const Query& row);

}  // namespace bidgate::journal
