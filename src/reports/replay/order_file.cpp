#include "bidgate/reports/order_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <system_error>

#include "bidgate/akash/order_json.h"
#include "bidgate/text/file.h"
#include "bidgate/text/strings.h"

namespace bidgate::reports {
namespace {

using text::Field;

// September 2001 as Unix seconds, and 31 years as a time from 0.
constexpr Duration kEarliestUnixTime = std::chrono::seconds(1'000'000'000);

// It rounds up, so that no lease is so short as to lose. Past the limit, it is just past it.
Duration seconds_in(const Field& field) {
  constexpr std::int64_t kAttosPerTick = Decimal::kOne / Duration::period::den;
  const Int128 ticks = (field.decimal().attos() + kAttosPerTick - 1) / kAttosPerTick;
  return Duration(std::min<Int128>(ticks, kLongestListedTime.count() + 1));
}

std::string owner_in(const Field& field) {
  const std::string owner = field.string_or("");
  if (owner.size() > akash::kMaxNameBytes) {
    field.fail(fmt::format("must be an address, of at most {} bytes", akash::kMaxNameBytes));
  }
  return text::normal_address(owner);
}

ListedOrder parse_line(std::string_view json) {
  constexpr const char* kShape = R"(must be one JSON object, with "at", "order" and "lasts")";
  // A JSON array over many lines would otherwise be called malformed.
  if (json.starts_with('[')) throw InputError(kShape);
  const text::Value root = text::parse_json(json);
  const Field line(root);
  if (!root.is_map()) throw InputError(kShape);
  ListedOrder listed{seconds_in(line["at"])};
  if (listed.at > kLongestListedTime) line["at"].fail("is too large: times are in seconds");
  if (const Field order = line["order"]) {
    listed.order = akash::read_order(order);
    listed.order.owner = owner_in(line["owner"]);
    listed.lasts = seconds_in(line["lasts"]);
  } else if (line["lasts"] && seconds_in(line["lasts"]) > Duration{}) {
    order.fail("is missing");
  }
  return listed;
}

// Each line is parsed alone, so its own errors all say "line 1".
[[noreturn]] void fail_at(std::int64_t number, std::string_view problem) {
  constexpr std::string_view kFirstLine = "line 1: ";
  if (problem.starts_with(kFirstLine)) problem.remove_prefix(kFirstLine.size());
  throw InputError(fmt::format("line {}: {}", number, problem));
}

// 0 for a pipe.
std::uintmax_t size_of(const std::string& path) {
  std::error_code not_a_file;
  const std::uintmax_t size = path == "-" ? 0 : std::filesystem::file_size(path, not_a_file);
  return not_a_file ? 0 : size;
}

}  // namespace

void OrderLines::read(std::string_view piece) {
  while (true) {
    const std::size_t end = piece.find('\n');
    const std::string_view part = piece.substr(0, end);
    if (part.size() > kMaxOrderLineBytes - line_.size()) {
      fail_at(number_, "is longer than 1 MiB: each order needs a line of its own");
    }
    line_ += part;
    if (end == std::string_view::npos) return;
    end_line();
    piece.remove_prefix(end + 1);
  }
}

void OrderLines::finish() {
  end_line();
  if (last_number_ == 0) throw InputError("it is empty: each line must be an order, or a time");
}

void OrderLines::end_line() {
  if (!text::trim(text::without_byte_order_mark(line_)).empty()) {
    try {
      const ListedOrder listed = parse_line(line_);
      if (listed.at < last_at_) {
        throw InputError(
            fmt::format("at: is before that of line {}: sort the lines by time", last_number_));
      }
      last_at_ = listed.at;
      last_number_ = number_;
      visit_(listed);
    } catch (const InputError& error) {
      fail_at(number_, error.what());
    }
  }
  line_.clear();
  ++number_;
}

void read_order_file(const std::string& path, const VisitListed& visit,
                     const journal::Progress& progress) {
  OrderLines lines(visit);
  const std::uintmax_t size = size_of(path);
  std::uintmax_t done = 0;
  try {
    text::read_pieces(path, [&](std::string_view piece) {
      lines.read(piece);
      done += piece.size();
      if (progress && done <= size) progress(static_cast<double>(done) / static_cast<double>(size));
    });
    lines.finish();
  } catch (const InputError& error) {
    throw InputError((path == "-" ? "standard input" : text::printable(path)) + ": " +
                     error.what());
  }
}

Duration start_of_list(Duration first_at) {
  return first_at >= kEarliestUnixTime ? first_at : Duration{};
}

}  // namespace bidgate::reports
