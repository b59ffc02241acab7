#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#include <atomic>
#include <future>

#include "bidgate/model/input_error.h"
#include "bidgate/net/threads.h"
#include "net/fixtures.h"
#include "support/catch.h"

namespace bidgate::net {
namespace {

using namespace std::chrono_literals;

// Sends one GET, and reads only when it is told to.
class BareClient {
 public:
  BareClient(const Server& server, const std::string& path) {
    const int small_buffer = 64 << 10;
    setsockopt(socket_, SOL_SOCKET, SO_RCVBUF, &small_buffer, sizeof small_buffer);
    const sockaddr_in address{AF_INET, htons(server.port()), {htonl(INADDR_LOOPBACK)}};
    REQUIRE(connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0);
    const std::string request = "GET " + path + " HTTP/1.1\r\n\r\n";
    REQUIRE(write(socket_, request.data(), request.size()) == std::ssize(request));
  }
  BareClient(const BareClient&) = delete;
  BareClient& operator=(const BareClient&) = delete;
  ~BareClient() { close(socket_); }

  // Says how many bytes there were.
  std::size_t take(std::size_t most) const {
    std::string bytes(most, ' ');
    return std::max<ssize_t>(recv(socket_, bytes.data(), most, MSG_DONTWAIT), 0);
  }

 private:
  int socket_ = socket(AF_INET, SOCK_STREAM, 0);
};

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
  const BareClient client(server, "/");
  CHECK(run_until(loop, [&] { return server.counts().timed_out == 1; }));
  CHECK(server.counts().open == 0);
}

TEST_CASE("GETs that repeat a question share the next answer, and never an earlier one") {
  Loop loop;
  std::vector<Responder> asked;
  int arrived = 0;
  ServerOptions options;
  options.screen = [&](const Request&) {
    ++arrived;
    return std::nullopt;
  };
  options.question_of = [](const Request& request) { return request.path; };
  const Server server(loop, options,
                      [&](const Request&, const Responder& respond) { asked.push_back(respond); });
  std::string answers = "....";
  std::vector<Call> calls;
  for (const char* path : {"/a", "/a", "/a", "/b"}) {
    calls.push_back(Client(loop).fetch(get("http://127.0.0.1", server.port(), path),
                                       [&answers, at = calls.size()](const Fetched& got) {
                                         answers.replace(at, 1, got.response.body);
                                       }));
    REQUIRE(run_until(loop, [&] { return arrived == std::ssize(calls); }));
  }
  REQUIRE(asked.size() == 2);
  const Responder first = asked[0];  // Answering adds to the list.
  first(text_response("1"));
  REQUIRE(asked.size() == 3);
  asked[1](text_response("2"));
  asked[2](text_response("3"));
  CHECK(run_until(loop, [&] { return answers == "1332"; }));
}

// Answers "/x" with a large body of x, from a worker, and has room for one such body.
struct LargeAnswers {
  static constexpr std::size_t kBytes = std::size_t{8} << 20;

  explicit LargeAnswers(Duration stall_timeout)
      : server(loop,
               {.limits = {.request_timeout = 1h,
                           .max_untaken_bytes = kBytes,
                           .stall_timeout = stall_timeout}},
               [this](const Request& request, const Responder& respond) {
                 worker.submit([this, respond, letter = request.path.back()] {
                   respond(text_response(std::string(kBytes, letter)));
                   ++answered;
                 });
               }) {}

  Loop loop;
  std::atomic<int> answered = 0;
  Worker worker{"test", 8};
  Server server;
};

TEST_CASE("a client that takes none of a large answer is closed once another needs the room") {
  LargeAnswers site(0s);
  const BareClient deaf(site.server, "/a");
  const BareClient deaf_with_equal_answer(site.server, "/a");
  REQUIRE(run_until(site.loop, [&] { return site.answered == 2; }));
  CHECK(site.server.counts().timed_out == 0);
  CHECK(
      fetch_on(site.loop, get("http://127.0.0.1", site.server.port(), "/b")).response.body.size() ==
      LargeAnswers::kBytes);
  CHECK(site.server.counts().timed_out == 2);
}

TEST_CASE("a large answer waits for a client that is still taking the one before") {
  LargeAnswers site(1s);
  const BareClient slow(site.server, "/a");
  REQUIRE(run_until(site.loop, [&] { return site.answered == 1; }));
  const BareClient next(site.server, "/b");
  // A turn takes a millisecond at least, so this goes on for twice the stall timeout.
  std::size_t taken = 0;
  REQUIRE(run_until(site.loop,
                    [&] { return (taken += slow.take(3072)) >= LargeAnswers::kBytes * 3 / 4; }));
  CHECK(site.answered == 1);
  CHECK(run_until(site.loop, [&] {
    return (taken += slow.take(1 << 20)) > LargeAnswers::kBytes && site.answered == 2;
  }));
  CHECK(site.server.counts().timed_out == 0);
}

TEST_CASE("a secret matches only itself") {
  CHECK(matches_secret("secret", "secret"));
  for (const char* guess : {"", "secre", "secreT", "secrets"})
    CHECK_FALSE(matches_secret(guess, "secret"));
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
