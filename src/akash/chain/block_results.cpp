#include <fmt/core.h>

#include <algorithm>
#include <boost/json/basic_parser_impl.hpp>
#include <charconv>
#include <limits>

#include "bidgate/model/input_error.h"
#include "market_event.h"
#include "node.h"
#include "versions.h"

namespace bidgate::akash {
namespace {

// Far more than any text that is read. What is longer is cut, and so cannot be read.
constexpr std::size_t kMaxKeptBytes = 4096;

// Where a value is in the answer.
enum class Place : std::uint8_t {
  Elsewhere,
  Answer,
  Failure,
  FailureWords,
  Result,
  Height,
  Transactions,
  Transaction,
  Code,
  Events,
  Event,
  Type,
  Attributes,
  Attribute,
  Key,
  Value,
};

enum class Shape : std::uint8_t { Scalar, List, Map };

// Only transactions open and close things: the market does nothing at the end of a block.
Place member_of(Place map, std::string_view key) {
  using enum Place;
  const auto either = [&](std::string_view one, Place first, std::string_view other, Place second) {
    return key == one ? first : key == other ? second : Elsewhere;
  };
  switch (map) {
    case Answer:
      return either("result", Result, "error", Failure);
    case Failure:
      return either("message", FailureWords, "data", FailureWords);
    case Result:
      return either("height", Height, "txs_results", Transactions);
    case Transaction:
      return either("code", Code, "events", Events);
    case Event:
      return either("type", Type, "attributes", Attributes);
    case Attribute:
      return either("key", Key, "value", Value);
    default:
      return Elsewhere;
  }
}

Place item_of(Place list) {
  using enum Place;
  switch (list) {
    case Transactions:
      return Transaction;
    case Events:
      return Event;
    case Attributes:
      return Attribute;
    default:
      return Elsewhere;
  }
}

Shape shape_of(Place place) {
  using enum Place;
  for (const Place map : {Attribute, Event, Transaction, Result, Failure, Answer}) {
    if (place == map) return Shape::Map;
  }
  return item_of(place) == Elsewhere ? Shape::Scalar : Shape::List;
}

[[noreturn]] void not_block_results() {
  throw InputError("the answer is not a block's results");
}

// Gathers the market's events from the values at each place, whatever the order of their keys.
class EventGatherer {
 public:
  // Most events are of other modules, and say so before their attributes.
  bool wants(Place place) const {
    return place != Place::Attributes || type_.empty() || type_.starts_with(kMarketModule);
  }

  void scalar(Place place, std::string_view text) {
    switch (place) {
      case Place::FailureWords:
        failure_words_ += text.substr(0, room_in(failure_words_));
        break;
      case Place::Height:
        read_height(text);
        break;
      case Place::Code:
        transaction_failed_ = text != "0";
        break;
      case Place::Type:
        type_ = text;
        break;
      case Place::Key:
        key_ = text;
        break;
      case Place::Value:
        value_ = text;
        break;
      default:
        break;
    }
  }

  void end(Place place) {
    switch (place) {
      case Place::Failure:
        throw error_from_words(failure_words_);
      case Place::Transaction:
        end_transaction();
        break;
      case Place::Event:
        end_event();
        break;
      case Place::Attribute:
        end_attribute();
        break;
      default:
        break;
    }
  }

  // Inside an event, that costs the event at most.
  void misshapen(Place place) {
    if (place == Place::Failure) end(place);
    if (place != Place::FailureWords && place < Place::Type) not_block_results();
  }

  BlockResults take() {
    if (block_.height == 0) not_block_results();
    return std::move(block_);
  }

  static std::size_t room_in(const std::string& kept) { return kMaxKeptBytes - kept.size(); }

 private:
  void read_height(std::string_view digits) {
    const char* const end = std::from_chars(digits.begin(), digits.end(), block_.height).ptr;
    if (end != digits.end() || block_.height < 1 || block_.height > kMaxHeight) not_block_results();
  }

  void end_attribute() {
    if (key_ == "id") event_.id.swap(value_);
    if (key_ == "price") event_.price.swap(value_);
    key_.clear();
    value_.clear();
  }

  void end_event() {
    if (type_.starts_with(kMarketModule)) add(std::string_view(type_).substr(kMarketModule.size()));
    type_.clear();
    event_.id.clear();
    event_.price.clear();
  }

  void add(std::string_view versioned_name) {
    std::optional<MarketEvent> event;
    if (versioned_name.starts_with(kEventVersion)) {
      const auto* known =
          std::ranges::find(kEventNames, versioned_name.substr(kEventVersion.size()),
                            &decltype(kEventNames)::value_type::first);
      if (known == kEventNames.end()) return;
      event = read_market_event(known->second, event_);
    }
    if (!event) {
      ++block_.unreadable_events;
    } else if (block_.events.size() < kMaxBlockEvents) {
      block_.events.push_back(std::move(*event));
    } else {
      throw InputError(fmt::format("a block has more than {} market events", kMaxBlockEvents));
    }
  }

