#include "bidgate/api/decision_json.h"

#include <fmt/core.h>

#include <algorithm>
#include <ctime>

#include "bidgate/akash/order_json.h"
#include "bidgate/model/input_error.h"
#include "bidgate/text/json_writer.h"
#include "bidgate/text/strings.h"

namespace bidgate::api {

void write_decision(text::JsonWriter& json, const Order& order, const policy::Decision& decision,
                    const policy::ClusterView* view) {
  json.member("bid", decision.bid);
  if (decision.bid) {
    json.member("price", decision.price->per_block.fixed(order.price_precision))
        .member("denom", order.denom)
        .member("usd_per_month", decision.price->usd_per_month.fixed(2));
  }
  json.begin_array("reasons");
  for (const policy::Reason& reason : decision.reasons) {
    json.begin_object()
        .member("code", policy::name_of(reason.code))
        .member("message", reason.message)
        .end_object();
  }
  json.end_array();
  if (!decision.bid || view == nullptr) return;

  json.begin_array("placement");
  for (const policy::Assignment& assignment : decision.placement) {
    json.begin_object()
        .member("service", assignment.service)
        .member("node", view->nodes[assignment.node].name)
        .member("replicas", assignment.replicas)
        .end_object();
  }
  json.end_array();
}

std::string describe_reasons(const policy::Decision& decision) {
  std::string line;
  for (const policy::Reason& reason : decision.reasons) {
    if (!line.empty()) line += "; ";
    line.append(policy::name_of(reason.code)).append(": ").append(text::printable(reason.message));
  }
  return line;
}

std::string owner_of(const net::Request& request) {
  const std::string_view owner = request.headers.get("X-Akash-Owner");
  if (owner.size() > akash::kMaxNameBytes ||
      !std::ranges::all_of(owner, [](char c) { return c >= ' ' && c <= '~'; })) {
    throw InputError(fmt::format(
        "X-Akash-Owner: must be an address, of at most {} ASCII characters", akash::kMaxNameBytes));
  }
  return text::normal_address(owner);
}

std::string format_time(Time time) {
  using std::chrono::floor;
  const auto seconds = floor<std::chrono::seconds>(time);
  const std::time_t since_epoch = seconds.time_since_epoch().count();
  std::tm utc{};
  gmtime_r(&since_epoch, &utc);
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:03}Z", utc.tm_year + 1900,
                     utc.tm_mon + 1, utc.tm_mday, utc.tm_hour, utc.tm_min, utc.tm_sec,
                     floor<std::chrono::milliseconds>(time - seconds).count());
}

}  // namespace bidgate::api
