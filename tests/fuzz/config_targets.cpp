#include "bidgate/config/config.h"
#include "bidgate/config/fetched.h"
#include "bidgate/config/import.h"
#include "bidgate/model/quantity.h"
#include "bidgate/text/amounts.h"
#include "bidgate/text/base64.h"
#include "support/builders.h"
#include "targets.h"

namespace bidgate::fuzz {
namespace {

template <typename Parse, typename Write>
void survives_writing(std::string_view input, Parse parse, Write write) {
  if (const auto value = attempt([&] { return parse(input); })) {
    require(must([&] { return parse(write(*value)); }) == *value, "an amount reads back the same");
  }
}

}  // namespace

void quantity(std::string_view input) {
  survives_writing(input, text::parse_cpus, format_cpus);
  survives_writing(input, text::parse_bytes, text::exact_bytes);
  survives_writing(input, text::parse_percent, text::exact_percent);
  survives_writing(input, text::parse_duration, text::exact_duration);
  survives_writing(input, Decimal::parse, [](Decimal number) { return number.str(); });
  const std::int64_t whole = parse_quantity(input);
  require(whole >= 0 && parse_quantity_millis(input) >= whole, "a quantity never wraps");
}

void config(std::string_view input) {
  const config::Config parsed = config::parse_config(input, "/folder");
  const std::string written = config_yaml(parsed);
  require(config_yaml(must([&] { return config::parse_config(written, "/"); })) == written,
          "the effective config reads back the same");

  // No setting that was accepted may overflow a decision.
  using namespace testing;
  const policy::ClusterView view = view_of({cpu_node("cpu", 64), gpu_node("gpu", 96, 8)});
  must([&] { return decide(order_of({cpu_service(4, 3)}, "akash1a"), view, *parsed.settings); });
  must([&] { return decide(order_of({gpu_service(1, 8, 2)}), view, *parsed.settings); });
}

void helm_values(std::string_view input) {
  const auto import = [](std::string_view values) {
    const config::Imported imported = config::import_helm_values(values);
    must([&] { return config::parse_config(imported.yaml, "/"); });
  };
  // No mutation of base64 would find its way through a script.
  input.starts_with("#!") ? import("bidpricescript: " + text::base64_encode(input)) : import(input);
}

void fetched(std::string_view input) {
  attempt([&] { return config::parse_address_list(input); });
  require(!config::parse_feed(input, "/a~1b/0/usd").is_zero(), "a price is above zero");
}

}  // namespace bidgate::fuzz
