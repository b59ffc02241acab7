#include "ask.h"

#include <chrono>

#include "bidgate/akash/provider_status.h"
#include "bidgate/model/input_error.h"
#include "bidgate/net/client.h"
#include "bidgate/text/strings.h"
#include "own_daemon.h"

namespace bidgate::cli {
namespace {

using Steady = std::chrono::steady_clock;

// Well within the usual limit of 1,024 descriptors.
constexpr std::size_t kMostAtOnce = 500;

std::optional<text::Value> json_with(const std::string& key, const std::string& body) {
  try {
    text::Value value =
        text::parse_json(body, {body.size(), 32, body.size() / 8 + 100, 2 * body.size()});
    if (value.find(key) != nullptr) return value;
    return std::nullopt;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

class Survey {
 public:
  Survey(const std::vector<Provider>& providers, const Question& question)
      : providers_(providers),
        question_(question),
        replies_(providers.size()),
        calls_(providers.size()) {}

  std::vector<Reply> run() {
    while (started_ < std::min(providers_.size(), kMostAtOnce)) start_next();
    if (!providers_.empty()) loop_.run();
    return std::move(replies_);
  }

 private:
  void start_next() {
    const std::size_t index = started_++;
    const Provider& provider = providers_[index];
    const Steady::time_point deadline = Steady::now() + question_.timeout;
    if (question_.or_status && provider.url.target.ends_with("/status")) {
      return fetch_status(index, provider.url, deadline);
    }
    net::ClientRequest request{.method = question_.body.empty() ? "GET" : "POST",
                               .url = provider.url.under(question_.path),
                               .body = question_.body,
                               .timeout = question_.timeout,
                               .max_body_bytes = question_.max_bytes};
    if (!question_.body.empty()) request.headers.add("Content-Type", "application/json");
    if (!provider.token.empty()) request.headers.add("Authorization", "Bearer " + provider.token);
    calls_[index] = verifying_.fetch(std::move(request), [=, this](const net::Fetched& fetched) {
      if (take_answer(index, fetched) || !question_.or_status) return finish();
      fetch_status(index, providers_[index].url.under("/status"), deadline);
    });
  }

  // False if something other than bidgate may be listening there.
  bool take_answer(std::size_t index, const net::Fetched& fetched) {
    Reply& reply = replies_[index];
    using Kind = net::Failure::Kind;
    if (fetched.ok()) {
      reply.answer = json_with(question_.expected_key, fetched.response.body);
      if (!reply.answer) reply.error = "the answer is not bidgate's";
      return reply.answer.has_value();
    }
    reply.error = error_of(fetched, providers_[index]);
    if (fetched.failure) {
      return fetched.failure->kind == Kind::Timeout || fetched.failure->kind == Kind::Unreachable;
    }
    return json_with("detail", fetched.response.body) && fetched.response.status != 404;
  }

  // A provider's certificate is self-signed, so this one request is not verified. It carries no
  // token, and nothing of the SDL.
  void fetch_status(std::size_t index, const net::Url& url, Steady::time_point deadline) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Steady::now());
    net::ClientRequest request{.url = url,
                               .timeout = std::max(left, std::chrono::milliseconds(1)),
                               .max_body_bytes = akash::kMaxStatusBytes};
    calls_[index] = trusting_.fetch(std::move(request), [index, this](net::Fetched fetched) {
      Reply& reply = replies_[index];
      if (fetched.ok()) {
        reply = {.status = std::move(fetched.response.body)};
      } else {
        reply.error += (reply.error.empty() ? "" : "; /status: ") + fetched.error();
      }
      finish();
    });
  }

  void finish() {
    if (started_ < providers_.size()) start_next();
    if (++finished_ == providers_.size()) loop_.stop();
  }

  const std::vector<Provider>& providers_;
  const Question& question_;
  net::Loop loop_;
  net::Client verifying_{loop_};
  net::Client trusting_{loop_, {.insecure = true}};
  std::vector<Reply> replies_;
  std::vector<net::Call> calls_;
  std::size_t started_ = 0;
  std::size_t finished_ = 0;
};

}  // namespace

std::string error_of(const net::Fetched& fetched, const Provider& asked) {
  std::string error = fetched.error();
  if (const std::optional<text::Value> problem = json_with("detail", fetched.response.body))
    error += ": " + text::printable(problem->find("detail")->text, 500);
  if (fetched.response.status == 401 && !asked.why_no_token.empty())
    error += "; " + asked.why_no_token;
  return error;
}

std::vector<Reply> ask(const std::vector<Provider>& providers, const Question& question) {
  return Survey(providers, question).run();
}

text::Value ask_daemon(const ProviderOptions& options, const DaemonQuestion& question) {
  const Provider daemon = find_daemon(options);
  Reply reply = std::move(ask({daemon}, {.path = question.path,
                                         .expected_key = question.expected_key,
                                         .timeout = timeout_of(options),
                                         .max_bytes = std::size_t{64} << 20})[0]);
  if (reply.answer) return std::move(*reply.answer);
  throw InputError(text::printable(daemon.name() + ": " + reply.error) +
                   (reply.error.starts_with("HTTP 404") ? question.if_not_found : ""));
}

}  // namespace bidgate::cli
