#include <fmt/core.h>

#include "bidgate/reports/why.h"
#include "bidgate/text/field.h"
#include "flags.h"
#include "report/output.h"

namespace bidgate::cli {
namespace {

struct WhyOptions {
  std::string order;
  std::string owner;
  ProviderOptions daemon;
  bool json = false;
};

std::string query_for(const reports::OrderQuestion& question) {
  std::string query = fmt::format("?dseq={}&owner={}", question.dseq, question.owner);
  if (question.gseq) query += fmt::format("&gseq={}", *question.gseq);
  if (question.oseq) query += fmt::format("&oseq={}", *question.oseq);
  return query;
}

std::vector<std::string> sentences_in(const text::Field& list) {
  std::vector<std::string> sentences;
  for (const text::Field& item : list.items()) sentences.push_back(item.string());
  return sentences;
}

void print_story(const text::Field& order) {
  const std::string& outcome = order["outcome"].string();
  const Colour colour = outcome == "won" ? Colour::Green : Colour::Yellow;
  print_line(Cell(fmt::format("{}/{}/{}/{}: ", order["owner"].string(), order["dseq"].string(),
                              order["gseq"].string(), order["oseq"].string()),
                  Colour::Bold)
                 .append(outcome, colour));
  for (const std::string& line : bullet_lines(sentences_in(order["story"]), "  ")) print_line(line);
}

// 1 if there is no such order.
int run_why(const WhyOptions& options) {
  const reports::OrderQuestion question = reports::question_named(options.order, options.owner);
  const text::Value answer =
      ask_daemon(options.daemon, {"/v1/orders" + query_for(question), "orders"});
  const text::Field report(answer);
  const std::vector<text::Field> orders = report["orders"].items();
  // Finding nothing means "no" only if nothing was out of sight.
  if (const text::Field lag = report["lag"]; lag && orders.empty()) {
    throw InputError("cannot tell whether there is such an order: " + lag.string());
  }
  if (options.json) {
    print_json(answer);
    return orders.empty() ? 1 : 0;
  }
  std::vector<std::string> notes = sentences_in(report["notes"]);
  if (const text::Field lag = report["lag"]) {
    notes.push_back("The latest blocks may be missing: " + lag.string());
  }
  if (orders.empty()) {
    print_line("No order is known for " + options.order + ".");
    if (question.owner.empty()) {
      notes.emplace_back("With --owner ADDRESS, an older order is looked up on the RPC node.");
    }
  }
  for (const text::Field& order : orders) print_story(order);
  print_notes(notes);
  return orders.empty() ? 1 : 0;
}

}  // namespace

void add_why(Commands& commands) {
  auto [command, options] =
      commands.add("why", "What became of an order on the network, and why", run_why);
  command.add_option("dseq", options.order, "DSEQ, or OWNER/DSEQ, or OWNER/DSEQ/GSEQ/OSEQ")
      ->required();
  command.add_option("--owner", options.owner, "Only this tenant's. It also finds older orders");
  command.add_option("--url", options.daemon.urls, "The daemon to ask")->allow_extra_args(false);
  add_access_options(command, options.daemon);
  command.add_flag("--json", options.json, "Print JSON instead of sentences");
}

}  // namespace bidgate::cli
