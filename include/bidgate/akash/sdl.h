#pragma once

// A tenant's deployment file, in version 2.0 or 2.1, read as Akash's converters read it.

#include <string>
#include <string_view>
#include <vector>

#include "bidgate/model/draft.h"

namespace bidgate::text {
struct Value;
}

namespace bidgate::akash {

inline constexpr std::size_t kMaxSdlGroups = 100;

// A placement, which becomes one order. order_for_hook() divides it by an overcommit.
struct SdlGroup {
  std::string name;
  Draft draft;

  bool operator==(const SdlGroup&) const = default;
};

// Only resources, prices and their names: no image, command, `env` or `credentials` is kept.
struct Sdl {
  std::vector<SdlGroup> groups;    // In name order.
  std::vector<std::string> notes;  // What a check cannot judge, and what may surprise the author.
};

// Whether a document is meant as an SDL, rather than as an order or a Kubernetes manifest.
bool looks_like_sdl(const text::Value& document);

// Both throw InputError, with the line and the cause.
Sdl read_sdl(const text::Value& document);
Sdl parse_sdl(std::string_view yaml);

// The least JSON that read_sdl() makes the same orders of. It is what `bidgate check` sends.
// A service or profile name must mean the same thing in every group that has it.
std::string write_sdl(const std::vector<SdlGroup>& groups);

}  // namespace bidgate::akash
