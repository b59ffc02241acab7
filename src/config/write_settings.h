#pragma once

#include "bidgate/policy/settings.h"
#include "outline.h"

namespace bidgate::config {

// Leaves out the rules that are off.
void write_settings(Outline& root, const policy::Settings& settings);

}  // namespace bidgate::config
