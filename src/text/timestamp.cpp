#include "bidgate/text/timestamp.h"

#include <fmt/core.h>

#include <ctime>

#include "bidgate/model/decimal.h"
#include "bidgate/model/input_error.h"
#include "bidgate/text/strings.h"

namespace bidgate::text {

std::string format_time(Time time) {
  using std::chrono::floor;
  const auto seconds = floor<std::chrono::seconds>(time);
  const std::time_t since_epoch = seconds.time_since_epoch().count();
  std::tm utc{};
  gmtime_r(&since_epoch, &utc);
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:03}Z", utc.tm_year + 1900,
                     utc.tm_mon + 1, utc.tm_mday, utc.tm_hour, utc.tm_min, utc.tm_sec,
                     floor<std::chrono::milliseconds>(time - seconds).count());
}

Time parse_time(const std::string& text) {
  std::tm utc{};
  const char* const end = strptime(text.c_str(), "%Y-%m-%dT%H:%M:%S", &utc);
  const std::string rest = end == nullptr ? "" : end;
  const std::size_t zone = rest.starts_with('.') ? rest.find_first_not_of("0123456789", 1) : 0;
  if (zone == std::string::npos || rest.substr(zone) != "Z") {
    throw InputError("must be a time such as 2026-03-01T12:00:00Z, not " + in_quotes(text));
  }
  const Int128 attos = Decimal::parse("0" + rest.substr(0, zone)).attos();
  return Time(std::chrono::seconds(timegm(&utc))) +
         Duration(static_cast<std::int64_t>(attos * Duration::period::den / Decimal::kOne));
}

}  // namespace bidgate::text
