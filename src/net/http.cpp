#include "bidgate/net/http.h"

#include <openssl/crypto.h>
#include <openssl/sha.h>

#include <array>

#include "bidgate/model/input_error.h"
#include "bidgate/text/json_writer.h"

namespace bidgate::net {

void Headers::add(std::string name, std::string value) {
  fields_.emplace_back(std::move(name), std::move(value));
}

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

Response answer_or_problem(const std::function<Response()>& answer) {
  try {
    return answer();
  } catch (const InputError& error) {
    return problem(400, error.what());
  } catch (const std::exception& error) {
    return problem(500, error.what());
  }
}

bool equal_in_constant_time(std::string_view a, std::string_view b) {
  // Digests have one length, so that the secret's does not show either.
  const auto digest = [](std::string_view bytes) {
    std::array<unsigned char, SHA256_DIGEST_LENGTH> sum{};
    SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), sum.data());
    return sum;
  };
  return CRYPTO_memcmp(digest(a).data(), digest(b).data(), SHA256_DIGEST_LENGTH) == 0;
}

}  // namespace bidgate::net
