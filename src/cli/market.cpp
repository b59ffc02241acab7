#include "bidgate/api/market.h"

#include <fmt/core.h>

#include "bidgate/net/url.h"
#include "bidgate/text/amounts.h"
#include "bidgate/text/field.h"
#include "flags.h"
#include "report/output.h"

namespace bidgate::cli {
namespace {

struct MarketOptions {
  ProviderOptions daemon;
  std::string since = "30d";
  bool json = false;
};

Cell if_known(const std::optional<api::Money>& price) {
  return price ? price->str() : "-";
}

Cell if_known(const std::optional<std::int64_t>& percent) {
  return percent ? fmt::format("{}%", *percent) : "-";
}

void print_market(const api::Market& report) {
  Table paid({"WINNING BIDS", figures("LEASES"), figures("OWNERS"), figures("25%"),
              figures("MEDIAN"), figures("75%"), figures("YOURS"), figures("PAID YOURS OR MORE")});
  Table bids({"YOUR BIDS", figures("WON"), figures("LOST"), figures("NOBODY LEASED"),
              figures("WIN RATE"), figures("BEST PRICE"), "CONFIDENCE"});
  std::vector<std::string> advice;
  for (const api::ProductMarket& market : report.markets) {
    const std::string name = market.gpu_model.value_or("CPU work");
    paid.add({name, market.leases, market.owners, if_known(market.lower_quartile),
              if_known(market.median), if_known(market.upper_quartile), if_known(market.our_price),
              if_known(market.paid_ours_or_more_percent)});
    bids.add({name, market.bids.won, market.bids.lost, market.bids.nobody_leased,
              if_known(market.win_rate_percent), market.best ? market.best->price.str() : "-",
              market.best ? market.best->confidence : ""});
    advice.push_back(name + ": " + market.advice);
  }
  print_line({fmt::format("From {} to {} UTC", short_time(report.from), short_time(report.to)),
              Colour::Bold});
  print_line(fmt::format("Orders on the network: {}.", report.orders));
  print_line("Prices are a whole order's, in USD a month for each GPU, or else for each CPU.");
  print_line("Counts are totals. In a quartile or a percentage, each owner has one vote.");
  for (const Table* table : {&paid, &bids}) {
    print_line();
    table->print();
  }
  print_line();
  print_notes(advice);
  print_notes(report.notes);
}

int run_market(const MarketOptions& options) {
  parse_flag("--since", options.since, text::parse_duration);
  const text::Value answer = ask_daemon(
      options.daemon, {"/v1/market?since=" + net::percent_encode(options.since), "markets"});
  if (options.json) {
    print_json(answer);
  } else {
    print_market(api::from_json<api::Market>(text::Field(answer)));
  }
  return 0;
}

}  // namespace

void add_market(Commands& commands) {
  auto [command, options] = commands.add(
      "market", "What winning bids paid, and the price that would have earned most", run_market);
  add_daemon_options(command, options.daemon);
  add_journal_options(command, options.since, options.json);
  command.get_option("--since")->description("Only the orders of this long, by default 30d");
}

}  // namespace bidgate::cli
