#pragma once

// What a rule found against an order, as figures. Words come last, and only if someone reads them.

#include <array>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "bidgate/model/order.h"
#include "bidgate/policy/reason.h"
#include "bidgate/policy/settings.h"

namespace bidgate::policy {

// "4 CPU", or "20Gi of memory".
struct Amount {
  Resource resource;
  std::int64_t value;
};

// "4" or "20Gi", where the unit is said elsewhere.
struct Bare {
  Resource resource;
  std::int64_t value;
};

struct Bytes {
  std::int64_t value;
};

// An amount in the units of a Ratio's bounds.
struct Measured {
  Measure measure;
  Int128 value;
};

// "2 leased IPs".
struct Counted {
  std::int64_t count;
  std::string_view noun;
};

// "8 idle a100 GPUs". The model may be empty.
struct IdleGpus {
  std::int64_t count;
  std::string model;
};

// Why a node takes no replica. The last five follow the order of Resource.
enum class Lack : std::uint8_t {
  Closed,
  Architecture,
  Card,
  StorageClass,
  WholeCards,
  ChoiceOfCard,
  Rdma,
  Held,
  Cpu,
  Memory,
  Disk,
  Gpus,
  Slot,
};

inline std::optional<Resource> resource_of(Lack lack) {
  if (lack < Lack::Cpu) return std::nullopt;
  return kAllResources.at(static_cast<std::size_t>(lack) - static_cast<std::size_t>(Lack::Cpu));
}

// ": 4 have no such GPU, 2 lack memory (at most 20Gi of memory free)".
struct Lacks {
  std::array<std::int64_t, static_cast<std::size_t>(Lack::Slot) + 1> nodes{};
  Resources most_available;  // On any one suitable node, for each resource.
  // What the node that comes nearest to taking one more replica lacks. Only lack_of_room() sets it.
  Lack nearest = Lack::Closed;

  bool some(Lack lack) const { return nodes.at(static_cast<std::size_t>(lack)) > 0; }
};

// "8 GPUs (a100 80Gi), 4 CPU and 16Gi of memory, with a beta3 volume".
struct Replica {
  Resources request;
  std::vector<Card> cards;
  // Storage is named only where it is what some node lacks.
  std::vector<std::string> storage_classes;
  bool names_disk = false;
  std::string architecture;
  bool interconnect = false;
};

// A double is shown to three digits.
using Figure = std::variant<std::int64_t, double, std::string, Amount, Bare, Bytes, Measured,
                            Counted, IdleGpus, Card, Lacks, Replica>;

struct Refusal {
  ReasonCode code = ReasonCode::NoCapacity;
  std::vector<std::string_view> sentences;  // From sentences.h.
  std::vector<Figure> figures;              // For their blanks, in order.

  Refusal& operator+=(Refusal more);

  // The first figure of that type, or null.
  template <typename Kind>
  const Kind* find() const {
    for (const Figure& figure : figures) {
      if (const Kind* found = std::get_if<Kind>(&figure)) return found;
    }
    return nullptr;
  }
};

Reason in_words(const Refusal& refusal);

// Words with a blank, "{}", for each figure. Calling it makes a refusal.
template <typename... Figures>
class Sentence {
 public:
  consteval Sentence(ReasonCode code, std::string_view text)
      : code_(kind_of(code).code), text_(text) {
    if (std::ranges::count(text, '{') != sizeof...(Figures)) {
      throw std::logic_error("each figure needs a blank");
    }
  }

  Refusal operator()(Figures... figures) const { return {code_, {text_}, {std::move(figures)...}}; }

 private:
  ReasonCode code_;
  std::string_view text_;
};

}  // namespace bidgate::policy
