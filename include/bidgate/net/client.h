#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "bidgate/net/http.h"
#include "bidgate/net/loop.h"
#include "bidgate/net/url.h"

namespace bidgate::net {

struct TlsOptions {
  std::string ca_pem;    // Empty trusts the system's authorities.
  std::string cert_pem;  // With key_pem, the client's own certificate.
  std::string key_pem;
  std::string server_name;  // To ask for and verify, instead of the URL's host.
  bool insecure = false;    // Verifies nothing.

  bool operator==(const TlsOptions&) const = default;
};

struct ClientRequest {
  std::string method = "GET";
  Url url;
  Headers headers;  // Host, Content-Length, Connection and a default User-Agent are added.
  std::string body;
  // For fetch(), the whole call. For stream(), up to the answer's headers, and then each read.
  Duration timeout = std::chrono::seconds(10);
  // A GET may use a connection that an earlier one left open, and leaves its own for the next. If
  // the server turns out to have closed it, the GET is sent once more, on a new one.
  bool keep_alive = false;
  // The last two are for fetch() alone.
  std::size_t max_body_bytes = std::size_t{8} << 20;
  // Never from https to http. Authorization is not sent on to another origin.
  int max_redirects = 0;
};

struct Failure {
  enum class Kind : std::uint8_t {
    Unreachable,  // No address, or no connection.
    Tls,
    Timeout,
    Broken,  // The answer was cut short, or was not HTTP.
    TooLarge,
  };

  Kind kind = Kind::Broken;
  std::string message;  // Such as "cannot connect: Connection refused". It quotes no URL.
};

struct Fetched {
  std::optional<Failure> failure;  // An answer with any status is no failure.
  Response response;

  bool ok() const { return !failure && response.status / 100 == 2; }
  // Why it is not ok(): the failure's message, or "HTTP 404 Not Found".
  std::string error() const;
};

struct StreamHandlers {
  std::function<void(const Response& head)> on_head;  // Any status. The body is empty.
  std::function<void(std::string_view bytes)> on_data;
  std::function<void(const std::optional<Failure>& failure)> on_end;  // None at a clean end.
};

// A request under way. Dropping or replacing it cancels the request, and then no callback comes.
// That is safe inside its own callbacks too.
class [[nodiscard]] Call {
 public:
  struct State;
  Call() = default;
  explicit Call(std::shared_ptr<State> state) : state_(std::move(state)) {}
  Call(Call&&) noexcept = default;
  Call& operator=(Call&& other) noexcept;
  ~Call() { cancel(); }

  void cancel() noexcept;
  // False from the moment that the last callback starts.
  bool active() const;

  // Holds back a stream's data, and its timeout, for a reader that cannot keep up.
  void pause();
  void resume();

 private:
  std::shared_ptr<State> state_;
};

// HTTP/1.1, with one call at a time on a connection. Callbacks run on the loop, never in fetch()
// or stream(). Calls may outlive their Client. A name lookup that hangs delays only its own calls.
class Client {
 public:
  // Throws InputError if a certificate or key cannot be used.
  explicit Client(Loop& loop, const TlsOptions& tls = {});

  Call fetch(ClientRequest request, std::function<void(Fetched)> done);
  Call stream(ClientRequest request, StreamHandlers handlers);

  struct Impl;

 private:
  std::shared_ptr<Impl> impl_;
};

}  // namespace bidgate::net
