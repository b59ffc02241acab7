#pragma once

// Values as bytes. A number is a zigzag varint. A string or a list is its length and its contents,
// and an optional is a list of at most one. A struct is its fields().

#include <string>
#include <string_view>

#include "fields.h"
#include "trouble.h"

namespace bidgate::journal {

__extension__ using Uint128 = unsigned __int128;

template <typename Value>
concept Whole = std::integral<Value> || std::is_enum_v<Value>;

template <typename Value>
concept List = requires(Value list) { list.clear(), list.begin(); } && !Is<Value, std::string>;

class Encoder {
 public:
  explicit Encoder(std::string& out) : out_(out) {}

  template <typename... Values>
  Encoder& operator()(const Values&... values) {
    (put(values), ...);
    return *this;
  }
  // For a value that is all of a record.
  template <typename Value>
  void record(const Value& value) {
    put(value);
    extras(value, *this);
  }
  // Whether the record has the extras that follow.
  static bool goes_on() { return true; }
  // What another Encoder wrote.
  void append(std::string_view encoded) { out_ += encoded; }

 private:
  template <typename Unsigned>
  void varint(Unsigned bits) {
    for (; bits >= 0x80; bits >>= 7) out_ += static_cast<char>(bits | 0x80);
    out_ += static_cast<char>(bits);
  }

  void put(const Whole auto& value) {
    const auto number = static_cast<std::int64_t>(value);
    varint((static_cast<std::uint64_t>(number) << 1) ^ static_cast<std::uint64_t>(number >> 63));
  }
  void put(const Decimal& value) { varint(static_cast<Uint128>(value.attos()) << 1); }
  void put(const Time& time) { put(time.time_since_epoch().count()); }
  void put(const std::string_view& text) {
    put(text.size());
    out_ += text;
  }
  void put(const std::string& text) { put(std::string_view(text)); }
  void put(const List auto& list) {
    put(list.size());
    for (const auto& item : list) put(item);
  }
  template <typename Value>
  void put(const std::optional<Value>& value) {
    put(value.has_value());
    if (value) put(*value);
  }
  template <typename Value>
  void put(const std::shared_ptr<Value>& value) {
    put(value != nullptr);
    if (value) put(*value);
  }
  template <typename First, typename Second>
  void put(const std::pair<First, Second>& pair) {
    (*this)(pair.first, pair.second);
  }
  template <typename... Values>
  void put(const std::tuple<Values...>& values) {
    std::apply([this](const auto&... each) { (*this)(each...); }, values);
  }
  template <typename Struct>
    requires requires(const Struct value) { fields(value); }
  void put(const Struct& value) {
    put(fields(value));
  }

  std::string& out_;
};

// Throws Trouble for bytes that no Encoder wrote.
class Decoder {
 public:
  explicit Decoder(std::string_view bytes) : bytes_(bytes) {}

  template <typename... Values>
  Decoder& operator()(Values&&... values) {
    (get(values), ...);
    return *this;
  }
  template <typename Value>
  Value take() {
    Value value{};
    get(value);
    return value;
  }
  template <typename Value>
  Value record() {
    auto value = take<Value>();
    if (goes_on()) extras(value, *this);
    return value;
  }
  bool goes_on() const { return !bytes_.empty(); }
  std::string_view rest() const { return bytes_; }

 private:
  static void require(bool holds) {
    if (!holds) throw Trouble::damaged("a record cannot be read");
  }

  template <typename Unsigned>
  Unsigned varint() {
    Unsigned bits = 0;
    for (std::size_t shift = 0;; shift += 7) {
      require(!bytes_.empty() && shift < 8 * sizeof(Unsigned));
      const auto byte = static_cast<unsigned char>(bytes_.front());
      bytes_.remove_prefix(1);
      bits |= static_cast<Unsigned>(byte & 0x7f) << shift;
      if (byte < 0x80) return bits;
    }
  }
  std::size_t length() {
    const auto count = take<std::size_t>();
    require(count <= bytes_.size());
    return count;
  }

  template <Whole Value>
  void get(Value& value) {
    const auto bits = varint<std::uint64_t>();
    const auto number = static_cast<std::int64_t>((bits >> 1) ^ -(bits & 1));
    [[maybe_unused]] const auto up_to = [&](auto last) {
      require(number >= 0 && number <= static_cast<int>(last));
    };
    if constexpr (Is<Value, Exclusion>) up_to(Exclusion::Unreadable);
    if constexpr (Is<Value, cluster::Kind>) up_to(cluster::Kind::Pods);
    if constexpr (Is<Value, cluster::Standing>) up_to(cluster::Standing::Settled);
    value = static_cast<Value>(number);
  }
  void get(Decimal& value) {
    value = Decimal::from_attos(static_cast<Int128>(varint<Uint128>() >> 1));
    require(value.attos() <= Decimal::kMaxAttos);
  }
  void get(Time& time) { time = Time(Duration(take<std::int64_t>())); }
  void get(std::string_view& text) {
    const std::size_t size = length();
    text = bytes_.substr(0, size);
    bytes_.remove_prefix(size);
  }
  void get(std::string& text) { text = take<std::string_view>(); }
  template <typename Item>
  void get(std::vector<Item>& list) {
    list.clear();
    for (std::size_t left = length(); left > 0; --left) get(list.emplace_back());
  }
  void get(policy::StorageByClass& sizes) {
    for (std::size_t left = length(); left > 0; --left) get(sizes[take<std::string>()]);
  }
  void get(std::shared_ptr<const policy::Addresses>& addresses) {
    if (const auto list = take<std::optional<std::vector<std::string>>>()) {
      addresses = std::make_shared<const policy::Addresses>(list->begin(), list->end());
    }
  }
  template <typename Value>
  void get(std::optional<Value>& value) {
    value = take<bool>() ? std::optional(take<Value>()) : std::nullopt;
  }
  template <typename... Values>
  void get(const std::tuple<Values&...>& values) {
    std::apply([this](auto&... each) { (*this)(each...); }, values);
  }
  template <typename Struct>
    requires requires(Struct value) { fields(value); }
  void get(Struct& value) {
    get(fields(value));
  }

  std::string_view bytes_;
};

}  // namespace bidgate::journal
