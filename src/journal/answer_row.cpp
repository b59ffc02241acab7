#include "answer_row.h"

#include "bidgate/model/input_error.h"
#include "bidgate/policy/price.h"
#include "bidgate/text/strings.h"

namespace bidgate::journal {

void encode_answer(Encoder& out, const Order& order, const policy::Decision& decision,
                   cluster::HoldId hold, const policy::ClusterView* view) {
  const Resources total = reservation_totals(order);
  out(order.owner, decision.bid, hold, total.cpu_millis, total.memory_bytes, total.gpus,
      decision.reasons.size());
  for (const policy::Reason& reason : decision.reasons) out(reason.code, reason.message);

  // The rest is the `detail` column.
  out(decision.price, terms_of(order), view == nullptr ? 0 : decision.placement.size());
  if (view == nullptr) return;
  for (const policy::Assignment& part : decision.placement) {
    out(part.service, view->nodes[part.node].name, part.replicas);
  }
}

void encode_cards(Encoder& out, const Order& order, const policy::Placement& placement,
                  const policy::ClusterView& view, const policy::Pricing& pricing) {
  if (!asks_for_gpus(order)) return;
  for (const policy::Assignment& part : placement) {
    const Service& service = order.services[part.service];
    const Hardware& hardware = view.hardware[view.nodes[part.node].hardware];
    out(service.gpus > 0 ? policy::priced_card(service, hardware, pricing) : Card{});
  }
}

void insert_answer(Database& database, const char* sql, std::int64_t seq, Time time,
                   std::string_view encoded) {
  Decoder in(encoded);
  std::string_view owner;
  std::int64_t bid = 0;
  std::int64_t hold = 0;
  Resources total;
  in(owner, bid, hold, total.cpu_millis, total.memory_bytes, total.gpus);
  std::string reasons;
  std::string why;
  for (auto left = in.take<std::size_t>(); left > 0; --left) {
    reasons.append(name_of(in.take<policy::ReasonCode>())).append(left > 1 ? "," : "");
    why.append(in.take<std::string_view>()).append(left > 1 ? "; " : "");
  }
  const Blob detail{in.rest()};
  const auto price = in.take<std::optional<policy::Price>>();
  database.change(sql, seq, time, owner, bid, reasons, why,
                  price ? price->usd_per_month.fixed(2) : "", total.cpu_millis, total.memory_bytes,
                  total.gpus, hold, detail);
}

Answered read_answer(const Query& row) {
  Answered answer;
  answer.order.owner = row.bytes(2);
  answer.bid = row.integer(3) != 0;
  if (const std::string_view reasons = row.bytes(4); !reasons.empty()) {
    for (const std::string_view name : text::split(reasons, ',')) {
      if (const auto code = policy::reason_code_named(name)) answer.codes.push_back(*code);
    }
  }
  answer.hold = static_cast<cluster::HoldId>(row.integer(5));
  Decoder detail(row.bytes(6));
  detail(answer.price, terms_of(answer.order), answer.placement);
  if (!detail.rest().empty()) answer.cards.resize(answer.placement.size());
  for (Card& card : answer.cards) detail(card);
  try {
    validate(answer.order);
  } catch (const InputError& error) {
    throw Trouble::damaged(error.what());
  }
  if (answer.bid && !answer.price) throw Trouble::damaged("a bid has no price");
  if (answer.bid && !row.null(7)) {
    answer.lease = {std::string(row.bytes(7)), row.time(8), {}};
    if (!row.null(9)) answer.lease->ended = row.time(9);
  }
  return answer;
}

}  // namespace bidgate::journal
