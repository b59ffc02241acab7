#include "bidgate/reports/earnings.h"

#include <fmt/core.h>

#include <cstdio>

#include "bidgate/net/wait.h"
#include "bidgate/text/field.h"
#include "bidgate/text/strings.h"
#include "flags.h"
#include "fleet/own_daemon.h"
#include "report/output.h"

namespace bidgate::cli {
namespace {

constexpr std::string_view kNoEarningsRoute = ". It is an older bidgate, or not the main listener";

struct EarningsOptions {
  ProviderOptions daemon;
  std::string from, to, owner;
  std::int64_t limit = 20;
  bool json = false;
  bool csv = false;
};

std::string earnings_path(const EarningsOptions& options) {
  std::string path = fmt::format("/v1/earnings?limit={}", options.limit);
  for (const auto& [name, month] : {std::pair("from", options.from), std::pair("to", options.to)}) {
    if (month.empty()) continue;
    parse_flag(fmt::format("--{}", name), month, reports::parse_month);
    path += fmt::format("&{}={}", name, month);
  }
  return options.owner.empty() ? path : path + "&owner=" + net::percent_encode(options.owner);
}

void print_earnings_csv(const EarningsOptions& options) {
  const std::string path = earnings_path(options) + "&format=csv&after=";
  const Provider daemon = find_daemon(options.daemon);
  net::Loop loop;
  net::Client client(loop);
  net::ClientRequest request{.timeout = timeout_of(options.daemon)};
  if (!daemon.token.empty()) request.headers.add("Authorization", "Bearer " + daemon.token);
  const auto fail = [&](const std::string& why) {
    return InputError(text::printable(daemon.name() + ": " + why));
  };
  std::string after;
  do {
    request.url = daemon.url.under(path + after);
    const net::Fetched page = net::fetch_and_wait(loop, client, request).value_or(net::Fetched{});
    const auto& [status, headers, body] = page.response;
    if (!page.ok())
      throw fail(error_of(page, daemon).append(status == 404 ? kNoEarningsRoute : ""));
    if (!headers.get("Content-Type").starts_with("text/csv"))
      throw fail("the answer is not bidgate's");
    if (std::fwrite(body.data(), 1, body.size(), stdout) != body.size() || std::fflush(stdout) != 0)
      throw InputError("cannot write the CSV: " + std::generic_category().message(errno));
    for (const auto& [name, value] : headers) {
      if (net::equal_ignoring_case(name, "X-Warning")) print_error(value);
    }
    const std::string_view next = headers.get("X-Next-After");
    if (!next.empty() && next == after) throw fail("its pages never end");
    after = next;
  } while (!after.empty());
}

Table earned_table(std::vector<Column> names, bool with_gpu_time) {
  for (const char* title : {"LEASES", "USD", "ESTIMATED"}) names.push_back(figures(title));
  if (with_gpu_time) {
    for (const char* title : {"GPU-HOURS", "LEASED", "IDLE", "IDLE SHARE"})
      names.push_back(figures(title));
  }
  return Table(std::move(names));
}

std::vector<Cell> earned_row(std::vector<Cell> row, const api::Earned& earned,
                             const std::optional<api::GpuTime>& time = {}) {
  row.insert(row.end(),
             {earned.leases, earned.usd.str(),
              earned.estimated ? Cell(earned.estimated_usd.str(), Colour::Yellow) : "-"});
  if (!time) return row;
  for (const api::Rounded& hours :
       {time->installed_gpu_hours, time->leased_gpu_hours, time->idle_gpu_hours}) {
    row.emplace_back(fmt::format("{:.1f}", hours.value));
  }
  row.emplace_back(fmt::format("{}%", time->idle_percent));
  return row;
}

void print_earnings(const api::Earnings& report) {
  const bool gpus = report.gpu_time.has_value();
  Table months = earned_table({"MONTH", "GPU MODEL"}, gpus);
  for (const api::MonthEarnings& month : report.months) {
    months.add(earned_row({{month.month, Colour::Bold}, "all"}, month.earned, month.gpu_time));
    for (const api::ModelEarnings& model : month.models) {
      months.add(earned_row({"", model.gpu_model}, model.earned, model.gpu_time));
    }
  }
  if (report.months.size() > 1) {
    months.add(earned_row({{"Total", Colour::Bold}, "all"}, report.total, report.gpu_time));
    for (const api::ModelEarnings& model : report.models) {
      months.add(earned_row({"", model.gpu_model}, model.earned, model.gpu_time));
    }
  }
  Table owners = earned_table({"OWNER"}, false);
  for (const api::OwnerEarnings& owner : report.owners) {
    owners.add(earned_row({owner.owner}, owner.earned));
  }
  if (report.other_owners) {
    owners.add(earned_row({counted(report.owner_count - std::ssize(report.owners), "more owner")},
                          *report.other_owners));
  }

  print_line({fmt::format("Earned ${} from {} to {} UTC", report.total.usd.str(),
                          short_time(report.from), short_time(report.to)),
              Colour::Bold});
  print_line();
  months.print();
  print_line();
  if (report.owner_count > 0) {
    owners.print();
    print_line();
  }
  print_notes(report.notes);
}

int run_earnings(const EarningsOptions& options) {
  if (options.csv) {
    print_earnings_csv(options);
    return 0;
  }
  const text::Value answer =
      ask_daemon(options.daemon, {earnings_path(options), "months", std::string(kNoEarningsRoute)});
  if (options.json) {
    print_json(answer);
  } else {
    print_earnings(api::from_json<api::Earnings>(text::Field(answer)));
  }
  return 0;
}

}  // namespace

void add_earnings(Commands& commands) {
  auto [command, options] = commands.add(
      "earnings", "What leases earned, by month, GPU model and owner, and the idle GPU time",
      run_earnings);
  add_daemon_options(command, options.daemon);
  command.add_option("--from", options.from,
                     "The first month, as in 2026-01; by default, 12 months");
  command.add_option("--to", options.to, "The last month; by default, this one");
  command.add_option("--owner", options.owner, "Only this owner's leases");
  auto* const limit = command.add_option("--limit", options.limit, "How many owners to list")
                          ->check(CLI::Range(std::int64_t{0}, reports::kMostOwnersListed))
                          ->capture_default_str();
  auto* const json = command.add_flag("--json", options.json, "Print JSON instead of tables");
  command.add_flag("--csv", options.csv, "Print a row for each month, GPU model and owner, as CSV")
      ->excludes(json, limit);
}

}  // namespace bidgate::cli
