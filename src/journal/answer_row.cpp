#include "answer_row.h"

#include "bidgate/model/input_error.h"
#include "bidgate/policy/price.h"
#include "bidgate/text/strings.h"

namespace bidgate::journal {
namespace {

void encode_columns(Encoder& out, const Order& order, const policy::Decision& decision,
                    cluster::HoldId hold) {
  const Resources total = reservation_totals(order);
  out(order.owner, decision.bid, hold, total.cpu_millis, total.memory_bytes, total.gpus,
      decision.reasons.size());
  for (const policy::Reason& reason : decision.reasons) out(name_of(reason.code), reason.message);
}

// The owner is left empty, since it has a column, and would make the row a third larger.
void encode_detail(Encoder& out, const Order& order, const std::optional<policy::Price>& price,
                   const std::vector<Placed>& placement, const std::vector<Card>& cards,
                   const Extras& extras) {
  const auto encode_member = [&](const char* /*name*/, const auto& member) {
    static_cast<const void*>(&member) == &order.owner ? out(std::string_view()) : out(member);
  };
  out.nest([&] {
    out(price);
    out.nest([&] { for_each_member(order, encode_member); });
    out(placement, cards, extras.took, extras.public_check);
  });
}

}  // namespace

void encode_order(Encoder& out, const Order& order, const cluster::Bid& bid,
                  const policy::ClusterView& view, const policy::Settings& settings,
                  std::optional<Duration> took) {
  const policy::Placement& placement = bid.decision.placement;
  std::vector<Card> cards;
  if (asks_for_gpus(order)) {
    const policy::Pricing& pricing = settings.pricing_for(order.owner);
    for (const policy::Assignment& part : placement) {
      const Service& service = order.services[part.service];
      const Hardware& hardware = view.hardware[view.nodes[part.node].hardware];
      cards.push_back(service.gpus > 0 ? policy::priced_card(service, hardware, pricing) : Card{});
    }
  }
  encode_columns(out, order, bid.decision, bid.hold);
  encode_detail(out, order, bid.decision.price, by_name(placement, view), cards, {took});
}

void encode_check(Encoder& out, const Order& order, const policy::Decision& decision) {
  encode_columns(out, order, decision, 0);
  encode_detail(out, order, decision.price, {}, {}, {.public_check = true});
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
  std::string why;  // People print it, and it can quote a tenant.
  for (auto left = in.take<std::size_t>(); left > 0; --left) {
    reasons.append(in.take<std::string_view>()).append(left > 1 ? "," : "");
    why.append(text::printable(in.take<std::string_view>()))
        .append(left > 1 ? kBetweenMessages : "");
  }
  const std::string detail = as_blob(in.rest());
  const auto price = in.nested().take<std::optional<policy::Price>>();
  database.change(sql, seq, time, owner, bid, reasons, why,
                  price ? price->usd_per_month.fixed(2) : "", total.cpu_millis, total.memory_bytes,
                  total.gpus, hold, Blob{detail});
}

Extras read_detail(std::string_view blob, Answered& answer) {
  Extras extras;
  Decoder in = Decoder::of_blob(blob);
  if (in.is_format1()) {
    format1::read_detail(answer, in);
    return extras;
  }
  in = in.nested();
  in(answer.price, answer.order, answer.placement, answer.cards);
  if (in.goes_on()) in(extras.took, extras.public_check);
  return extras;
}

Answered read_answer(const Query& row) {
  Extras unused;
  return read_answer(row, unused);
}

Answered read_answer(const Query& row, Extras& extras) {
  Answered answer;
  extras = read_detail(row.bytes(6), answer);
  answer.order.owner = row.bytes(2);
  answer.bid = row.integer(3) != 0;
  if (const std::string_view reasons = row.bytes(4); !reasons.empty()) {
    for (const std::string_view name : text::split(reasons, ',')) {
      if (const auto code = policy::reason_code_named(name)) answer.codes.push_back(*code);
    }
  }
  answer.hold = static_cast<cluster::HoldId>(row.integer(5));
  try {
    validate(answer.order);
  } catch (const InputError& error) {
    throw Trouble::damaged(error.what());
  }
  if (!answer.cards.empty() && answer.cards.size() != answer.placement.size()) {
    throw Trouble::damaged("a bid's cards do not match its nodes");
  }
  if (answer.bid && !answer.price) throw Trouble::damaged("a bid has no price");
  if (answer.bid && !row.null(7)) {
    answer.lease = {std::string(row.bytes(7)), row.time(8), {}};
    if (!row.null(9)) answer.lease->ended = row.time(9);
  }
  return answer;
}

}  // namespace bidgate::journal
