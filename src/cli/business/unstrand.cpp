#include <fmt/format.h>
#include <fmt/ranges.h>

#include "bidgate/text/field.h"
#include "bidgate/text/strings.h"
#include "flags.h"
#include "lease_cells.h"

namespace bidgate::cli {
namespace {

struct UnstrandOptions {
  ProviderOptions daemon;
  bool json = false;
};

void print_stranded_nodes(const api::Unstrand& report) {
  Table table({"NODE", "GPU", figures("STRANDED"), figures("FREED"), "ROOM FOR EACH",
               figures("USD/MONTH"), "WHY NOT MORE"});
  for (const api::StrandedNode& node : report.nodes) {
    table.add({node.node, node.gpu_model, node.stranded_gpus, node.freed_gpus,
               fmt::format("{} CPU, {}", format_cpus(node.per_gpu.cpu_millis),
                           format_bytes(node.per_gpu.memory_bytes)),
               node.gained_usd_per_month.str(), node.why_not.value_or("-")});
  }
  table.print();
}

// All but the commands is a shell's comment, so that the steps can be pasted whole.
void print_step(std::size_t number, const api::UnstrandStep& step) {
  const std::string lease = fmt::format("lease {} of {}", number_of(step.name), step.name.owner);
  print_line();
  print_line({step.action == "move"
                  ? fmt::format("# {}. Move {} of {} from {} to {}", number,
                                counted(std::ssize(step.pods), "pod"), lease,
                                fmt::join(step.from, ", "), fmt::join(step.to, ", "))
                  : fmt::format("# {}. Close {} on {}, which pays {} USD a month", number, lease,
                                fmt::join(step.from, ", "), price_in_words(step.income)),
              Colour::Bold});
  if (step.warning) print_line({"# " + *step.warning, Colour::Yellow});
  // A line that was cut short would be another command.
  for (const std::string& command : step.commands) {
    fmt::print("{}\n", text::printable(command, SIZE_MAX));
  }
}

void print_unstrand(const api::Unstrand& report) {
  if (report.stranded_gpus == 0) {
    if (!report.stale) print_line({"No GPU is stranded.", Colour::Green});
    return print_notes(report.notes);
  }
  print_line({fmt::format("{} can free {} of {}.", counted(std::ssize(report.steps), "step"),
                          report.freed_gpus, counted(report.stranded_gpus, "stranded GPU")),
              Colour::Bold});
  print_line(fmt::format("USD a month: {} gained once they are leased, and {} lost.",
                         report.gained_usd_per_month.str(), report.lost_usd_per_month.str()));
  if (!report.nodes.empty()) {
    print_line();
    print_stranded_nodes(report);
  }
  if (!report.notes.empty()) print_line();
  print_notes(report.notes);
  for (std::size_t index = 0; index < report.steps.size(); ++index) {
    print_step(index + 1, report.steps[index]);
  }
}

int run_unstrand(const UnstrandOptions& options) {
  const text::Value answer = ask_daemon(options.daemon, {"/v1/unstrand", "steps"});
  const auto report = api::from_json<api::Unstrand>(text::Field(answer));
  options.json ? print_json(answer) : print_unstrand(report);
  return report.stale ? could_not_trust(*report.stale) : 0;
}

}  // namespace

void add_unstrand(Commands& commands) {
  auto [command, options] = commands.add(
      "unstrand", "The moves or closures that would free stranded GPUs. It changes nothing",
      run_unstrand);
  add_daemon_options(command, options.daemon);
  command.add_flag("--json", options.json, "Print JSON");
}

}  // namespace bidgate::cli
