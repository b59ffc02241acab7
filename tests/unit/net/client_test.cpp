#include <arpa/inet.h>
#include <dlfcn.h>
#include <netdb.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <utility>

#include "bidgate/model/input_error.h"
#include "net/fixtures.h"
#include "support/catch.h"

// Stands in for the system's, so that no test asks a real name server.
extern "C" int getaddrinfo(const char* name, const char* service, const addrinfo* hints,
                           addrinfo** found) {
  if ((hints->ai_flags & AI_NUMERICHOST) == 0) {
    while (std::strcmp(name, "hung.test") == 0) pause();
    if (std::strcmp(name, "server.test") != 0) return EAI_NONAME;
    name = "127.0.0.1";
  }
  return reinterpret_cast<decltype(&getaddrinfo)>(dlsym(RTLD_NEXT, "getaddrinfo"))(name, service,
                                                                                   hints, found);
}

namespace bidgate::net {
namespace {

using namespace std::chrono_literals;
using Kind = Failure::Kind;

// Sends one client at a time whatever bytes the test gives it.
class RawServer {
 public:
  RawServer() {
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    REQUIRE(bind(listener_, reinterpret_cast<sockaddr*>(&address), size) == 0);
    REQUIRE(listen(listener_, 1) == 0);
    getsockname(listener_, reinterpret_cast<sockaddr*>(&address), &size);
    port = ntohs(address.sin_port);
  }
  ~RawServer() {
    close(client_);
    close(earlier_client_);
    close(listener_);
  }

  void send(Loop& loop, std::string_view bytes) {
    REQUIRE(run_until(loop, [this] {
      if (client_ < 0) client_ = accept(listener_, nullptr, nullptr);
      return client_ >= 0;
    }));
    REQUIRE(write(client_, bytes.data(), bytes.size()) == std::ssize(bytes));
  }
  void end() const { shutdown(client_, SHUT_WR); }
  // Waits for a request, and takes it.
  void receive(Loop& loop) {
    send(loop, "");
    bool came = false;
    REQUIRE(run_until(loop, [&] {
      std::array<char, 1024> bytes{};
      return came = came || recv(client_, bytes.data(), bytes.size(), MSG_DONTWAIT) > 0;
    }));
  }
  void hang_up() { close(std::exchange(client_, -1)); }
  // Leaves this client's connection open, and serves the next.
  void move_on() { close(std::exchange(earlier_client_, std::exchange(client_, -1))); }

  std::uint16_t port = 0;

 private:
  int listener_ = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
  int client_ = -1;
  int earlier_client_ = -1;
};

TEST_CASE("an answer is whole or a failure") {
  const auto [sent, expected] = GENERATE(table<std::string, std::string>({
      {"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nhi", "hi"},
      {"HTTP/1.0 200 OK\r\n\r\nuntil the end", "until the end"},
      {"HTTP/1.1 103 Hints\r\n\r\nHTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nhi", "hi"},
      {"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\nh\r\n1\r\ni\r\n0\r\n\r\n", "hi"},
      {"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\nh\r\n",
       "the answer was cut short"},
      {"HTTP/1.1 200 OK\r\nContent-Length: 3\r\n\r\nhi", "the answer was cut short"},
      {"HTTP/1.1 200 OK\r\n\r\n" + std::string(101, 'x'), "the answer is over 100 bytes"},
      {"HTTP/1.1 429 Slow\r\nContent-Length: 0\r\n\r\n", "HTTP 429 Too Many Requests"},
      {"SSH-2.0-OpenSSH_9\r\n", "the answer is not HTTP: bad version"},
      {"", "the connection closed with no answer"},
  }));
  Loop loop;
  RawServer server;
  ClientRequest request = get("http://127.0.0.1", server.port);
  request.max_body_bytes = 100;
  std::string got;
  const Call call = Client(loop).fetch(request, [&](const Fetched& fetched) {
    got = fetched.ok() ? fetched.response.body : fetched.error();
  });
  server.send(loop, sent);
  server.end();
  REQUIRE(run_until(loop, [&] { return !call.active(); }));
  CHECK(got == expected);
}

TEST_CASE("a stream passes data on as it comes, and times out only while it is read") {
  Loop loop;
  RawServer server;
  ClientRequest request = get("http://127.0.0.1", server.port);
  request.timeout = 1s;
  std::string data;
  std::optional<Failure> failure;
  Call call;
  call = Client(loop).stream(
      request, {.on_head = [&](const Response& head) { data += head.headers.get("retry-after"); },
                .on_data =
                    [&](std::string_view bytes) {
                      data += bytes;
                      if (bytes == "a") call.pause();
                    },
                .on_end = [&](const std::optional<Failure>& end) { failure = end; }});
  server.send(loop, "HTTP/1.1 200 OK\r\nRetry-After: 7\r\n\r\na");
  REQUIRE(run_until(loop, [&] { return data == "7a"; }));

  server.send(loop, "b");
  Timer past_the_timeout(loop);
  past_the_timeout.after(1200ms, [] {});
  run_until(loop, [&] { return !past_the_timeout.pending(); });
  CHECK((call.active() && data == "7a"));

  call.resume();
  REQUIRE(run_until(loop, [&] { return failure.has_value(); }));
  CHECK((failure->kind == Kind::Timeout && data == "7ab"));
}

TEST_CASE("a call dropped in its own callback hears no more") {
  Loop loop;
  RawServer server;
  Call call;
  call = Client(loop).stream(get("http://127.0.0.1", server.port),
                             {.on_head = [&](const Response&) { call = {}; },
                              .on_data = [](std::string_view) { FAIL("data came"); },
                              .on_end = [](const std::optional<Failure>&) { FAIL("it ended"); }});
  server.send(loop, "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nhi");
  CHECK(run_until(loop, [&] { return !call.active(); }));
}

// A client that keeps its connections to a RawServer.
struct Keeping {
  static constexpr std::string_view kHi = "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nhi";