  void end_transaction() {
    if (std::exchange(transaction_failed_, false)) {
      block_.events.resize(events_before_);
      block_.unreadable_events = unreadable_before_;
    }
    events_before_ = block_.events.size();
    unreadable_before_ = block_.unreadable_events;
  }

  BlockResults block_;
  std::size_t events_before_ = 0;  // Before this transaction, as is the next.
  std::int64_t unreadable_before_ = 0;
  bool transaction_failed_ = false;
  std::string type_;
  EventText event_;
  std::string key_;
  std::string value_;
  std::string failure_words_;
};

// Boost.JSON's handler. It knows the place of each value, and passes over those of no interest.
class PlaceFinder {
 public:
  using Error = boost::system::error_code;
  using Text = boost::json::string_view;

  static constexpr std::size_t max_array_size = std::numeric_limits<std::size_t>::max();
  static constexpr std::size_t max_object_size = max_array_size;
  static constexpr std::size_t max_key_size = max_array_size;
  static constexpr std::size_t max_string_size = max_array_size;

  BlockResults take() { return gatherer_.take(); }

  bool on_document_begin(Error&) { return true; }
  bool on_document_end(Error&) { return true; }
  bool on_object_begin(Error&) { return open(Shape::Map); }
  bool on_object_end(std::size_t, Error&) { return close(); }
  bool on_array_begin(Error&) { return open(Shape::List); }
  bool on_array_end(std::size_t, Error&) { return close(); }

  bool on_key_part(Text part, std::size_t, Error&) { return keep(part); }
  bool on_key(Text last, std::size_t, Error&) {
    if (skipped_depth_ > 0) return true;
    next_ = member_of(open_.back(), whole(last));
    parts_.clear();
    return true;
  }

  bool on_string_part(Text part, std::size_t, Error&) { return keep(part); }
  bool on_string(Text last, std::size_t, Error&) { return scalar(last); }
  bool on_number_part(Text part, Error&) { return keep(part); }
  bool on_int64(std::int64_t, Text last, Error&) { return scalar(last); }
  bool on_uint64(std::uint64_t, Text last, Error&) { return scalar(last); }
  bool on_double(double, Text last, Error&) { return scalar(last); }
  bool on_bool(bool flag, Error&) { return scalar(flag ? "true" : "false"); }
  bool on_null(Error&) { return true; }
  bool on_comment_part(Text, Error&) { return true; }
  bool on_comment(Text, Error&) { return true; }

 private:
  bool keep(std::string_view part) {
    if (skipped_depth_ == 0) parts_ += part.substr(0, EventGatherer::room_in(parts_));
    return true;
  }

  std::string_view whole(std::string_view last) {
    if (parts_.empty()) return last.substr(0, kMaxKeptBytes);
    keep(last);
    return parts_;
  }

  bool is_wanted(Shape shape) {
    if (skipped_depth_ > 0 || next_ == Place::Elsewhere || !gatherer_.wants(next_)) return false;
    if (shape == shape_of(next_)) return true;
    gatherer_.misshapen(next_);
    return false;
  }

  bool scalar(std::string_view last) {
    if (is_wanted(Shape::Scalar)) gatherer_.scalar(next_, whole(last));
    parts_.clear();
    return true;
  }

  bool open(Shape shape) {
    if (is_wanted(shape)) {
      open_.push_back(next_);
      next_ = item_of(next_);
    } else {
      ++skipped_depth_;
    }
    return true;
  }

  bool close() {
    if (skipped_depth_ > 0) {
      --skipped_depth_;
    } else {
      next_ = open_.back();  // A list's next item has the same place. In a map a key comes first.
      open_.pop_back();
      gatherer_.end(next_);
    }
    return true;
  }

  EventGatherer gatherer_;
  std::vector<Place> open_;  // The maps and lists that are being read, outermost first.
  std::size_t skipped_depth_ = 0;
  Place next_ = Place::Answer;
  std::string parts_;  // The start of a key or a scalar that came in pieces.
};

}  // namespace

struct BlockResultsReader::State {
  // One odd byte in a log must not cost the block.
  boost::json::basic_parser<PlaceFinder> parser{
      boost::json::parse_options{.max_depth = 64, .allow_invalid_utf8 = true}};
  std::size_t bytes = 0;

  void parse(std::string_view piece, bool more) {
    boost::system::error_code error;
    const std::size_t read = parser.write_some(more, piece.data(), piece.size(), error);
    if (error || read < piece.size()) throw InputError("a block's results are not valid JSON");
  }
};

std::string block_results_request(std::int64_t height) {
  return fmt::format("/block_results?height={}", height);
}

BlockResultsReader::BlockResultsReader() : state_(std::make_unique<State>()) {}

BlockResultsReader::~BlockResultsReader() = default;

void BlockResultsReader::read(std::string_view piece) {
  state_->bytes += piece.size();
  if (state_->bytes > kMaxBlockBytes) {
    throw InputError(fmt::format("a block's results are over {} GiB", kMaxBlockBytes >> 30));
  }
  if (!piece.empty()) state_->parse(piece, true);
}

BlockResults BlockResultsReader::finish() {
  state_->parse("", false);
  return state_->parser.handler().take();
}

}  // namespace bidgate::akash
