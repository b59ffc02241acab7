// Orders and events as one stream, in the order that they happened.

#include <algorithm>

#include "event_reader.h"
#include "journal_state.h"

namespace bidgate::journal {
namespace {

constexpr const char* kEvents =
    "SELECT seq, time_us, kind, body FROM events WHERE seq > ? AND seq <= ? ORDER BY seq";

struct EventRow {
  std::string kind;
  std::string body;
};

}  // namespace

struct Journal::State::Row {
  Time time;
  std::variant<Answered, EventRow> content;
};

bool Journal::State::read_page(std::int64_t& after, std::vector<Row>& page) {
  bool skipped = false;
  database.transaction("BEGIN", [&] {
    const std::int64_t kept_from = seq_before(Time::min());
    skipped = after < kept_from;
    after = std::max(after, kept_from);
    Query orders = database.query(kOrders, after, last_seq);
    Query events = database.query(kEvents, after, last_seq);
    bool has_order = orders.step();
    bool has_event = events.step();
    for (std::int64_t bytes = 0; std::ssize(page) < kPageRows && bytes < kPageBytes;) {
      if (has_order && (!has_event || orders.integer(0) < events.integer(0))) {
        after = orders.integer(0);
        bytes += std::ssize(orders.bytes(kDetailColumn));
        page.push_back({orders.time(1), read_order(orders)});
        has_order = orders.step();
      } else if (has_event) {
        after = events.integer(0);
        bytes += std::ssize(events.bytes(3));
        page.push_back(
            {events.time(1), EventRow{std::string(events.bytes(2)), std::string(events.bytes(3))}});
        has_event = events.step();
      } else {
        after = last_seq;
        break;
      }
    }
  });
  return skipped;
}

void Journal::records(Time since, const std::function<void(Time, Record&)>& visit,
                      const Progress& progress) const {
  naming(path(), [&] {
    const std::int64_t first = state_->seq_before(since);
    EventReader events;
    bool broken = true;
    for (std::int64_t after = first; after < state_->last_seq;) {
      std::vector<State::Row> page;
      if (state_->read_page(after, page)) {
        events = {};
        broken = true;
      }
      for (State::Row& row : page) {
        std::optional<Record> record;
        if (const auto* event = std::get_if<EventRow>(&row.content)) {
          record = events.read(event->kind, event->body);
        } else {
          record = std::move(std::get<Answered>(row.content));
        }
        if (!record) continue;
        if (std::exchange(broken, false)) {
          auto* const point = std::get_if<Checkpoint>(&*record);
          if (point == nullptr) throw Trouble::damaged("a segment has no checkpoint");
          point->continues = false;
        }
        visit(row.time, *record);
      }
      if (progress)
        progress(static_cast<double>(after - first) /
                 static_cast<double>(state_->last_seq - first));
    }
  });
}

}  // namespace bidgate::journal
