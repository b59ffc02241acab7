#include "bidgate/journal/timeline.h"

#include <algorithm>
#include <utility>

#include "answer_row.h"
#include "chunk.h"
#include "reading.h"

namespace bidgate::journal {
namespace {

// A long read would keep the writer from emptying its log.
constexpr std::int64_t kRowsInOneRead = 4096;

bool is_in_range(const policy::GpuForecast& forecast) {
  const auto amounts = {forecast.typical, forecast.ample, forecast.worth_keeping};
  return std::ranges::all_of(amounts, [](const Resources& each) {
    return Resources{}.fits_in(each) && each.fits_in({kMaxAmount, kMaxAmount, kMaxAmount});
  });
}

class TimelineReader {
 public:
  TimelineReader(const std::string& path, Timeline& timeline)
      : database_(open_for_reading(path)), timeline_(timeline) {}

  void read(Time since, const Progress& progress) {
    const std::int64_t last = database_.number(
        "SELECT max(coalesce((SELECT max(seq) FROM orders), 0),"
        "           coalesce((SELECT max(seq) FROM events), 0))");
    const std::int64_t first = seq_before_segment(database_, since, last);
    for (std::int64_t after = first; after < last;) {
      database_.transaction("BEGIN", [&] {
        // The oldest segment may have been dropped meanwhile.
        const std::int64_t kept_after = seq_before_segment(database_, Time::min(), last);
        follows_on_ = follows_on_ && after >= kept_after;
        after = std::max(after, kept_after);
        const std::int64_t up_to = std::min(last, after + kRowsInOneRead);
        read_rows(std::exchange(after, up_to), up_to);
      });
      if (progress)
        progress(static_cast<double>(after - first) / static_cast<double>(last - first));
    }
  }

 private:
  void read_rows(std::int64_t after, std::int64_t up_to) {
    Query orders = database_.query(
        "SELECT seq, time_us, owner, bid, gpus, reasons, why, detail, namespace, started_us, "
        "ended_us FROM orders LEFT JOIN leases ON order_seq = seq "
        "WHERE seq > ? AND seq <= ? ORDER BY seq",
        after, up_to);
    Query events = database_.query(
        "SELECT seq, time_us, kind, CASE WHEN kind = 'rules' OR "
        "(?3 AND kind IN ('pod', 'pod_gone', 'node', 'node_gone', 'nodes', 'use')) THEN body END "
        "FROM events WHERE seq > ?1 AND seq <= ?2 ORDER BY seq",
        after, up_to, std::int64_t{timeline_.wants_cluster() ? 1 : 0});
    for (bool has_order = orders.step(), has_event = events.step(); has_order || has_event;) {
      if (has_order && (!has_event || orders.integer(0) < events.integer(0))) {
        read_order(orders);
        has_order = orders.step();
      } else {
        read_event(events);
        has_event = events.step();
      }
    }
  }

  void read_order(const Query& row) {
    std::optional<LeaseSpan> lease;
    if (!row.null(8)) lease = {std::string(row.bytes(8)), row.time(9), {}};
    if (!row.null(10)) lease->ended = row.time(10);
    timeline_.time_is(row.time(1), false);
    timeline_.order(order_row_in(row), lease);
  }

  void read_event(const Query& row) {
    const std::int64_t seq = row.integer(0);
    const std::string_view kind = row.bytes(2);
    if (kind == "some_pods") {
      if (!first_chunk_) first_chunk_ = seq;
      return;
    }
    const std::int64_t first_chunk = std::exchange(first_chunk_, {}).value_or(seq);
    if (kind == "checkpoint") return read_checkpoint(row.time(1), first_chunk, seq);
    Decoder in = Decoder::of_blob(row.bytes(3));
    timeline_.time_is(row.time(1), false);
    if (kind == "rules") return timeline_.rules(in.record<Configured>().rules);
    if (!timeline_.wants_cluster()) return;
    if (kind == "pod") return timeline_.pod(in.record<cluster::PodSeen>().pod);
    if (kind == "pod_gone") return timeline_.pod_gone(in.record<cluster::PodGone>());
    if (kind == "node") return timeline_.node(in.record<cluster::NodeSeen>().node);
    if (kind == "node_gone") return timeline_.node_gone(in.record<cluster::NodeGone>().name);
    if (kind == "nodes") return read_nodes(members_of(in));
    if (kind == "use") return read_sample(in);
    if (kind == "pods") read_pods(first_chunk, seq);
  }

  bool checkpoint_continues(std::int64_t seq) {
    constexpr int kBytesToItsFlag = 16;
    const std::string start = database_.start_of_blob("events", "body", seq, kBytesToItsFlag);
    Decoder in = Decoder::of_blob(start);
    if (!in.is_format1()) in.take<std::size_t>();  // Its length.
    return in.take<bool>();
  }

  // Only its first members. One that continues says nothing new, and can take megabytes.
  void read_checkpoint(Time time, std::int64_t first_chunk, std::int64_t seq) {
    const bool gap = !follows_on_ || !checkpoint_continues(seq);
    follows_on_ = true;
    timeline_.time_is(time, gap);
    if (!gap) return;
    Query row = database_.query("SELECT body FROM events WHERE seq = ?", seq);
    row.step();
    Decoder in = members_of(Decoder::of_blob(row.bytes(0)));
    in.take<bool>();  // Whether it continues.
    timeline_.rules(in.take<std::string_view>());
    if (!timeline_.wants_cluster()) return;
    if (in.take<bool>()) read_nodes(in);
    if (first_chunk < seq) read_pods(first_chunk, seq);
  }

  void read_sample(Decoder in) {
    in.take<std::vector<SizeUse>>();
    if (in.is_format1() || !in.goes_on()) return;
    auto forecasts = in.take<std::vector<policy::GpuForecast>>();
    if (!std::ranges::all_of(forecasts, is_in_range)) {
      throw Trouble::damaged("what was learnt of the GPUs is out of range");
    }
    timeline_.learnt(std::move(forecasts));
  }

  static Decoder members_of(Decoder in) { return in.is_format1() ? in : in.nested(); }

  void read_nodes(Decoder list) {
    timeline_.forget_nodes();
    for (auto left = list.take<std::size_t>(); left > 0; --left) timeline_.node(list.take<Node>());
  }

  void read_pods(std::int64_t first, std::int64_t end) {
    timeline_.forget_pods();
    std::string plain;
    for (Query chunk =
             database_.query("SELECT body FROM events WHERE seq >= ? AND seq < ?", first, end);
         chunk.step();) {
      for (Decoder in = open_chunk(Decoder::of_blob(chunk.bytes(0)), plain); in.goes_on();) {
        timeline_.pod(in.nested().record<Pod>());
      }
    }
  }

  Database database_;
  Timeline& timeline_;
  bool follows_on_ = false;
  std::optional<std::int64_t> first_chunk_;  // Of the list of pods that the next event ends.
};

}  // namespace

void follow(const std::string& path, Time since, Timeline& timeline, const Progress& progress) {
  naming(path, [&] { TimelineReader(path, timeline).read(since, progress); });
}

bool has_won_against_the_rules(const std::string& path, Time since) {
  return naming(path, [&] {
    return open_for_reading(path).number(
               "SELECT 1 FROM leases CROSS JOIN orders ON seq = order_seq "
               "WHERE reasons != '' AND time_us >= ?",
               since) != 0;
  });
}

}  // namespace bidgate::journal