  void ask(const std::string& method = "GET", const std::string& host = "127.0.0.1") {
    ClientRequest request = get("http://" + host, server.port);
    request.method = method;
    request.keep_alive = true;
    call = client.fetch(request, [this](const Fetched& fetched) {
      got = fetched.ok() ? fetched.response.body : fetched.error();
    });
  }
  std::string answer(std::string_view bytes = kHi) {
    server.receive(loop);
    server.send(loop, bytes);
    return outcome();
  }
  std::string outcome() {
    REQUIRE(run_until(loop, [&] { return !call.active(); }));
    return got;
  }

  Loop loop;
  RawServer server;
  Client client{loop};
  Call call;
  std::string got;
};

TEST_CASE_METHOD(Keeping, "a kept connection serves the next GET to its origin") {
  ask();
  CHECK(answer() == "hi");
  ask();
  CHECK(answer("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n0\r\n\r\n") == "a");
  ask();
  CHECK(answer() == "hi");
  server.move_on();
  SECTION("and no other origin") {
    ask("GET", "server.test");
  }
  SECTION("and no other method") {
    ask("POST");
  }
  CHECK(answer() == "hi");
}

TEST_CASE_METHOD(Keeping, "a connection is not kept after an answer that spoils it") {
  ask();
  CHECK(answer(GENERATE("HTTP/1.0 200 OK\r\nContent-Length: 1\r\n\r\na",
                        "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: 1\r\n\r\na",
                        "HTTP/1.1 200 OK\r\nContent-Length: 1\r\n\r\nand more")) == "a");
  server.move_on();
  ask();
  CHECK(answer() == "hi");
}

TEST_CASE_METHOD(Keeping, "a GET is sent once more if its kept connection closes unanswered") {
  ask();
  CHECK(answer() == "hi");
  ask();
  server.receive(loop);
  SECTION("and is answered") {
    server.hang_up();
    CHECK(answer() == "hi");
  }
  SECTION("but only once") {
    server.hang_up();
    server.receive(loop);
    server.hang_up();
    CHECK(outcome() == "the connection closed with no answer");
  }
  SECTION("but not once the answer has begun") {
    server.send(loop, kHi.substr(0, kHi.size() - 1));
    server.hang_up();
    CHECK(outcome() == "the answer was cut short");
  }
}

TEST_CASE_METHOD(Keeping, "what a server says as it closes an idle connection is no answer") {
  ask();
  CHECK(answer() == "hi");
  server.send(loop, "HTTP/1.1 408 Timeout\r\nContent-Length: 0\r\n\r\n");
  server.hang_up();
  ask();
  CHECK(answer() == "hi");
}

TEST_CASE("a kept connection needs no second handshake") {
  Loop loop;
  const Certificate trusted = self_signed("IP:127.0.0.1");
  Server server(loop, {.certificate = trusted}, say_hello);
  Client client(loop, {.ca_pem = trusted.chain_pem});
  const auto works = [&](bool keep_alive) {
    ClientRequest request = get("https://127.0.0.1", server.port());
    request.keep_alive = keep_alive;
    bool ok = false;
    const Call call = client.fetch(request, [&](const Fetched& fetched) { ok = fetched.ok(); });
    return run_until(loop, [&] { return !call.active(); }) && ok;
  };
  CHECK(works(true));
  server.set_certificate(self_signed("DNS:other.test"));
  CHECK(works(true));
  CHECK_FALSE(works(false));
}

TEST_CASE("a hung name lookup delays no other call, and no exit") {
  Loop loop;
  const Server server(loop, {}, say_hello);
  ClientRequest hung = get("http://hung.test", server.port());
  hung.timeout = 20ms;
  CHECK_THAT(fetch_on(loop, hung).error(), ContainsSubstring("waiting for the name lookup"));
  CHECK(fetch_on(loop, get("http://server.test", server.port())).ok());
  CHECK(fetch_on(loop, get("http://none.test", 1)).failure->kind == Kind::Unreachable);
}

TEST_CASE("redirects are bounded, and a token stays with its origin") {
  Loop loop;
  const Server server(loop, {}, [](const Request& request, const Responder& respond) {
    if (request.path == "/echo") {
      return respond(text_response(std::string(request.headers.get("Authorization"))));
    }
    const std::string to = request.query.empty() ? "again" : parse_query(request.query).at("to");
    respond({.status = 302, .headers = {{"Location", to}}});
  });
  const auto follow = [&](const std::string& target) {
    ClientRequest request = get("http://127.0.0.1", server.port(), target);
    request.headers.add("Authorization", "secret\r\nX: y");
    request.max_redirects = 3;
    return fetch_on(loop, request);
  };
  const std::string elsewhere = get("http://server.test", server.port(), "/echo").url.str();
  CHECK(follow("/?to=echo").response.body == "secret  X: y");
  const Fetched moved = follow("/?to=" + percent_encode(elsewhere));
  CHECK((moved.ok() && moved.response.body.empty()));
  CHECK(follow("/again").response.status == 302);
  CHECK_THAT(follow("/?to=file:/x").error(), ContainsSubstring("a bad redirect"));
}

TEST_CASE("a certificate must come from the authority, and name the server") {
  Loop loop;
  const Certificate by_name = self_signed("DNS:server.test");
  const Certificate by_address = self_signed("IP:127.0.0.1");
  Server server(loop, {.certificate = by_name}, say_hello);
  const auto error = [&](const std::string& host, const TlsOptions& tls) {
    return fetch_on(loop, get("https://" + host, server.port()), tls).error();
  };
  const std::string fine = "HTTP 200 OK";
  const std::string& authority = by_name.chain_pem;
  CHECK(error("server.test", {.ca_pem = authority}) == fine);
  CHECK(error("127.0.0.1", {.ca_pem = authority, .server_name = "server.test"}) == fine);
  CHECK(error("127.0.0.1", {.insecure = true}) == fine);
  CHECK_THAT(error("127.0.0.1", {.ca_pem = authority}), ContainsSubstring("IP address mismatch"));
  CHECK_THAT(error("server.test", {.ca_pem = authority, .server_name = "other.test"}),
             ContainsSubstring("hostname mismatch"));
  CHECK_THAT(error("server.test", {}), ContainsSubstring("certificate refused"));
  CHECK_THAT(error("server.test", {.ca_pem = by_address.chain_pem}),
             ContainsSubstring("certificate refused"));

  CHECK_THROWS_AS(server.set_certificate({by_address.chain_pem, by_name.key_pem}), InputError);
  CHECK_THROWS_AS(server.set_certificate({"nonsense", by_name.key_pem}), InputError);
  CHECK_THROWS_AS(Client(loop, {.ca_pem = authority + authority.substr(0, 80)}), InputError);
  CHECK(error("server.test", {.ca_pem = authority}) == fine);
  server.set_certificate(by_address);
  CHECK(error("127.0.0.1", {.ca_pem = by_address.chain_pem}) == fine);
}

TEST_CASE("a redirect never leaves TLS") {
  Loop loop;
  const Server server(loop, {.certificate = self_signed("IP:127.0.0.1")},
                      [](const Request&, const Responder& respond) {
                        respond({.status = 301, .headers = {{"Location", "http://none.test/"}}});
                      });
  ClientRequest request = get("https://127.0.0.1", server.port());
  request.max_redirects = 1;
  CHECK_THAT(fetch_on(loop, request, {.insecure = true}).error(),
             ContainsSubstring("from https to http"));
}

}  // namespace
}  // namespace bidgate::net
