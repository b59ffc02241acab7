// Which order `why` is asked about.

#include <fmt/core.h>

#include <array>
#include <charconv>

#include "bidgate/akash/order_json.h"
#include "bidgate/config/address.h"
#include "bidgate/reports/why.h"
#include "bidgate/text/strings.h"

namespace bidgate::reports {
namespace {

template <typename Number>
Number parse_sequence(std::string_view digits) {
  Number number = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
  if (error == std::errc() && end == digits.data() + digits.size()) return number;
  throw InputError(fmt::format("must be a whole number up to {}, not {}",
                               std::numeric_limits<Number>::max(), text::in_quotes(digits)));
}

std::string account_named(std::string_view what, std::string_view text) try {
  return text.empty() ? "" : config::parse_account(text);
} catch (const InputError& error) {
  throw InputError(fmt::format("{}: {}", what, error.what()));
}

}  // namespace

OrderQuestion question_in(const text::Value& parameters) {
  const text::Field root(parameters);
  OrderQuestion question{root["dseq"].parse(parse_sequence<std::uint64_t>),
                         text::normal_address(root["owner"].string_or(""))};
  if (question.owner.size() > akash::kMaxNameBytes)
    root["owner"].fail("is too long for an address");
  if (const auto gseq = root["gseq"]) question.gseq = gseq.parse(parse_sequence<std::uint32_t>);
  if (const auto oseq = root["oseq"]) question.oseq = oseq.parse(parse_sequence<std::uint32_t>);
  return question;
}

OrderQuestion question_named(std::string_view name, std::string_view owner) try {
  name = text::trim(name);
  if (name.ends_with('/')) name.remove_suffix(1);
  std::vector<std::string_view> parts = text::split(name, '/');
  std::string account = account_named("--owner", owner);
  if (parts.size() > 1 && parts.front().find_first_not_of("0123456789") != name.npos) {
    const std::string named = account_named("owner", parts.front());
    if (!account.empty() && account != named) {
      throw InputError("the order and --owner name different owners");
    }
    account = named;
    parts.erase(parts.begin());
  }
  // A bid's or a lease's id goes on after the oseq, and names the same order.
  constexpr std::array kNames{"dseq", "gseq", "oseq"};
  text::Value numbers{.kind = text::Value::Kind::Map};
  for (std::size_t at = 0; at < std::min(parts.size(), kNames.size()); ++at) {
    numbers.members.push_back(
        {kNames.at(at), {}, {.kind = text::Value::Kind::String, .text = std::string(parts[at])}});
  }
  OrderQuestion question = question_in(numbers);
  question.owner = account;
  return question;
} catch (const InputError& error) {
  throw InputError(
      fmt::format("{}. Name the order as DSEQ, OWNER/DSEQ or OWNER/DSEQ/GSEQ/OSEQ", error.what()));
}

}  // namespace bidgate::reports
