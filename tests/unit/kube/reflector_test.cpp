#include "bidgate/kube/reflector.h"

#include "support/catch.h"

namespace bidgate::kube {
namespace {

using namespace std::chrono_literals;
using Failure = net::Failure;

std::string node(const std::string& name, int version = 1) {
  return R"({"metadata":{"name":")" + name + R"(","resourceVersion":")" + std::to_string(version) +
         R"("}})";
}

std::string page(const std::string& items, const std::string& next = "") {
  return R"({"metadata":{"resourceVersion":"5","continue":")" + next + R"("},"items":[)" + items +
         "]}";
}

std::string event(const std::string& type, const std::string& object) {
  return R"({"type":")" + type + R"(","object":)" + object + "}\n";
}

// Plays the API server and the clock to a Reflector of nodes.
struct Server {
  Reflector reflector{cluster::Kind::Nodes, 60s, 1};
  Time now{1000s};
  std::vector<cluster::Event> changes;
  std::optional<Time> fresh;
  std::optional<Duration> delay;

  // The next request's target, once the reflector's delay is over.
  std::string next(int status = 200, const net::Headers& headers = {}) {
    now += delay.value_or(0s);
    std::string target = reflector.begin(now).target;
    take(reflector.on_head({status, headers}, now));
    return target;
  }
  void send(const std::string& bytes, Duration after = 0s) {
    take(reflector.on_data(bytes, now += after));
  }
  void end(Duration after = 0s, const std::optional<Failure>& failure = {}) {
    take(reflector.on_end(failure, now += after));
  }
  std::string answer(const std::string& body, Duration after = 0s) {
    std::string target = next();
    send(body, after);
    if (!delay) end();
    return target;
  }
  void sync() {
    answer(page(node("a")));
    changes.clear();
  }
  void outage(Duration length) {
    next();
    end(length, Failure{Failure::Kind::Unreachable, "refused"});
  }
  const std::string& problem() const { return reflector.status().problem; }

  void take(Reflector::Action action) {
    delay = action.next_in;
    for (cluster::Event& each : action.events) {
      if (const auto* mark = std::get_if<cluster::Fresh>(&each)) {
        fresh = mark->as_of;
      } else {
        changes.push_back(std::move(each));
      }
    }
  }
};

const std::string kList = "/api/v1/nodes?limit=1000";

std::string watch(int seconds, int version) {
  return "/api/v1/nodes?watch=true&allowWatchBookmarks=true&timeoutSeconds=" +
         std::to_string(seconds) + "&resourceVersion=" + std::to_string(version);
}

std::size_t nodes_listed(const Server& server) {
  REQUIRE(server.changes.size() == 1);
  return std::get<cluster::NodesListed>(server.changes[0]).nodes.size();
}

TEST_CASE_METHOD(Server, "a list counts only when whole, and is as old as its first page") {
  const Time began = now;
  CHECK(answer(page(node("a"), "x=&"), 10s) == kList);
  CHECK(answer(page("", "y"), 10s) == kList + "&continue=x%3D%26");
  CHECK((changes.empty() && !fresh));
  answer(page(node("b")));
  CHECK(nodes_listed(*this) == 2);
  CHECK(fresh == began);
  CHECK(next() == watch(1, 5));
}

TEST_CASE_METHOD(Server, "a page token that is no longer good starts the list again") {
  answer(page(node("a"), "x"));
  next(GENERATE(400, 410, 504));
  CHECK(answer(page(node("b"))) == kList);
  CHECK(nodes_listed(*this) == 1);
}

TEST_CASE_METHOD(Server, "a page that is cut or throttled is asked for again") {
  answer(page(node("a"), "x"));
  answer(R"({"items":[)" + node("b") + ",");
  CHECK(next(429) == kList + "&continue=x");
  CHECK(answer(page(node("b"))) == kList + "&continue=x");
  CHECK(nodes_listed(*this) == 2);
}

TEST_CASE_METHOD(Server, "an answer that is no list is not an empty cluster") {
  for (const std::string& body :
       {std::string(), std::string("<html>"), std::string(R"({"items":[]})"), node("a"), page("{}"),
        page("") + page("")}) {
    INFO(body);
    CHECK(answer(body) == kList);
    CHECK((changes.empty() && !fresh && !problem().empty() && *delay > 0s));
  }
}

TEST_CASE_METHOD(Server, "a watch goes on from its last event or bookmark") {
  sync();
  CHECK(next() == watch(20, 5));
  send(event("ADDED", node("b", 6)) + event("DELETED", node("a", 7)), 200ms);
  CHECK(std::get<cluster::NodeSeen>(changes.at(0)).node.name == "b");
  CHECK(std::get<cluster::NodeGone>(changes.at(1)).name == "a");
  CHECK(fresh == now);
  send(event("BOOKMARK", node("", 9)), 18s);
  end(2s);
  CHECK(next() == watch(20, 9));
  CHECK(changes.size() == 2);
}

