// A value is a number that has its kind and size, its line, and then its text, items or members.
// A member is its key's number, its line and its value.

#include "bidgate/text/packed_values.h"

#include <cstdint>

namespace bidgate::text {
namespace {

constexpr std::size_t kKinds = static_cast<std::size_t>(Value::Kind::Map) + 1;

}  // namespace

struct PackedValues::Packer {
  PackedValues& values;
  std::string out;
  std::uint32_t last_line = 0;

  // Seven bits to a byte, with the top bit set on all but the last.
  void number(std::size_t rest) {
    for (; rest >= 0x80; rest >>= 7) out += static_cast<char>(rest | 0x80);
    out += static_cast<char>(rest);
  }

  // A step back, to an anchor's line, wraps around.
  void position(Position at) {
    number(at.line - last_line);
    last_line = at.line;
  }

  void value(const Value& each) {
    const std::size_t size = each.text.size() + each.items.size() + each.members.size();
    number(size * kKinds + static_cast<std::size_t>(each.kind));
    position(each.position);
    out += each.text;
    for (const Value& item : each.items) value(item);
    for (const Member& member : each.members) {
      number(values.number_of(member.key));
      position(member.position);
      value(member.value);
    }
  }
};

struct PackedValues::Unpacker {
  const PackedValues& values;
  const char* next;
  std::uint32_t last_line = 0;

  std::size_t number() {
    std::size_t result = 0;
    for (int shift = 0;; shift += 7) {
      const auto byte = static_cast<unsigned char>(*next++);
      result |= std::size_t{byte & 0x7fU} << shift;
      if (byte < 0x80) return result;
    }
  }

  Position position() { return {static_cast<int>(last_line += number())}; }

  void value(Value& into) {
    const std::size_t head = number();
    const std::size_t size = head / kKinds;
    into.kind = static_cast<Value::Kind>(head % kKinds);
    into.position = position();
    if (into.is_list()) {
      into.items.resize(size);
      for (Value& item : into.items) value(item);
    } else if (into.is_map()) {
      into.members.resize(size);
      for (Member& member : into.members) {
        member.key += values.keys_[number()];
        member.position = position();
        value(member.value);
      }
    } else {
      into.text.append(next, size);
      next += size;
    }
  }
};

void PackedValues::add(const Value& value) {
  Packer packer{*this};
  packer.value(value);
  starts_.push_back(keep(packer.out).data());
}

Value PackedValues::unpack(std::size_t index) const {
  Value value;
  Unpacker{*this, starts_.at(index)}.value(value);
  return value;
}

std::string_view PackedValues::keep(std::string_view bytes) {
  char* const kept = static_cast<char*>(bytes_.allocate(bytes.size(), 1));
  return {kept, bytes.copy(kept, bytes.size())};
}

std::size_t PackedValues::number_of(std::string_view key) {
  if (const auto known = key_numbers_.find(key); known != key_numbers_.end()) return known->second;
  keys_.push_back(keep(key));
  return key_numbers_[keys_.back()] = keys_.size() - 1;
}

}  // namespace bidgate::text
