#include "bidgate/cli/status.h"

#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "bidgate/cli/table.h"
#include "bidgate/model/resources.h"
#include "bidgate/text/field.h"
#include "bidgate/text/json_writer.h"
#include "bidgate/text/strings.h"
#include "fleet/ask.h"

namespace bidgate::cli {
namespace {

using text::Field;

constexpr std::size_t kNodeBarWidth = 16;

struct Segment {
  char mark;
  Colour colour;
  std::string_view meaning;
  std::array<std::string_view, 2> parts;  // The inventory's keys that add up to it.
};

constexpr std::array kSegments{Segment{'#', Colour::Blue, "used", {"used", "pending"}},
                               Segment{'+', Colour::Yellow, "held", {"held"}},
                               Segment{'~', Colour::Green, "reserved", {"reserved", "headroom"}}};

double amount_of(const Field& room, std::string_view part, std::string_view resource) {
  return part.empty() ? 0 : static_cast<double>(room[part][resource].integer());
}

Cell bar(const Field& room, std::string_view resource) {
  const double whole = amount_of(room, "allocatable", resource);
  if (whole == 0) return {};
  Cell cell("[");
  double sum = 0;
  std::size_t drawn = 0;
  for (const Segment& segment : kSegments) {
    for (const std::string_view part : segment.parts) sum += amount_of(room, part, resource);
    const auto end =
        static_cast<std::size_t>(std::round(std::min(sum / whole, 1.0) * kNodeBarWidth));
    cell.append(std::string(end - drawn, segment.mark), segment.colour);
    drawn = end;
  }
  return cell.append(std::string(kNodeBarWidth - drawn, '.'), Colour::Dim).append("] ");
}

// "[####+~~~~.......] 16/64"
Cell usage(const Field& room, std::string_view resource, std::string (*format)(std::int64_t)) {
  const std::int64_t whole = room["allocatable"][resource].integer();
  if (whole == 0) return {};
  return bar(room, resource).append(format(room["used"][resource].integer()) + "/" + format(whole));
}

std::string format_count(std::int64_t count) {
  return std::to_string(count);
}

std::vector<Cell> node_row(const Cell& name, const Field& room) {
  Cell gpus = usage(room, "gpus", format_count);
  for (const Field& card : room["cards"].items()) gpus.append(" " + card["model"].string());
  Cell remarks;
  const auto remark = [&](const std::string& words, Colour colour) {
    remarks.append(remarks.width() > 0 ? ", " : "").append(words, colour);
  };
  if (const Field why = room["excluded"]) remark("excluded: " + why.string(), Colour::Red);
  if (room["idle_gpus"].integer() > 0) remark(room["idle_gpus"].string() + " idle", Colour::None);
  if (const Decimal stranded = room["stranded_gpus"].decimal(); !stranded.is_zero()) {
    remark(stranded.str() + " stranded", Colour::Red);
  }
  return {name, usage(room, "cpu_millis", format_cpus), usage(room, "memory_bytes", format_bytes),
          gpus, remarks};
}

void print_closed(const std::vector<Field>& nodes) {
  constexpr std::size_t kLineWidth = 100;
  Cell line("Closed to CPU-only orders by the GPU reserve:", Colour::Yellow);
  bool any = false;
  for (const Field& node : nodes) {
    if (!node["closed_to_cpu_orders"].boolean()) continue;
    const std::string name = node["name"].string();
    if (any && line.width() + name.size() >= kLineWidth) print_line(std::exchange(line, " "));
    line.append(" " + name);
    any = true;
  }
  if (any) print_line(line);
}

void print_reserves(const Field& inventory) {
  const std::vector<Field> reserves = inventory["reserves"].items();
  for (const Field& reserve : reserves) {
    const Field each = reserve["per_gpu"];
    const std::string model = reserve["model"].string();
    print_line(fmt::format(
        "Each idle {}GPU keeps {}{} CPU, {} of memory and {} of disk:",
        model.empty() ? "" : model + " ", reserve["some_keep_less"].boolean() ? "up to " : "",
        format_cpus(each["cpu_millis"].integer()), format_bytes(each["memory_bytes"].integer()),
        format_bytes(each["ephemeral_storage_bytes"].integer())));
    print_line("  " + reserve["why"].string() + ".");
  }
  if (!reserves.empty() && inventory["forgets_at_restart"].boolean()) {
    print_line(
        {"There is no journal, so a restart forgets the leases that have ended.", Colour::Dim});
  }
  for (const Field& contract : inventory["contracts"].items()) {
    const std::int64_t gpus = contract["gpus"].integer();
    const std::int64_t running = contract["running"].integer();
    const std::int64_t kept = contract["kept"].integer();
    const std::int64_t missing = gpus - running - kept;
    print_line({fmt::format("Contract with {} for {} {}: {} running, {} kept idle{}",
                            contract["owner"].string(), gpus, contract["model"].string(), running,
                            kept, missing > 0 ? fmt::format(", {} not free.", missing) : "."),
                missing > 0 ? Colour::Yellow : Colour::None});
  }
}

void print_inventory(const Field& inventory) {
  const std::vector<Field> nodes = inventory["nodes"].items();
  const Field totals = inventory["totals"];
  Table table({{"NODE"}, {"CPU"}, {"MEMORY"}, {"GPUS"}, {}});
  table.add(node_row(
      {fmt::format("* {} of {} eligible", totals["eligible_nodes"].integer(), nodes.size()),
       Colour::Bold},
      totals));
  for (const Field& node : nodes) table.add(node_row(node["name"].string(), node));
  table.print();

  print_line();
  Cell legend;
  for (const Segment& segment : kSegments) {
    legend.append({segment.mark}, segment.colour).append(fmt::format(" {}  ", segment.meaning));
  }
  print_line(legend.append(".", Colour::Dim).append(" free"));
  print_reserves(inventory);
  print_closed(nodes);
  if (const std::string mode = inventory["mode"].string(); mode != "enforce") {
    print_line({"The mode is " + mode + ".", Colour::Yellow});
  }
}

}  // namespace

int run_status(const StatusOptions& options) {
  const std::vector<Provider> daemons = list_providers(options.daemon, EnvironmentToken::ForAnyUrl);
  if (daemons.size() > 1) throw InputError("status is for one daemon: give --url or --config");
  const Question question{"/v1/inventory",      "", "nodes", timeout_of(options.daemon), false,
                          std::size_t{64} << 20};
  const Reply reply = std::move(ask(daemons, question).front());
  if (!reply.answer) {
    const char* hint = reply.error.starts_with("HTTP 404")
                           ? ". Only the daemon's main listener, `server.listen`, shows its nodes"
                           : "";
    throw InputError(text::printable(daemons[0].name() + ": " + reply.error) + hint);
  }

  const Field inventory(*reply.answer);
  if (options.json) {
    fmt::print("{}\n", text::JsonWriter().tree(*reply.answer).str());
  } else {
    print_inventory(inventory);
  }
  if (const Field stale = inventory["stale"]) {
    throw InputError("these figures cannot be trusted: " + text::printable(stale.string()));
  }
  return 0;
}

}  // namespace bidgate::cli