TEST_CASE_METHOD(Server, "a quiet watch is fresh at its clean end, and a dead one is not") {
  sync();
  next();
  end(20s);
  const Time ended = now;
  CHECK(fresh == ended);
  next();
  end(25s, Failure{Failure::Kind::Timeout, "timed out"});
  CHECK(fresh == ended);
  CHECK(next() == watch(1, 5));
  send(event("BOOKMARK", node("", 5)));
  end(1s);
  CHECK((fresh == now && problem().empty()));
}

TEST_CASE_METHOD(Server, "events replayed after an outage do not make the view fresh") {
  sync();
  const Time before = *fresh;
  outage(10min);
  next();
  for (int version = 6; version < 16; ++version) send(event("ADDED", node("b", version)), 100ms);
  end();
  CHECK(changes.size() == 10);
  CHECK(next() == watch(4, 15));
  send(R"({"type":)", 100ms);
  send(R"("ADDED","object":)" + node("c", 16) + "}", 2s);
  CHECK(fresh == before);

  SECTION("until a bookmark") {
    send(event("BOOKMARK", node("", 17)));
  }
  SECTION("until a pause") {
    send(event("ADDED", node("d", 17)), 600ms);
  }
  SECTION("until the reader has kept pace for 10 s") {
    end();
    next();
    for (int i = 0; i < 110; ++i) send(event("ADDED", node("d", 17 + i)), 100ms);
  }
  CHECK(fresh == now);
}

TEST_CASE_METHOD(Server, "events that waited unread do not make the view fresh") {
  sync();
  const Time before = *fresh;
  next();
  SECTION("while reading was held back") {
    reflector.on_resumed(10s, now += 10s);
    send(event("ADDED", node("b", 6)));
  }
  SECTION("while the process was stopped") {
    send(event("BOOKMARK", node("", 6)), 1h);
    CHECK(delay);
  }
  SECTION("nor does an end that waited") {
    end(1h);
  }
  CHECK(fresh == before);
}

TEST_CASE_METHOD(Server, "a watch that ends at once proves nothing, and soon brings a list") {
  sync();
  const Time before = *fresh;
  for (int i = 0; i < 3; ++i) {
    CHECK_THAT(next(), ContainsSubstring("watch=true"));
    end(10ms);
    CHECK((*delay >= 100ms && fresh == before));
    CHECK_THAT(problem(), ContainsSubstring("at once"));
  }
  CHECK(next() == kList);
}

TEST_CASE_METHOD(Server,
                 "a 410 in either form brings a list, and is a problem only if it repeats") {
  sync();
  const auto expire = [&, as_event = GENERATE(false, true)] {
    next(as_event ? 200 : 410);
    if (as_event) send(event("ERROR", R"({"code":410})"));
  };
  expire();
  CHECK((problem().empty() && *delay <= 250ms));
  CHECK(answer(page("")) == kList);
  expire();
  CHECK_THAT(problem(), ContainsSubstring("410"));
}

TEST_CASE_METHOD(Server, "a 429 is waited out, and the watch resumes") {
  sync();
  next(429, {{"Retry-After", "7"}});
  CHECK(delay == 7s);
  CHECK(next() == watch(1, 5));
  send(event("ERROR", R"({"code":429,"details":{"retryAfterSeconds":99999999999999999}})"));
  CHECK(delay == 5min);
  CHECK(next() == watch(1, 5));
}

TEST_CASE_METHOD(Server, "retries slow down, to a sixth of the staleness allowed") {
  next(503);
  CHECK(*delay <= 250ms);
  for (int i = 0; i < 40; ++i) next(503);
  CHECK((*delay >= 5s && *delay <= 10s));
  CHECK(reflector.status().failures == 41);
}

TEST_CASE_METHOD(Server, "half an event is not applied, and is asked for again") {
  sync();
  answer(event("ADDED", node("b", 6)) + event("ADDED", node("c", 7)).substr(0, 40), 1s);
  CHECK(changes.size() == 1);
  CHECK(next() == watch(1, 6));
}

TEST_CASE_METHOD(Server, "an event that cannot be read brings a list") {
  for (const std::string& line :
       {std::string("}\n"), event("ADDED", "{}"), event("MOVED", node("b")), page(node("b"))}) {
    CHECK(answer(page("")) == kList);
    const Time before = *fresh;
    answer(line + event("BOOKMARK", node("", 9)), 1s);
    CHECK(fresh == before);
    CHECK_THAT(problem(), ContainsSubstring("cannot be read"));
  }
}

TEST_CASE_METHOD(Server, "silence after an outage is not fresh, and brings a list in good time") {
  sync();
  const Time before = *fresh;
  outage(10s);
  for (const int seconds : {1, 4}) {
    CHECK(next() == watch(seconds, 5));
    end(std::chrono::seconds(seconds));
  }
  CHECK(next() == watch(16, 5));
  SECTION("with no word") {
    end(16s);
    CHECK(fresh == before);
    CHECK(next() == kList);
  }
  SECTION("unless a bookmark comes") {
    send(event("BOOKMARK", node("", 6)), 14s);
    end(2s);
    CHECK(fresh == now);
    CHECK(next() == watch(20, 6));
  }
}

}  // namespace
}  // namespace bidgate::kube
