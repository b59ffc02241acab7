#pragma once

#include <chrono>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "bidgate/model/input_error.h"
#include "bidgate/model/time.h"

namespace bidgate::net {

// Names are compared without regard to case.
class Headers {
 public:
  using Field = std::pair<std::string, std::string>;

  Headers() = default;
  Headers(std::initializer_list<Field> fields) : fields_(fields) {}

  void add(std::string name, std::string value) {
    fields_.emplace_back(std::move(name), std::move(value));
  }
  // The first field with this name.
  std::optional<std::string_view> find(std::string_view name) const;
  // Likewise, and empty if there is none.
  std::string_view get(std::string_view name) const { return find(name).value_or(""); }

  auto begin() const { return fields_.begin(); }
  auto end() const { return fields_.end(); }

 private:
  std::vector<Field> fields_;
};

// A request as a server receives it.
struct Request {
  std::string method;  // HEAD arrives as GET, and the server leaves the answer's body out.
  std::string path;    // As sent, without the query.
  std::string query;   // As sent, without the "?". See parse_query().
  Headers headers;
  std::string body;
  std::string peer;  // The client's IP address.
};

struct Response {
  int status = 200;
  Headers headers;  // A server adds Content-Length and Connection itself.
  std::string body;
};

Response response_of(std::string_view content_type, std::string body, int status = 200);
Response json_response(std::string body, int status = 200);
Response text_response(std::string body, int status = 200);

// An error as RFC 9457 has it.
Response problem(int status, std::string_view detail);

// A problem with a Retry-After.
Response retry_later(int status, std::string_view detail, Duration wait = std::chrono::seconds(1));

// What `answer` returns: a Response, or an optional one. An InputError from it becomes a 400, and
// any other exception a 500.
auto answer_or_problem(const auto& answer) -> decltype(answer()) {
  try {
    return answer();
  } catch (const InputError& error) {
    return problem(400, error.what());
  } catch (const std::exception& error) {
    return problem(500, error.what());
  }
}

// "Not Found" for 404.
std::string_view reason_phrase(int status);

bool equal_ignoring_case(std::string_view a, std::string_view b);

// The time that it takes says nothing about the secret.
bool matches_secret(std::string_view given, std::string_view secret);

}  // namespace bidgate::net
