#include <fmt/core.h>

#include <array>

#include "bidgate/text/field.h"
#include "bidgate/text/strings.h"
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

// A bid's or a lease's id goes on after the oseq, and names the same order.
std::string query_for(const WhyOptions& options) {
  constexpr std::array kNames{"owner", "dseq", "gseq", "oseq"};
  std::vector<std::string_view> parts = text::split(text::trim(options.order), '/');
  if (parts.empty() || parts.front().find_first_not_of("0123456789") == std::string_view::npos ||
      parts.size() == 1) {
    parts.insert(parts.begin(), options.owner);
  } else if (!options.owner.empty() && options.owner != parts.front()) {
    throw InputError("the order and --owner name different owners");
  }
  std::string query;
  for (std::size_t at = 0; at < std::min(parts.size(), kNames.size()); ++at) {
    query +=
        fmt::format("{}{}={}", at == 0 ? '?' : '&', kNames.at(at), net::percent_encode(parts[at]));
  }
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
  const std::string query = query_for(options);
  const text::Value answer = ask_daemon(options.daemon, {"/v1/orders" + query, "orders"});
  const text::Field report(answer);
  const std::vector<text::Field> orders = report["orders"].items();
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
    if (query.starts_with("?owner=&")) {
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
