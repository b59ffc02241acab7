#include <fmt/core.h>

#include <charconv>

#include "bidgate/akash/order_json.h"
#include "bidgate/reports/missed.h"
#include "bidgate/reports/order_file.h"
#include "bidgate/text/strings.h"

namespace bidgate::reports {
namespace {

constexpr std::size_t kMissedPageBytes = std::size_t{1} << 20;

std::int64_t whole_seconds(Duration time) {
  return std::chrono::floor<std::chrono::seconds>(time).count();
}

// A lease that still runs outlasts the list.
std::int64_t seconds_leased(const std::optional<ChainLease>& lease) {
  if (!lease) return 0;
  if (!lease->ended) return whole_seconds(kLongestListedTime);
  return std::max<std::int64_t>(whole_seconds(*lease->ended - lease->started), 1);
}

std::string line_of(const OrderStory& story) {
  text::JsonWriter json;
  json.begin_object().member("at", whole_seconds(story.created.time_since_epoch()));
  json.member("owner", story.id.owner).key("order").raw(akash::order_json(*story.order));
  return json.member("lasts", seconds_leased(story.lease)).end_object().take();
}

// The chain takes orders that the hook's reader refuses, and one such line would stop a replay.
bool can_be_replayed(const std::string& line) try {
  OrderLines lines([](const ListedOrder&) {});
  lines.read(line);
  lines.finish();
  return true;
} catch (const InputError&) {
  return false;
}

}  // namespace

api::MissedPage list_missed(const journal::StoryStore& store, Time since) {
  api::MissedPage page;
  std::size_t bytes = 0;
  Time last = since;
  store.stories_while(since, [&](const OrderStory& story) {
    // A page ends between two blocks, so that a time is enough to start the next.
    if (bytes >= kMissedPageBytes && story.created > last) {
      page.next = std::to_string(story.created.time_since_epoch().count());
      return false;
    }
    last = story.created;
    if (!story.order || missed_for(story).empty()) return true;
    if (std::string line = line_of(story); can_be_replayed(line)) {
      bytes += line.size();
      page.lines.push_back({std::move(line)});
    }
    return true;
  });
  if (const Time read_to = store.position().block_time; !page.next && read_to != Time{}) {
    const Time end = std::max(last, read_to);
    page.lines.push_back({fmt::format(R"({{"at":{}}})", whole_seconds(end.time_since_epoch()))});
  }
  return page;
}

Time start_of_page(const std::string& next) {
  std::int64_t micros = 0;
  std::from_chars(next.data(), next.data() + next.size(), micros);
  if (std::to_string(micros) != next) throw InputError("there is no page " + text::in_quotes(next));
  return Time(Duration(micros));
}

}  // namespace bidgate::reports
