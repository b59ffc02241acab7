#pragma once

// Values as bytes, as docs/journal-format.md has them. A number is a zigzag varint. A string or a
// list is its length and its contents, and an optional is a list of at most one. A struct is a
// string of its described members, so a reader can tell that some are missing, and skip any more.

#include <bit>
#include <cstring>
#include <limits>
#include <ranges>
#include <string>
#include <string_view>

#include "descriptions.h"
#include "format1.h"
#include "trouble.h"

namespace bidgate::journal {

__extension__ using Uint128 = unsigned __int128;

template <typename Enum>
concept StoredEnum = requires(Enum value) { stored_number(value); };

// One with no members needs no description, until it gets one.
template <typename Struct>
concept StoredStruct = Described<Struct> || std::is_empty_v<Struct>;

// Starts each blob in the file. It is the number -2, and no blob of format 1 starts below 0.
inline constexpr char kFormatMark = '\x03';

inline std::string as_blob(std::string_view encoded) {
  return std::string(1, kFormatMark).append(encoded);
}

// Appends to a string, which has spare bytes at its end until the Encoder is gone. It is on every
// bid's path, where growing the string for each byte would take most of its time.
class Encoder {
 public:
  explicit Encoder(std::string& out) : out_(out), size_(out.size()) {}
  Encoder(const Encoder&) = delete;
  Encoder& operator=(const Encoder&) = delete;
  ~Encoder() { out_.resize(size_); }

  template <typename... Values>
  void operator()(const Values&... values) {
    (put(values), ...);
  }

  // Makes a string of whatever `write` encodes. Most are short, so one byte is kept for the length.
  template <typename Write>
  void nest(Write write) {
    put(0);
    const std::size_t start = size_;
    write();
    const std::size_t length = size_ - start;
    const std::size_t more = std::bit_width(length) / 7;
    if (more > 0) {
      char* const contents = room_for(more) - length;
      std::memmove(contents + more, contents, length);
      size_ += more;
    }
    write_varint(&out_[start - 1], length << 1);
  }

  // What another Encoder wrote.
  void append(std::string_view encoded) {
    size_ += encoded.copy(room_for(encoded.size()), encoded.size());
  }

 private:
  static constexpr std::size_t kSpareBytes = 256;
  static constexpr std::size_t kLongestVarint = 19;

  char* room_for(std::size_t bytes) {
    if (out_.size() - size_ < bytes) out_.resize(size_ + bytes + kSpareBytes);
    return out_.data() + size_;
  }
  // Says how many bytes it took.
  static std::size_t write_varint(char* to, auto bits) {
    std::size_t count = 0;
    for (; bits >= 0x80; bits >>= 7) to[count++] = static_cast<char>(bits | 0x80);
    to[count] = static_cast<char>(bits);
    return count + 1;
  }
  void varint(auto bits) { size_ += write_varint(room_for(kLongestVarint), bits); }

  void put(std::integral auto value) {
    const auto number = static_cast<std::int64_t>(value);
    varint((static_cast<std::uint64_t>(number) << 1) ^ static_cast<std::uint64_t>(number >> 63));
  }
  void put(StoredEnum auto value) { put(stored_number(value)); }
  void put(Decimal value) { varint(static_cast<Uint128>(value.attos()) << 1); }
  void put(Duration time) { put(time.count()); }
  void put(Time time) { put(time.time_since_epoch()); }
  void put(std::string_view text) {
    put(text.size());
    append(text);
  }
  void put(const std::string& text) { put(std::string_view(text)); }
  void put(const std::ranges::sized_range auto& list) {
    put(list.size());
    for (const auto& item : list) put(item);
  }
  template <typename Key, typename Value>
  void put(const std::pair<const Key, Value>& entry) {
    (*this)(entry.first, entry.second);
  }
  template <typename Value>
  void put(const std::optional<Value>& value) {
    put(value.has_value());
    if (value) put(*value);
  }
  void put(const std::shared_ptr<const policy::Addresses>& addresses) {
    put(addresses != nullptr);
    if (addresses) put(*addresses);
  }
  // A checkpoint's pods have rows of their own.
  void put(const std::shared_ptr<cluster::PodTable>& /*pods*/) {}
  template <StoredStruct Struct>
  void put(const Struct& value) {
    nest([&] {
      if constexpr (Described<Struct>) {
        for_each_member(value, [&](const char* /*name*/, const auto& member) { put(member); });
      }
    });
  }

