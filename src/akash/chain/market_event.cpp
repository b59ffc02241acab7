#include "market_event.h"

#include <array>
#include <boost/json/monotonic_resource.hpp>
#include <boost/json/parse.hpp>
#include <charconv>

#include "bidgate/akash/order_json.h"
#include "bidgate/text/strings.h"

namespace bidgate::akash {
namespace {

// A block has thousands of these, so each is parsed on the stack. Readers throw InputError.
class SmallObject {
 public:
  explicit SmallObject(std::string_view json)
      : value_(boost::json::parse(json, error_, &memory_)) {}

  std::string_view name(std::string_view key) const {
    const boost::json::string* text = member(key).if_string();
    if (text == nullptr || text->empty() || text->size() > kMaxNameBytes) fail();
    return *text;
  }

  // The chain quotes a number of 64 bits, and not one of 32.
  template <typename Number>
  Number number(std::string_view key) const {
    boost::system::error_code error;
    Number number = member(key).to_number<Number>(error);
    if (!error) return number;
    const std::string_view digits = name(key);
    const auto [end, fault] = std::from_chars(digits.begin(), digits.end(), number);
    if (fault != std::errc() || end != digits.end()) fail();
    return number;
  }

 private:
  [[noreturn]] static void fail() { throw InputError("not a market event"); }

  const boost::json::value& member(std::string_view key) const {
    const auto* found = value_.is_object() ? value_.get_object().if_contains(key) : nullptr;
    if (found == nullptr) fail();
    return *found;
  }

  std::array<unsigned char, 1024> buffer_;
  boost::json::monotonic_resource memory_{buffer_.data(), buffer_.size()};
  boost::system::error_code error_;
  boost::json::value value_;  // Null if the text is not JSON.
};

}  // namespace

std::optional<MarketEvent> read_market_event(MarketEvent::Kind kind, const EventText& text) try {
  using enum MarketEvent::Kind;
  const SmallObject id(text.id);
  MarketEvent event{.kind = kind};
  event.order.owner = text::normal_address(id.name("owner"));
  event.order.number = {id.number<std::uint64_t>("dseq"), id.number<std::uint32_t>("gseq"),
                        id.number<std::uint32_t>("oseq")};
  if (!event.order.number.known()) return std::nullopt;
  if (kind != OrderCreated && kind != OrderClosed) {
    event.provider = text::normal_address(id.name("provider"));
  }
  if (kind == BidCreated || kind == LeaseCreated) {
    const SmallObject price(text.price);
    event.price = {std::string(price.name("denom")), Decimal::parse(price.name("amount"))};
  }
  return event;
} catch (const InputError&) {
  return std::nullopt;
}

}  // namespace bidgate::akash
