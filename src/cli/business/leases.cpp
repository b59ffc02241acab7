#include "bidgate/api/leases.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "bidgate/model/input_error.h"
#include "bidgate/net/url.h"
#include "bidgate/text/field.h"
#include "flags.h"
#include "lease_cells.h"

namespace bidgate::cli {
namespace {

struct LeasesOptions {
  ProviderOptions daemon;
  std::optional<std::string> owner, node, drain;
  bool json = false;
};

api::Leases ask_for_leases(const LeasesOptions& options) {
  std::string path = "/v1/leases?";
  for (const auto& [name, value] :
       {std::pair{"owner", options.owner}, {"node", options.node}, {"drain", options.drain}}) {
    if (value) path += fmt::format("{}={}&", name, net::percent_encode(*value));
  }
  const auto page_at = [&](const std::string& page) {
    const text::Value answer =
        ask_daemon(options.daemon, {path + "page=" + net::percent_encode(page), "leases"});
    return api::from_json<api::Leases>(text::Field(answer));
  };
  api::Leases all = page_at("");
  while (all.next) {
    api::Leases more = page_at(*all.next);
    if (more.next && more.next <= all.next) throw InputError("the daemon's pages do not advance");
    std::ranges::move(more.leases, std::back_inserter(all.leases));
    all.next = more.next;
  }
  return all;
}

Cell state_cell(const api::LeaseRow& row) {
  if (row.fits_elsewhere) {
    return *row.fits_elsewhere ? Cell("fits", Colour::Green) : Cell("nowhere to go", Colour::Red);
  }
  if (row.state == "no_node") return {"no node", Colour::Red};
  return {row.state, row.state == "running" ? Colour::None : Colour::Yellow};
}

std::string some_of(const std::vector<std::string>& nodes) {
  constexpr std::ptrdiff_t kShown = 3;
  const std::ptrdiff_t more = std::ssize(nodes) - kShown;
  if (nodes.empty()) return "-";
  return fmt::format("{}{}", fmt::join(api::first_of(nodes, kShown), ","),
                     more > 0 ? fmt::format(" +{}", more) : "");
}

void print_leases(const api::Leases& report, const LeasesOptions& options) {
  const api::LeaseTotals& totals = report.totals;
  Table table({"OWNER", "DSEQ", "NODES", "SINCE (UTC)", figures("CPU"), figures("MEMORY"), "GPUS",
               figures("USD/MONTH"), figures("STRANDS"), options.drain ? "ELSEWHERE" : "STATE"});
  std::vector<std::string> notes;
  for (const api::LeaseRow& row : report.leases) {
    const double stranded = row.stranded_gpus.value;
    table.add({row.name.owner, number_of(row.name), some_of(row.nodes),
               short_time(row.since).substr(0, 16), format_cpus(row.size.cpu_millis),
               format_bytes(row.size.memory_bytes),
               row.gpus == 0 ? "-" : fmt::format("{} {}", row.gpus, fmt::join(row.gpu_models, "+")),
               price_in_words(row.income),
               stranded > 0 ? Cell(fmt::format("{}", stranded), Colour::Red) : Cell("-"),
               state_cell(row)});
    for (const auto& why : {row.trouble, row.drain_note}) {
      if (why) notes.push_back(fmt::format("Lease {}: {}.", number_of(row.name), *why));
    }
  }
  if (!report.leases.empty()) {
    table.print();
    print_line();
  }
  print_line({fmt::format("{} with {}, for {}{} USD a month.", counted(totals.leases, "lease"),
                          counted(totals.gpus, "GPU"), totals.estimated > 0 ? "~" : "",
                          totals.usd_per_month.str()),
              Colour::Bold});
  if (const std::int64_t stuck = totals.nowhere_to_go.value_or(0); stuck > 0) {
    print_line({fmt::format("Draining {} would leave {} with nowhere to go.", *options.drain,
                            counted(stuck, "lease")),
                Colour::Red});
  } else if (options.drain && !report.stale) {
    print_line({fmt::format("Draining {} would leave no lease without room.", *options.drain),
                Colour::Green});
  } else if (totals.stranding > 0) {
    notes.emplace_back("`bidgate unstrand` says how to free the stranded GPUs.");
  }
  print_notes(notes);
  print_notes(report.notes);
}

int run_leases(const LeasesOptions& options) {
  const api::Leases report = ask_for_leases(options);
  options.json ? print_json(report) : print_leases(report, options);
  if (report.stale) return could_not_trust(*report.stale);
  return report.totals.nowhere_to_go.value_or(0) > 0 ? 1 : 0;
}

}  // namespace

void add_leases(Commands& commands) {
  auto [command, options] = commands.add(
      "leases", "Who runs what, where, at what price, and how many GPUs it strands", run_leases);
  add_daemon_options(command, options.daemon);
  command.add_option("--owner", options.owner, "Only those of this address, or a part of one");
  command.add_option("--node", options.node, "Only those on this node");
  command
      .add_option("--drain", options.drain,
                  "Whether this node's leases all fit elsewhere. Exits with 1 if one does not")
      ->excludes("--node", "--owner");
  command.add_flag("--json", options.json, "Print JSON");
}

}  // namespace bidgate::cli
