#pragma once

// Each JSON document that users see is a plain struct with a BIDGATE_DESCRIBE, which gives its keys
// and their order. A member is a scalar, a Time, a Decimal, Resources, a list, a map, another such
// struct, or one of the types below. An empty std::optional is left out.
//
// The daemon that a command reads from may be older or newer. So unknown keys are ignored, a
// missing list is empty, and names that may be added to, such as reasons' codes, are strings. Any
// other member that is missing is an error, unless its struct names it in a `kMayLack`: those are
// the ones that no command needs, and every one that a released daemon does not send.

#include <array>
#include <optional>
#include <string>
#include <utility>

#include "bidgate/model/decimal.h"
#include "bidgate/model/described.h"

namespace bidgate::text {
class Field;
}

namespace bidgate::api {

// Both are compiled once, for the documents that json.cpp lists.
template <typename Document>
std::string to_json(const Document& document);

// Throws InputError, naming the field.
template <typename Document>
Document from_json(const text::Field& field);

// Its members stand among those of the struct that holds it.
template <typename Struct>
struct Flat : Struct {
  using Members = Struct;
  Flat(Struct members = {}) : Struct(std::move(members)) {}
};

// Written as null when empty.
template <typename Value>
struct Nullable {
  std::optional<Value> value;
};

// For tables and metrics. It is not in the JSON.
template <typename Value>
struct Unwritten {
  Value value{};
};

// A value that is JSON already.
struct Json {
  std::string text;
};

// A string with exactly this many decimal places.
struct Money {
  Decimal amount;
  int places = 2;

  std::string str() const { return amount.fixed(places); }
};

// A number that is written to the nearest 1/steps.
struct Rounded {
  double value = 0;
  int steps = 100;
};

}  // namespace bidgate::api
