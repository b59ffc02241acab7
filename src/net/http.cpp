#include "bidgate/net/http.h"

#include <openssl/crypto.h>

#include "bidgate/text/json_writer.h"

namespace bidgate::net {

std::optional<std::string_view> Headers::find(std::string_view name) const {
  for (const auto& [field, value] : fields_) {
    if (equal_ignoring_case(field, name)) return value;
  }
  return std::nullopt;
}

Response response_of(std::string_view content_type, std::string body, int status) {
  Response response{.status = status, .body = std::move(body)};
  response.headers.add("Content-Type", std::string(content_type));
  return response;
}

Response json_response(std::string body, int status) {
  return response_of("application/json", std::move(body), status);
}

Response text_response(std::string body, int status) {
  return response_of("text/plain; charset=utf-8", std::move(body), status);
}

Response problem(int status, std::string_view detail) {
  text::JsonWriter json;
  json.begin_object()
      .member("type", "about:blank")
      .member("title", reason_phrase(status))
      .member("status", status)
      .member("detail", detail)
      .end_object();
  return response_of("application/problem+json", json.take() + '\n', status);
}

Response retry_later(int status, std::string_view detail, Duration wait) {
  Response response = problem(status, detail);
  response.headers.add("Retry-After",
                       std::to_string(std::chrono::ceil<std::chrono::seconds>(wait).count()));
  return response;
}

bool matches_secret(std::string_view given, std::string_view secret) {
  // A guess of the wrong length is compared with itself, so that the length does not show either.
  const bool same_size = given.size() == secret.size();
  const std::string_view other = same_size ? secret : given;
  return CRYPTO_memcmp(given.data(), other.data(), given.size()) == 0 && same_size;
}

}  // namespace bidgate::net
