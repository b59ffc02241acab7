#include "api_caller.h"

#include <fmt/core.h>

#include <utility>

#include "bidgate/model/input_error.h"

namespace bidgate::daemon {

ApiCaller::ApiCaller(std::string name, net::Loop& home, std::string kubeconfig)
    : home_(home), kubeconfig_(std::move(kubeconfig)), thread_(std::move(name)) {
  thread_.start();
}

void ApiCaller::get(std::string target, Done done) {
  call(
      [url = net::Url{.target = std::move(target)}](kube::ApiClient& api, Answer answer) {
        return api.fetch({.url = url}, std::move(answer));
      },
      std::move(done));
}

void ApiCaller::merge_patch(std::string target, std::function<std::string()> body, Done done) {
  call(
      [target = std::move(target), body = std::move(body)](kube::ApiClient& api, Answer answer) {
        return api.merge_patch(target, body(), std::move(answer));
      },
      std::move(done));
}

void ApiCaller::call(std::function<net::Call(kube::ApiClient&, Answer)> send, Done done) {
  const Answer answer = [this, done = std::move(done)](net::Fetched fetched) {
    home_.post([done, fetched = std::move(fetched)] { done(fetched); });
  };
  thread_.loop().post([this, send = std::move(send), answer] {
    try {
      if (!api_) api_.emplace(thread_.loop(), kube::find_credentials(kubeconfig_));
      call_ = send(*api_, answer);
    } catch (const InputError& error) {
      answer({net::Failure{net::Failure::Kind::Unreachable, error.what()}});
    }
  });
}

std::string error_of(const net::Fetched& answer, std::string_view object) {
  if (answer.ok()) return {};
  if (answer.response.status == 403) return answer.error() + ": the role must allow patch on it";
  if (answer.response.status != 404) return answer.error();
  return fmt::format("{}: there is no such {}", answer.error(), object);
}

}  // namespace bidgate::daemon
