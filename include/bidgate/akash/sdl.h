#pragma once

// A tenant's deployment file, in version 2.0 or 2.1, read as Akash's converters read it.

#include <string>
#include <string_view>
#include <vector>

#include "bidgate/policy/draft.h"

namespace bidgate::text {
class Value;
}

namespace bidgate::akash {

// A placement, which becomes one order. policy::order_for_hook() divides it by an overcommit.
struct SdlGroup {
  std::string name;
  policy::Draft draft;

  bool operator==(const SdlGroup&) const = default;
};

// Only resources, prices and their names: no image, command, `env` or `credentials` is kept.
struct Sdl {
  bool merges_services = false;    // From version 2.1.
  std::vector<SdlGroup> groups;    // In name order.
  std::vector<std::string> notes;  // What a check cannot judge, and what may surprise the author.
};

// Whether a document is meant as an SDL, rather than as an order or a Kubernetes manifest.
bool looks_like_sdl(const text::Value& document);

// Both throw InputError, with the line and the cause.
Sdl read_sdl(const text::Value& document);
Sdl parse_sdl(std::string_view yaml);

// The smallest SDL that gives the same groups, as JSON. It is what `bidgate check` sends.
std::string write_sdl(const Sdl& sdl);

}  // namespace bidgate::akash
