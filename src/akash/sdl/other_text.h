#pragma once

// What to say of text that is no SDL. It may hold secrets, so none of it is quoted.

#include <array>
#include <string_view>

#include "bidgate/text/value.h"

namespace bidgate::akash::sdl {

inline constexpr std::array<std::string_view, 4> kSections{"version", "services", "profiles",
                                                           "deployment"};

// Throws InputError unless it has them all, saying what the document seems to be instead.
void require_sections(const text::Value& document);

// Throws InputError if the text is plainly something else, whose faults as YAML would send its
// author looking in the wrong place.
void refuse_other_text(std::string_view text);

}  // namespace bidgate::akash::sdl
