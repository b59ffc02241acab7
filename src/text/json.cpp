#include <fmt/format.h>

#include <iterator>
#include <nlohmann/json.hpp>

#include "bidgate/text/sieve.h"
#include "bidgate/text/value.h"
#include "tree_builder.h"

namespace bidgate::text {
namespace {

// nlohmann's events carry no position, so its input is an iterator that reports how far it is.
struct ReportingIterator {
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = std::ptrdiff_t;
  using pointer = const char*;
  using reference = const char&;

  const char* at;
  const char** last_read;

  reference operator*() const { return *at; }
  ReportingIterator& operator++() {
    *last_read = at++;
    return *this;
  }
  bool operator==(const ReportingIterator& other) const { return at == other.at; }
};

// The cause alone. The rest of nlohmann's message quotes the input, which may be a secret.
std::string_view cause_of(std::string_view message) {
  constexpr std::string_view kBeforeCause = " - ";
  if (!message.starts_with("[json.exception.parse_error")) return "a number is too large";
  const std::size_t cause = message.find(kBeforeCause);
  if (cause == std::string_view::npos) return "unexpected end of input";  // It is empty.
  message.remove_prefix(cause + kBeforeCause.size());
  return message.substr(0, message.find("; last read"));
}

class JsonEvents {
 public:
  JsonEvents(std::string_view text, const ParseLimits& limits, const Sieve* sieve)
      : tree_(TreeBuilder::Syntax::Json, limits, sieve),
        last_read_(text.data()),
        counted_(text.data()) {}

  ReportingIterator iterator(const char* at) { return {at, &last_read_}; }
  Value take_root() { return tree_.take_root(); }

  bool null() { return add(Value::Kind::Null, {}); }
  bool boolean(bool flag) { return add(Value::Kind::Bool, flag ? "true" : "false"); }
  bool number_integer(std::int64_t n) {
    return add(Value::Kind::Number, fmt::format_int(n).c_str());
  }
  bool number_unsigned(std::uint64_t n) {
    return add(Value::Kind::Number, fmt::format_int(n).c_str());
  }
  bool number_float(double, const std::string& text) { return add(Value::Kind::Number, text); }
  bool string(const std::string& text) { return add(Value::Kind::String, text); }
  static bool binary(const nlohmann::json::binary_t&) { return false; }
  bool start_object(std::size_t) { return open(Value::Kind::Map); }
  bool start_array(std::size_t) { return open(Value::Kind::List); }
  bool end_object() { return close(); }
  bool end_array() { return close(); }

  bool key(const std::string& text) {
    tree_.add_key(text, position());
    return true;
  }

  bool parse_error(std::size_t, const std::string&, const std::exception& error) {
    const Position at = position();
    fail_at(at, fmt::format("malformed JSON at column {}: {}", at.column, cause_of(error.what())));
  }

 private:
  Position position() {
    for (; counted_ < last_read_; ++counted_) {
      position_ = *counted_ == '\n' ? Position{position_.line + 1, 1}
                                    : Position{position_.line, position_.column + 1};
    }
    return position_;
  }

  bool add(Value::Kind kind, std::string_view text) {
    tree_.add(tree_.scalar(kind, text, position()));
    return true;
  }

  bool open(Value::Kind kind) {
    tree_.open(kind, position());
    return true;
  }

  bool close() {
    tree_.add(tree_.close());
    return true;
  }

  TreeBuilder tree_;
  const char* last_read_;
  const char* counted_;
  Position position_{1, 1};
};

Value read_json(std::string_view text, const ParseLimits& limits, const Sieve* sieve) {
  check_size(text, limits);
  // nlohmann would take it for the end, and ignore what follows.
  if (text.find('\0') != std::string_view::npos) {
    fail_at({1, 1}, "malformed JSON: it has a NUL byte. Save it as UTF-8");
  }
  JsonEvents events(text, limits, sieve);
  const char* const start = text.data();
  nlohmann::json::sax_parse(events.iterator(start), events.iterator(start + text.size()), &events);
  return events.take_root();
}

}  // namespace

Value parse_json(std::string_view text, const ParseLimits& limits) {
  return read_json(text, limits, nullptr);
}

void sift_json(std::string_view text, const ParseLimits& limits, const Sieve& sieve) {
  Value root = read_json(text, limits, &sieve);
  if (!root.is_null()) sieve.on_document(std::move(root));
}

}  // namespace bidgate::text
