#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "bidgate/cluster/cluster.h"
#include "bidgate/kube/admission.h"
#include "bidgate/kube/credentials.h"
#include "bidgate/kube/reflector.h"
#include "bidgate/text/value.h"
#include "support/builders.h"
#include "targets.h"

namespace bidgate::fuzz {
namespace {

struct ScratchFolder {
  ScratchFolder() {
    std::filesystem::create_directory(path);
    std::ofstream(path / "token") << "a-token\n";
  }
  ~ScratchFolder() { std::filesystem::remove_all(path); }

  std::filesystem::path path =
      std::filesystem::temp_directory_path() / ("bidgate-fuzz-" + std::to_string(getpid()));
};

// A kubeconfig names files, and a made-up one must open none but the scratch folder's.
bool names_another_folder(const text::Value& value) {
  const auto leaves = [](const text::Member& member) {
    const bool is_path = member.key == "certificate-authority" || member.key == "client-key" ||
                         member.key == "client-certificate" || member.key == "tokenFile";
    return (is_path && member.value.text.find('/') != std::string::npos) ||
           names_another_folder(member.value);
  };
  return std::ranges::any_of(value.members, leaves) ||
         std::ranges::any_of(value.items, names_another_folder);
}

// Answers one request with the body, in small pieces, and applies what comes of it.
void answer(kube::Reflector& reflector, std::string_view body, cluster::Cluster& cluster) {
  constexpr std::size_t kPieceBytes = 97;
  const Time now{std::chrono::hours(1)};
  const auto is_over = [&](const kube::Reflector::Action& action) {
    for (const cluster::Event& event : action.events) cluster.apply(event, now);
    return action.next_in.has_value();
  };
  reflector.begin(now);
  if (is_over(reflector.on_head({}, now))) return;
  for (std::size_t at = 0; at < body.size(); at += kPieceBytes) {
    if (is_over(reflector.on_data(body.substr(at, kPieceBytes), now))) return;
  }
  is_over(reflector.on_end(std::nullopt, now));
  cluster.view(now);
}

}  // namespace

void kubeconfig(std::string_view input) {
  static const ScratchFolder kFolder;
  if (names_another_folder(text::parse_yaml(input))) return;
  const std::string path = kFolder.path / "kubeconfig";
  std::ofstream(path) << input;
  const kube::Credentials credentials = kube::load_credentials({.kubeconfigs = {path}});
  require(credentials.token.find_first_of("\r\n") == std::string::npos, "a token fits a header");
}

// The first line answers a list, and the rest the watch that follows, for each kind in turn.
void watch(std::string_view input) {
  const std::size_t end_of_list = std::min(input.find('\n'), input.size());
  cluster::Cluster cluster(std::make_shared<policy::Settings>(testing::cautious_settings()), {});
  for (const auto kind : {cluster::Kind::Nodes, cluster::Kind::Namespaces, cluster::Kind::Pods}) {
    kube::Reflector reflector(kind, std::chrono::minutes(1), 1);
    must([&] { answer(reflector, input.substr(0, end_of_list), cluster); });
    must([&] { answer(reflector, input.substr(end_of_list), cluster); });
  }
}

void admission(std::string_view input) {
  const kube::Review review = must([&] { return kube::read_review(input); });
  const auto node = review.pod ? std::optional<std::string>("node") : std::nullopt;
  const text::Value reply = must([&] { return text::parse_json(answer_review(review, node)); });
  require(reply.find("response")->find("allowed")->text == "true", "every pod is allowed");
}

}  // namespace bidgate::fuzz
