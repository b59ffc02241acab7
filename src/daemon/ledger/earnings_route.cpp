#include "earnings_route.h"

#include <fmt/core.h>

#include "bidgate/config/config.h"
#include "bidgate/net/url.h"
#include "bidgate/text/strings.h"
#include "routes/query.h"

namespace bidgate::daemon {

EarningsRequest read_earnings_request(std::string_view query, const Context& context) {
  const text::Value parameters =
      parameters_in(query, {"from", "to", "owner", "limit", "format", "after"});
  const text::Field given(parameters);
  const auto month = [&](std::string_view name) {
    return given[name] ? std::optional(given[name].parse(reports::parse_month)) : std::nullopt;
  };
  EarningsRequest request{
      .question = {.now = context.now(),
                   .owner = text::normal_address(given["owner"].string_or("")),
                   .blocks_per_month = context.config().settings->pricing.blocks_per_month,
                   .chain_is_followed = context.config().chain.has_value(),
                   .standby = context.copy().standby},
      .csv = given["format"] && given["format"].one_of({"json", "csv"}) == 1};
  reports::set_months(request.question, month("from"), month("to"));
  if (const text::Field limit = given["limit"]) {
    request.question.owners_listed = limit.integer(0, reports::kMostOwnersListed);
  }
  if (const text::Field after = given["after"]) {
    if (!request.csv) after.fail("is only for format=csv");
    request.after = after.string();
  }
  return request;
}

net::Response answer_earnings(const EarningsRequest& request, const journal::Ledger& ledger) {
  const reports::EarningsQuestion& question = request.question;
  if (!request.csv) return json_of(reports::report_earnings(ledger, question));
  reports::CsvPage page = reports::earnings_csv(ledger, question, request.after);
  net::Response response = net::response_of("text/csv; charset=utf-8", std::move(page.text));
  response.headers.add("Content-Disposition",
                       fmt::format("attachment; filename=\"earnings-{}-to-{}.csv\"",
                                   reports::name_of_month(question.first_month),
                                   reports::name_of_month(question.last_month)));
  for (const std::string& warning : page.warnings) {
    response.headers.add("X-Warning", text::printable(warning));
  }
  if (!page.next_after.empty())
    response.headers.add("X-Next-After", net::percent_encode(page.next_after));
  return response;
}

}  // namespace bidgate::daemon
