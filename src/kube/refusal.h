#pragma once

#include <algorithm>
#include <charconv>
#include <string_view>

#include "bidgate/model/time.h"

namespace bidgate::kube {

// An ERROR event. It is thrown, since nothing after it in the stream may be read.
struct Refusal {
  int status;
  Duration retry_after;
};

// From a number of seconds, up to 5 minutes. Anything else is no wait.
inline Duration retry_after_in(std::string_view text) {
  std::int64_t count = 0;
  std::from_chars(text.data(), text.data() + text.size(), count);
  return std::chrono::seconds(std::clamp<std::int64_t>(count, 0, 300));
}

}  // namespace bidgate::kube
