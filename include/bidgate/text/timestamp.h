#pragma once

#include <string>

#include "bidgate/model/time.h"

namespace bidgate::text {

// RFC 3339 in UTC, to the millisecond: "2026-03-01T12:00:00.000Z".
std::string format_time(Time time);

// The same, with any fraction of a second or none. Throws InputError for anything else.
Time parse_time(const std::string& text);

}  // namespace bidgate::text
