#pragma once

// Parts of an SDL as YAML, for a person to paste.

#include <string>

#include "bidgate/akash/sdl.h"

namespace bidgate::akash {

// The `resources:` of the profile of one of an SDL's entries.
std::string resources_lines(const Draft& draft, std::size_t entry);

// Each profile's resources, price and count that `changed` has otherwise, under its own keys. What
// must be taken out elsewhere is in comments. The drafts have the same entries.
std::string changed_lines(const SdlGroup& group, const Draft& changed);

}  // namespace bidgate::akash
