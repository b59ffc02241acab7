#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#include <future>

#include "bidgate/model/input_error.h"
#include "bidgate/net/threads.h"
#include "net/fixtures.h"
#include "support/catch.h"

namespace bidgate::net {
namespace {

using namespace std::chrono_literals;

TEST_CASE("every request gets one answer, whatever its handler does") {
  Loop loop;
  Worker worker("test", 1);
  const Server server(loop, {}, [&](const Request& request, const Responder& respond) {
    if (request.path == "/bad") throw InputError("bad input");
    if (request.path == "/bug") throw std::logic_error("a bug");
    if (request.path == "/later") worker.submit([respond] { respond({.status = 202}); });
    if (request.path != "/twice") return;
    respond({.status = 201});
    respond({.status = 203});
  });
  for (const auto& [path, status] : std::map<std::string, int>{
           {"/bad", 400}, {"/bug", 500}, {"/later", 202}, {"/twice", 201}, {"/dropped", 500}}) {
    CHECK(fetch_on(loop, get("http://127.0.0.1", server.port(), path)).response.status == status);
  }
}

TEST_CASE("a request being answered is never evicted, and may outlive its server") {
  std::vector<Responder> waiting;
  Loop loop;
  const Server server(
      loop, {.limits = {.max_connections = 1}},
      [&](const Request&, const Responder& respond) { waiting.push_back(respond); });
  ClientRequest request = get("http://127.0.0.1", server.port());
  bool answered = false;
  const Call first = Client(loop).fetch(request, [&](const Fetched& got) { answered = got.ok(); });
  REQUIRE(run_until(loop, [&] { return waiting.size() == 1; }));

  request.timeout = 200ms;
  CHECK(fetch_on(loop, request).failure->kind == Failure::Kind::Timeout);
  waiting.front()(text_response("at last"));
  CHECK(run_until(loop, [&] { return answered && waiting.size() == 2; }));
}

TEST_CASE("an idle connection is closed") {
  Loop loop;
  const Server server(loop, {.limits = {.request_timeout = 1h, .idle_timeout = 10ms}}, say_hello);
  const sockaddr_in address{AF_INET, htons(server.port()), {htonl(INADDR_LOOPBACK)}};
  const int client = socket(AF_INET, SOCK_STREAM, 0);
  REQUIRE(connect(client, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0);
  const std::string_view request = "GET / HTTP/1.1\r\n\r\n";
  REQUIRE(write(client, request.data(), request.size()) == std::ssize(request));
  CHECK(run_until(loop, [&] { return server.counts().timed_out == 1; }));
  CHECK(server.counts().open == 0);
  close(client);
}

TEST_CASE("a timer that is due stays silent once it is destroyed or set again") {
  Loop loop;
  std::string calls;
  Timer first(loop);
  auto destroyed = std::make_unique<Timer>(loop);
  Timer replaced(loop);
  first.after(-1s, [&] {
    destroyed.reset();
    replaced.after(1ms, [&] { calls += "new"; });
  });
  destroyed->after(0s, [&] { calls += "destroyed"; });
  replaced.after(0s, [&] { calls += "old"; });
  run_until(loop, [&] { return !calls.empty(); });
  CHECK(calls == "new");
}

TEST_CASE("a worker's queue is bounded") {
  std::promise<void> started;
  std::promise<void> release;
  Worker worker("test", 1);
  REQUIRE(worker.submit([&] {
    started.set_value();
    release.get_future().wait();
  }));
  started.get_future().wait();
  CHECK(worker.submit([] {}));
  CHECK_FALSE(worker.submit([] {}));
  release.set_value();
  worker.stop();
  CHECK_FALSE(worker.submit([] {}));
}

TEST_CASE("URLs") {
  CHECK(parse_url("HTTPS://Example.test") == Url{true, "example.test", 443, "/"});
  CHECK(parse_url("http://[::1]:81/a%20b?c=d#e") == Url{false, "::1", 81, "/a%20b?c=d"});
  CHECK(parse_url("http://[::1]:81/a/?c=d").under("/v1").str() == "http://[::1]:81/a/v1");
  for (const char* bad : {"", "host:80", "ftp://host", "http://", "http://host:0",
                          "http://host:65536", "http://user:pw@host", "http://host/a\r\nb"}) {
    CAPTURE(bad);
    CHECK_THROWS_AS(parse_url(bad), InputError);
  }
  CHECK(parse_query("a=1+%2B&&b") == Query{{"a", "1 +"}, {"b", ""}});
  CHECK(percent_encode("a/b c&") == "a%2Fb%20c%26");
}

}  // namespace
}  // namespace bidgate::net