  std::string& out_;
  std::size_t size_;  // Without the spare bytes.
};

// Throws Trouble for bytes that no Encoder wrote.
class Decoder {
 public:
  explicit Decoder(std::string_view bytes) : bytes_(bytes) {}

  // Each blob says its own format, so a file can hold both.
  static Decoder of_blob(std::string_view blob) {
    Decoder in(blob);
    in.format1_ = !blob.starts_with(kFormatMark);
    if (!in.format1_) in.bytes_.remove_prefix(1);
    return in;
  }
  // For other bytes of the same format.
  Decoder over(std::string_view bytes) const {
    Decoder other = *this;
    other.bytes_ = bytes;
    return other;
  }
  // For the string or struct that comes next.
  Decoder nested() { return over(take<std::string_view>()); }

  template <typename... Values>
  void operator()(Values&... values) {
    (get(values), ...);
  }
  template <typename Value>
  Value take() {
    Value value{};
    get(value);
    return value;
  }
  // For a value that is all of a record.
  template <typename Value>
  Value record() {
    auto value = take<Value>();
    if (format1_ && goes_on()) format1::read_extras(value, *this);
    return value;
  }

  bool is_format1() const { return format1_; }
  bool goes_on() const { return !bytes_.empty(); }
  std::string_view rest() const { return bytes_; }

 private:
  [[noreturn]] static void fail() { throw Trouble::damaged("a record cannot be read"); }

  template <typename Unsigned>
  Unsigned varint() {
    Unsigned bits = 0;
    for (std::size_t shift = 0; goes_on() && shift < 8 * sizeof(Unsigned); shift += 7) {
      const auto byte = static_cast<unsigned char>(bytes_.front());
      bytes_.remove_prefix(1);
      bits |= static_cast<Unsigned>(byte & 0x7f) << shift;
      if (byte < 0x80) return bits;
    }
    fail();
  }
  std::size_t length() {
    const auto count = take<std::size_t>();
    if (count > bytes_.size()) fail();
    return count;
  }

  template <std::integral Number>
  void get(Number& value) {
    const auto bits = varint<std::uint64_t>();
    value = static_cast<Number>((bits >> 1) ^ -(bits & 1));
  }
  template <StoredEnum Enum>
  void get(Enum& value) {
    const auto number = take<std::int64_t>();
    for (int each = 0; number >= 0 && each <= std::numeric_limits<std::uint8_t>::max(); ++each) {
      value = static_cast<Enum>(each);
      if (stored_number(value) == number) return;
    }
    fail();
  }
  void get(Decimal& value) {
    value = Decimal::from_attos(static_cast<Int128>(varint<Uint128>() >> 1));
    if (value.attos() > Decimal::kMaxAttos) fail();
  }
  void get(Duration& time) { time = Duration(take<std::int64_t>()); }
  void get(Time& time) { time = Time(take<Duration>()); }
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
  template <typename Key, typename Value, typename Less>
  void get(std::map<Key, Value, Less>& map) {
    map.clear();
    for (std::size_t left = length(); left > 0; --left) get(map[take<Key>()]);
  }
  template <typename Value>
  void get(std::optional<Value>& value) {
    value = take<bool>() ? std::optional(take<Value>()) : std::nullopt;
  }
  void get(std::shared_ptr<const policy::Addresses>& addresses) {
    if (const auto list = take<std::optional<std::vector<std::string>>>()) {
      addresses = std::make_shared<const policy::Addresses>(list->begin(), list->end());
    }
  }
  void get(std::shared_ptr<cluster::PodTable>& /*pods*/) {}
  template <StoredStruct Struct>
  void get(Struct& value) {
    Decoder in = format1_ ? *this : nested();
    if constexpr (Described<Struct>) {
      if (format1_ && format1::members_in_place<Struct>() == 0) fail();  // It came later.
      std::size_t seen = 0;
      for_each_member(value, [&](const char* /*name*/, auto& member) {
        if (format1_ ? seen++ < format1::members_in_place<Struct>() : in.goes_on()) in.get(member);
      });
    }
    if (format1_) *this = in;
  }

  std::string_view bytes_;
  bool format1_ = false;
};

}  // namespace bidgate::journal
