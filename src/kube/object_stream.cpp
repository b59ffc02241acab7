#include "bidgate/kube/object_stream.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <boost/json/basic_parser_impl.hpp>
#include <limits>
#include <utility>
#include <vector>

namespace bidgate::kube {
namespace {

namespace json = boost::json;
using text::Value;

// Tenants' secrets, then what is only large. No reader asks for any of them.
constexpr std::array<std::string_view, 14> kSkippedKeys{
    "env",    "envFrom",     "command", "args",         "annotations",     "managedFields",
    "images", "tolerations", "ports",   "volumeMounts", "ownerReferences", "securityContext",
    "state",  "projected"};

// Boost.JSON's handler. It builds a Value, and hands over each item as soon as it is whole.
class TreeBuilder {
 public:
  using Error = boost::system::error_code;
  using Text = json::string_view;

  static constexpr std::size_t max_array_size = std::numeric_limits<std::size_t>::max();
  static constexpr std::size_t max_object_size = max_array_size;
  static constexpr std::size_t max_key_size = max_array_size;
  static constexpr std::size_t max_string_size = max_array_size;

  explicit TreeBuilder(ObjectStream::Handlers handlers) : handlers_(std::move(handlers)) {}

  bool between_documents() const { return open_.empty(); }
  bool take_progress() { return std::exchange(handed_over_, false); }

  bool on_document_begin(Error&) { return true; }
  bool on_document_end(Error&) { return true; }
  bool on_object_begin(Error&) { return open(Value::Kind::Map); }
  bool on_object_end(std::size_t, Error&) { return close(); }
  bool on_array_begin(Error&) { return open(Value::Kind::List); }
  bool on_array_end(std::size_t, Error&) { return close(); }

  bool on_key_part(Text part, std::size_t, Error&) { return append(part); }
  bool on_key(Text last, std::size_t, Error&) {
    if (skipping_) return true;
    append(last);
    skipping_ = std::ranges::find(kSkippedKeys, text_) != kSkippedKeys.end();
    if (!skipping_) open_.back().members.push_back({text_});
    text_.clear();
    return true;
  }

  bool on_string_part(Text part, std::size_t, Error&) { return append(part); }
  bool on_string(Text last, std::size_t, Error&) { return scalar(Value::Kind::String, last); }
  bool on_number_part(Text part, Error&) { return append(part); }
  bool on_int64(std::int64_t, Text last, Error&) { return scalar(Value::Kind::Number, last); }
  bool on_uint64(std::uint64_t, Text last, Error&) { return scalar(Value::Kind::Number, last); }
  bool on_double(double, Text last, Error&) { return scalar(Value::Kind::Number, last); }
  bool on_bool(bool flag, Error&) { return scalar(Value::Kind::Bool, flag ? "true" : "false"); }
  bool on_null(Error&) { return scalar(Value::Kind::Null, ""); }
  bool on_comment_part(Text, Error&) { return true; }
  bool on_comment(Text, Error&) { return true; }

 private:
  bool append(Text part) {
    if (!skipping_) text_.append(part.data(), part.size());
    return true;
  }

  bool scalar(Value::Kind kind, Text last) {
    if (skipping_) {
      skipping_ = skipped_depth_ > 0;
      return true;
    }
    append(last);
    Value value{kind, {}, text_};
    text_.clear();
    place(std::move(value));
    return true;
  }

  bool open(Value::Kind kind) {
    if (skipping_) {
      ++skipped_depth_;
    } else {
      open_.push_back({kind});
    }
    return true;
  }

  bool close() {
    if (skipping_) {
      skipping_ = --skipped_depth_ > 0;
      return true;
    }
    Value value = std::move(open_.back());
    open_.pop_back();
    place(std::move(value));
    return true;
  }

  bool in_items() const {
    return open_.size() >= 2 && open_[0].is_map() && open_[1].is_list() &&
           open_[0].members.back().key == "items";
  }

  void place(Value&& value) {
    if (open_.empty()) {
      if (!value.is_map()) throw InputError("expected a JSON object");
      handlers_.on_document(value);
      handed_over_ = true;
      document_values_ = 0;
    } else if (open_.size() == 2 && in_items()) {
      handlers_.on_item(value, open_.front());
      handed_over_ = true;
      item_values_ = 0;
    } else {
      count_value();
      Value& parent = open_.back();
      (parent.is_map() ? parent.members.back().value : parent.items.emplace_back()) =
          std::move(value);
    }
  }

  void count_value() {
    if (++(in_items() ? item_values_ : document_values_) > kMaxObjectValues) {
      throw InputError(fmt::format("an object has more than {} values", kMaxObjectValues));
    }
  }

  ObjectStream::Handlers handlers_;
  std::vector<Value> open_;  // From the document down to the innermost map or list.
  std::string text_;
  bool skipping_ = false;
  std::size_t skipped_depth_ = 0;
  std::size_t item_values_ = 0;
  std::size_t document_values_ = 0;
  bool handed_over_ = false;
};

// One odd byte in a pod must not cost the whole list.
constexpr json::parse_options kOptions{.max_depth = kMaxObjectDepth, .allow_invalid_utf8 = true};

}  // namespace

struct ObjectStream::State {
  explicit State(Handlers handlers) : parser(kOptions, std::move(handlers)) {}

  json::basic_parser<TreeBuilder> parser;
  std::size_t offset = 0;
  std::size_t object_bytes = 0;
};

ObjectStream::ObjectStream(Handlers handlers)
    : state_(std::make_unique<State>(std::move(handlers))) {}

ObjectStream::~ObjectStream() = default;

void ObjectStream::feed(std::string_view bytes) {
  constexpr std::size_t kSliceBytes = std::size_t{64} << 10;
  auto& parser = state_->parser;
  while (!bytes.empty()) {
    if (parser.done()) parser.reset();
    boost::system::error_code error;
    const std::string_view slice = bytes.substr(0, kSliceBytes);
    const std::size_t read = parser.write_some(true, slice.data(), slice.size(), error);
    state_->offset += read;
    if (error == json::error::too_deep) {
      throw InputError(fmt::format("nested more than {} deep", kMaxObjectDepth));
    }
    if (error) throw SyntaxError("not valid JSON: " + error.message());
    state_->object_bytes = parser.handler().take_progress() ? 0 : state_->object_bytes + read;
    if (state_->object_bytes > kMaxObjectBytes) {
      throw InputError(fmt::format("an object is larger than {} MiB", kMaxObjectBytes >> 20));
    }
    bytes.remove_prefix(read);
  }
}

bool ObjectStream::between_documents() const {
  return state_->parser.handler().between_documents();
}

std::size_t ObjectStream::offset() const {
  return state_->offset;
}

}  // namespace bidgate::kube
