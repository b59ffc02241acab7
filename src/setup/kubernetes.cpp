#include "bidgate/setup/kubernetes.h"

#include <fmt/core.h>

#include <utility>

#include "bidgate/net/wait.h"
#include "bidgate/text/strings.h"

namespace bidgate::setup {
namespace {

constexpr int kPageSize = 250;
constexpr text::ParseLimits kAnswerLimits{
    .max_bytes = std::size_t{64} << 20, .max_depth = 200, .max_values = 5'000'000};

// The server's own words may quote a body that it could not use, and ours hold secrets. These two
// statuses are about the caller and the moment instead.
std::string cause_of(const net::Fetched& answer, bool sent_secrets) {
  const int status = answer.response.status;
  if (sent_secrets && status != 403 && status != 409) return answer.error();
  try {
    const text::Value refusal = text::parse_json(answer.response.body);
    return text::printable(text::Field(refusal)["message"].string(), 400);
  } catch (const InputError&) {
    return answer.error();
  }
}

}  // namespace

Kubernetes::Kubernetes(kube::CredentialSource source, Duration timeout)
    : client_(loop_, std::move(source)), timeout_(timeout) {}

net::Fetched Kubernetes::fetch(net::ClientRequest request) {
  request.max_body_bytes = kAnswerLimits.max_bytes;
  return net::fetch_and_wait(loop_, client_, std::move(request)).value_or(net::Fetched{});
}

text::Value Kubernetes::call(net::ClientRequest request) {
  request.timeout = timeout_;
  const std::string method = request.method;
  const net::Fetched answer = fetch(std::move(request));
  if (answer.failure || answer.response.status == 401) {
    throw Unreachable(fmt::format("the API server at {}: {}", client_.origin(), answer.error()));
  }
  if (method == "GET" && answer.response.status == 404) return {};
  if (!answer.ok()) throw InputError(cause_of(answer, method == "PATCH"));
  return text::parse_json(answer.response.body, kAnswerLimits);
}

text::Value Kubernetes::get(const std::string& target, std::string accept) {
  return call({.url = {.target = target}, .headers = {{"Accept", std::move(accept)}}});
}

void Kubernetes::list(const std::string& target,
                      const std::function<void(const text::Field&)>& take) {
  const char joint = target.find('?') == std::string::npos ? '?' : '&';
  std::string next;
  do {
    const text::Value page = get(fmt::format("{}{}limit={}&continue={}", target, joint, kPageSize,
                                             net::percent_encode(next)));
    for (const text::Field& item : text::Field(page)["items"].items()) take(item);
    next = text::Field(page)["metadata"]["continue"].string_or("");
  } while (!next.empty());
}

text::Value Kubernetes::post(const std::string& target, std::string json) {
  return call(
      {"POST", {.target = target}, {{"Content-Type", "application/json"}}, std::move(json)});
}

void Kubernetes::patch(const std::string& target, std::string_view kind, std::string json) {
  call({"PATCH",
        {.target = target},
        {{"Content-Type", fmt::format("application/{}", kind)}},
        std::move(json)});
}

}  // namespace bidgate::setup
