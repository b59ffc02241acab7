#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <map>
#include <utility>

#include "bidgate/api/inventory.h"
#include "bidgate/text/field.h"
#include "bidgate/text/strings.h"
#include "flags.h"
#include "fleet/ask.h"
#include "report/output.h"

namespace bidgate::cli {
namespace {

struct StatusOptions {
  ProviderOptions daemon;
  bool json = false;
};

using api::Account;
using api::Parts;

constexpr std::size_t kNodeBarWidth = 16;

struct Segment {
  char mark;
  Colour colour;
  std::string_view meaning;
  Resources Parts::* part;
};

constexpr std::array kSegments{Segment{'#', Colour::Blue, "used", &Parts::used},
                               Segment{'+', Colour::Yellow, "held", &Parts::held},
                               Segment{'~', Colour::Green, "reserved", &Parts::reserved}};

// "16/64"
std::string used_of(const Account& account, Resource resource) {
  return fmt::format("{}/{}", format_amount(resource, account.used[resource]),
                     format_amount(resource, account.allocatable[resource]));
}

// "[####+~~~~.......] 16/64"
Cell usage(const Account& account, const Parts& parts, Resource resource) {
  const std::int64_t whole = account.allocatable[resource];
  if (whole == 0) return {};
  Cell cell("[");
  double sum = 0;
  std::size_t drawn = 0;
  for (const Segment& segment : kSegments) {
    sum += static_cast<double>((parts.*segment.part)[resource]);
    const double filled = std::min(sum / static_cast<double>(whole), 1.0);
    const auto end = static_cast<std::size_t>(std::round(filled * kNodeBarWidth));
    cell.append(std::string(end - drawn, segment.mark), segment.colour);
    drawn = end;
  }
  return cell.append(std::string(kNodeBarWidth - drawn, '.'), Colour::Dim)
      .append("] " + used_of(account, resource));
}

// The reserve counts a dead card as idle, since it may come back.
std::int64_t idle_and_working(const Account& account) {
  return std::clamp<std::int64_t>(account.free.gpus - account.pending.gpus, 0,
                                  std::max<std::int64_t>(account.idle_gpus, 0));
}

std::vector<Cell> node_row(const Cell& name, const api::NodeAccount& node, const Parts& parts,
                           std::int64_t idle_gpus) {
  const Account& account = node.account;
  Cell gpus = usage(account, parts, Resource::Gpu);
  for (const api::Cards& cards : node.cards) gpus.append(" " + cards.model);
  Cell remarks;
  const auto remark = [&](const std::string& words, Colour colour) {
    remarks.append(remarks.width() > 0 ? ", " : "").append(words, colour);
  };
  if (node.excluded) remark("excluded: " + *node.excluded, Colour::Red);
  for (const api::Reason& trouble : node.troubles) {
    if (trouble.code != node.excluded) remark(trouble.code, Colour::Red);
  }
  if (idle_gpus > 0) remark(fmt::format("{} idle", idle_gpus), Colour::None);
  if (const double stranded = account.stranded_gpus.value; stranded > 0) {
    remark(fmt::format("{} stranded", stranded), Colour::Red);
  }
  return {name,
          usage(account, parts, Resource::Cpu),
          usage(account, parts, Resource::Memory),
          used_of(account, Resource::EphemeralStorage),
          gpus,
          remarks};
}

// An older daemon sends no parts.
Parts total_parts(const api::Inventory& inventory) {
  const Parts& sent = inventory.totals.parts;
  const bool lacking = sent.used == Resources{} && sent.open == Resources{};
  return lacking ? api::parts_of(inventory.totals.account) : sent;
}

void print_storage(const api::Inventory& inventory) {
  Table table({"STORAGE", figures("NODES"), figures("FREE"), ""});
  const api::Totals& totals = inventory.totals;
  const Parts parts = total_parts(inventory);
  table.add({"ephemeral", totals.eligible_nodes,
             format_bytes(totals.account.free.ephemeral_storage_bytes),
             fmt::format("of which {} held and {} reserved",
                         format_bytes(parts.held.ephemeral_storage_bytes),
                         format_bytes(parts.reserved.ephemeral_storage_bytes))});
  for (const auto& [name, nodes, free_bytes, trouble] : inventory.storage_classes) {
    const Cell hint(free_bytes ? "" : "set provider.status_url to see it", Colour::Dim);
    table.add({name, nodes, free_bytes ? format_bytes(*free_bytes) : "unknown",
               trouble ? Cell(*trouble, Colour::Red) : hint});
  }
  table.print();
  print_line();
}

// Nodes that have the same trouble share a line, so that a cordoned cluster takes one.
void print_troubles(const std::vector<api::NodeAccount>& nodes) {
  constexpr std::size_t kMostNamed = 5;
  std::map<std::string, std::vector<std::string_view>> by_message;
  for (const api::NodeAccount& node : nodes) {
    for (const api::Reason& trouble : node.troubles)
      by_message[trouble.message].push_back(node.name);
  }
  for (auto& [message, names] : by_message) {
    const std::string more =
        names.size() > kMostNamed ? fmt::format(" and {} more", names.size() - kMostNamed) : "";
    names.resize(std::min(names.size(), kMostNamed));
    print_line(Cell(fmt::format("{}{}", fmt::join(names, ", "), more), Colour::Red)
                   .append(": " + message));
  }
}

void print_closed(const std::vector<api::NodeAccount>& nodes) {
  constexpr std::size_t kLineWidth = 100;
  Cell line("Closed to CPU-only orders by the GPU reserve:", Colour::Yellow);
  bool any = false;
  for (const api::NodeAccount& node : nodes) {
    if (!node.closed_to_cpu_orders) continue;
    if (any && line.width() + node.name.size() >= kLineWidth) print_line(std::exchange(line, " "));
    line.append(" " + node.name);
    any = true;
  }
  if (any) print_line(line);
}

void print_reserves(const api::Inventory& inventory) {
  for (const api::ModelReserve& reserve : inventory.reserves) {
    const Resources& each = reserve.per_gpu;
    print_line(fmt::format("Each idle {}GPU keeps {}{} CPU, {} of memory and {} of disk:",
                           reserve.model.empty() ? "" : reserve.model + " ",
                           reserve.some_keep_less ? "up to " : "", format_cpus(each.cpu_millis),
                           format_bytes(each.memory_bytes),
                           format_bytes(each.ephemeral_storage_bytes)));
    print_line("  " + reserve.why + ".");
  }
  if (!inventory.reserves.empty() && inventory.forgets_at_restart) {
    print_line(
        {"There is no journal, so a restart forgets the leases that have ended.", Colour::Dim});
  }
  for (const auto& [owner, model, gpus, running, kept] : inventory.contracts) {
    const Int128 missing = Int128{gpus} - running - kept;
    print_line(
        {fmt::format("Contract with {} for {} {}: {} running, {} kept idle{}", owner, gpus, model,
                     running, kept, missing > 0 ? fmt::format(", {} not free.", missing) : "."),
         missing > 0 ? Colour::Yellow : Colour::None});
  }
}

void print_inventory(const api::Inventory& inventory) {
  Table table({"NODE", "CPU", "MEMORY", "DISK", "GPUS", ""});
  const std::string all =
      fmt::format("* {} of {} eligible", inventory.totals.eligible_nodes, inventory.nodes.size());
  std::int64_t idle_gpus = 0;
  for (const api::NodeAccount& node : inventory.nodes) idle_gpus += idle_and_working(node.account);
  table.add(node_row({all, Colour::Bold}, {.account = inventory.totals.account},
                     total_parts(inventory), idle_gpus));
  for (const api::NodeAccount& node : inventory.nodes) {
    table.add(
        node_row(node.name, node, api::parts_of(node.account), idle_and_working(node.account)));
  }
  table.print();

  print_line();
  Cell legend;
  for (const Segment& segment : kSegments) {
    legend.append({segment.mark}, segment.colour).append(fmt::format(" {}  ", segment.meaning));
  }
  print_line(legend.append(".", Colour::Dim).append(" free"));
  print_line();
  print_storage(inventory);
  print_reserves(inventory);
  print_closed(inventory.nodes);
  print_troubles(inventory.nodes);
  if (inventory.mode != name_of(policy::Mode::Enforce)) {
    print_line({"The mode is " + inventory.mode + ".", Colour::Yellow});
  }
  if (inventory.why_not_bidding) {
    print_line({"Not bidding: " + *inventory.why_not_bidding + ".", Colour::Red});
  }
}

// 0, or 2 if the daemon's view of the cluster cannot be trusted.
int run_status(const StatusOptions& options) {
  const text::Value answer = ask_daemon(
      options.daemon, {"/v1/inventory", "nodes",
                       ". Only the daemon's main listener, `server.listen`, shows its nodes"});
  const text::Field inventory(answer);
  options.json ? print_json(answer) : print_inventory(api::from_json<api::Inventory>(inventory));
  if (const text::Field stale = inventory["stale"]) {
    throw InputError("these figures cannot be trusted: " + text::printable(stale.string()));
  }
  return 0;
}

}  // namespace

void add_status(Commands& commands) {
  auto [command, options] = commands.add("status", "The cluster's room, node by node", run_status);
  add_daemon_options(command, options.daemon);
  command.add_flag("--json", options.json, "Print JSON instead of a table");
}

}  // namespace bidgate::cli
