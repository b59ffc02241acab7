// Whether bidgate's pods, and the provider's, can run.

#include <fmt/format.h>

#include <algorithm>

#include "bidgate/text/strings.h"
#include "checks.h"

namespace bidgate::setup {
namespace {

constexpr std::string_view kNoRequests =
    "--set-string resources.requests.cpu=0,resources.requests.memory=0";
constexpr std::string_view kNoVolume = "--set journal.persistent=false";
constexpr std::string_view kNoStandby = "--set standby.enabled=false";
// A kubelet lists no more than this, largest first, and bidgate's is small.
constexpr std::size_t kMostImagesListed = 50;

bool says(const PodFacts& pod, std::string_view words) {
  return pod.cause.find(words) != std::string::npos;
}

bool lacks_cpu_or_memory(const PodFacts& pod) {
  return says(pod, "Insufficient cpu") || says(pod, "Insufficient memory");
}

bool lacks_volume(const PodFacts& pod) {
  return says(pod, "PersistentVolume") || says(pod, "volume");
}

bool is_on_lost_node(const PodFacts& pod, const Facts& facts) {
  return facts.nodes.known() && std::ranges::any_of(*facts.nodes, [&](const NodeFacts& each) {
           return each.node.name == pod.node && each.node.exclusion == Exclusion::NotReady;
         });
}

// In the scheduler's words, old and new.
bool is_tied_by_volume(const PodFacts& pod) {
  return says(pod, "volume node affinity") || says(pod, "PersistentVolume's node affinity");
}

bool lacks_image(const PodFacts& pod) {
  return pod.waiting.find("Image") != std::string::npos;
}

std::string trouble_of(const PodFacts& pod) {
  if (pod.ran_out_of_memory) return pod.name + " ran out of memory";
  return fmt::format("{} is {}{}{}{}{}", pod.name, pod.node.empty() ? "Pending" : "not ready",
                     pod.waiting.empty() ? "" : ": ", pod.waiting, pod.cause.empty() ? "" : ": ",
                     pod.cause);
}

Strings cure_of(const PodFacts& pod, const Facts& facts) {
  const Release& release = facts.releases.bidgate;
  if (is_on_lost_node(pod, facts)) return {"kubectl describe node " + text::shell_word(pod.node)};
  if (pod.ran_out_of_memory) return {upgrade_with(facts, "--set resources.limits.memory=4Gi")};
  if (lacks_cpu_or_memory(pod)) return {upgrade_with(facts, kNoRequests)};
  // Doing without the volume would start the pod, but leave its history behind.
  if (is_tied_by_volume(pod)) return {"kubectl get nodes"};
  if (lacks_volume(pod)) return {upgrade_with(facts, kNoVolume)};
  // The checks of the image and of room have these.
  if (lacks_image(pod) || says(pod, "Too many pods")) return {};
  const bool has_run =
      !pod.node.empty() && (pod.waiting.empty() || pod.waiting == "CrashLoopBackOff");
  return {kubectl(release, (has_run ? "logs " : "describe pod ") + pod.name)};
}

std::string image_values(std::string_view image) {
  const std::size_t colon = image.find(':', image.rfind('/') + 1);
  return fmt::format("image.repository={},image.tag={}", image.substr(0, colon),
                     colon == std::string_view::npos ? "latest" : image.substr(colon + 1));
}

// Throws rather than lead to a second release, which would steer the same pods.
std::string install_command(const Facts& facts) {
  if (facts.copies.known() && !facts.copies->other_release.empty()) {
    throw InputError("bidgate runs under another name: give --release " +
                     text::shell_word(facts.copies->other_release));
  }
  const Release& release = facts.releases.bidgate;
  std::string command = fmt::format(
      "helm install {} config/chart -n {} --wait --set-file configFile={} --set "
      "config.mode=observe",
      text::shell_word(release.name), text::shell_word(release.name_space),
      text::shell_word(facts.config_file.empty() ? "bidgate.yaml" : facts.config_file));
  const Release usual = Releases().provider;
  const Release& provider = facts.releases.provider;
  if (provider.name_space != usual.name_space || provider.name != usual.name) {
    command += " --set " +
               text::shell_word(fmt::format("provider.namespace={},provider.service={}",
                                            provider.name_space, facts.releases.provider_name()));
  }
  if (provider.name_space != release.name_space) command += " --create-namespace";
  if (!facts.image_is_charts)
    command += " --set-string " + text::shell_word(image_values(facts.image));
  // The standby is made first, and would take the only slot.
  if (facts.free_pod_slots.known() && *facts.free_pod_slots == 1) {
    command += fmt::format(" {}", kNoStandby);
  }
  const bool no_volume = facts.volume.known() && facts.volume->storage_class.empty();
  return no_volume ? fmt::format("{} {}", command, kNoVolume) : command;
}

std::vector<const NodeFacts*> eligible_nodes(const Facts& facts) {
  std::vector<const NodeFacts*> eligible;
  for (const NodeFacts& each : *facts.nodes) {
    if (each.node.exclusion == Exclusion::None) eligible.push_back(&each);
  }
  return eligible;
}

Finding no_eligible_node(const Facts& facts) {
  Finding finding{Verdict::Fail,
                  "no node is Ready, uncordoned, untainted and labelled akash.network=true"};
  for (const NodeFacts& each : *facts.nodes) {
    const std::string name = text::shell_word(each.node.name);
    if (each.node.exclusion == Exclusion::Cordoned) finding.cure = {"kubectl uncordon " + name};
    if (each.node.exclusion == Exclusion::NotAkash && finding.cure.empty()) {
      finding.cure = {fmt::format("kubectl label --overwrite node {} akash.network=true", name)};
    }
  }
  return finding;
}

// As the container runtime spells it.
std::string full_image_name(const std::string& image) {
  const std::size_t slash = image.find('/');
  if (slash == std::string::npos) return "docker.io/library/" + image;
  const bool has_host = image.find_first_of(".:") < slash || image.starts_with("localhost/");
  return has_host ? image : "docker.io/" + image;
}

bool has_image(const NodeFacts& node, const std::string& image) {
  return std::ranges::count(node.images, full_image_name(image), full_image_name) > 0;
}

bool is_loaded_by_hand(const std::string& image) {
  return full_image_name(image).starts_with("docker.io/library/") ||
         image.starts_with("localhost/");
}

Strings load_image_on(const std::vector<const NodeFacts*>& nodes, const Facts& facts) {
  constexpr std::size_t kMostOnALine = 20;
  std::string names;
  for (const NodeFacts* each : nodes) names += ' ' + text::shell_word(each->node.name);
  if (nodes.empty() || nodes.size() > kMostOnALine) {
    names = " $(kubectl get nodes -l akash.network=true -o name | cut -d/ -f2)";
  }
  const std::string podmans = "localhost/" + facts.image;
  if (std::ranges::any_of(nodes, [&](const auto* node) { return has_image(*node, podmans); }) &&
      facts.is_at(Stage::InCluster)) {
    return {upgrade_with(facts, "--set image.repository=" +
                                    text::shell_word(podmans.substr(0, podmans.rfind(':'))))};
  }
  return {fmt::format("docker save {} -o bidgate.tar", text::shell_word(facts.image)),
          fmt::format("for node in{}; do ssh \"$node\" sudo {}ctr -n k8s.io images import - < "
                      "bidgate.tar; done",
                      names, !nodes.empty() && nodes.front()->runs_k3s ? "k3s " : "")};
}

// A trouble that the other copy makes up for stops no bid.
Verdict gravity(const Facts& facts) {
  return facts.copies.known() && facts.copies->serving() != nullptr ? Verdict::Warn : Verdict::Fail;
}

}  // namespace

const PodFacts* Copies::serving() const {
  if (main && main->ready) return &*main;
  if (!standby || !standby->ready) return nullptr;
  const auto label = standby->labels.find("bidgate/serving");
  return label != standby->labels.end() && label->second == "true" ? &*standby : nullptr;
}

Outcome check_installed(const Facts& facts) {
  if (facts.chart.known() && facts.chart->url.empty()) {
    return Finding{Verdict::Fail, "bidgate's Service is missing", {repair(facts)}};
  }
  if (*facts.stage != Stage::NotInstalled) return std::nullopt;
  return Finding{Verdict::Warn, "bidgate is not installed yet", {install_command(facts)}};
}

Outcome check_room(const Facts& facts) {
  if (eligible_nodes(facts).empty()) return no_eligible_node(facts);
  std::int64_t wanted = kCopies;
  if (facts.is_at(Stage::InCluster)) {
    const auto waits = [](const std::optional<PodFacts>& pod) { return pod && pod->node.empty(); };
    wanted = std::ranges::count(std::array{waits(facts.copies->main), waits(facts.copies->standby)},
                                true);
    if (wanted == 0) return fine("no pod of bidgate's waits for a node");
  }
  const std::int64_t slots = *facts.free_pod_slots;
  if (slots >= wanted) return fine("eligible nodes have the pod slots that bidgate needs");
  if (slots == 0 && wanted == 1 && facts.copies->standby && !facts.copies->standby->node.empty()) {
    return Finding{gravity(facts),
                   "the standby has the only pod slot. Raise maxPods in a node's kubelet, or do "
                   "without the standby",
                   {upgrade_with(facts, kNoStandby)}};
  }
  return Finding{
      slots == 0 ? gravity(facts) : Verdict::Warn,
      fmt::format("{}. Raise maxPods in a node's kubelet, or end a pod that is no lease",
                  slots == 0 ? "no eligible node has a free pod slot"
                             : "there is a pod slot for only one of bidgate's two copies"),
      {fmt::format("kubectl get pods -A -l '!akash.network/manifest-service' "
                   "--field-selector spec.nodeName={}",
                   text::shell_word(eligible_nodes(facts).front()->node.name))}};
}

Outcome check_pod(const Facts& facts) {
  const std::optional<PodFacts>& pod = facts.copies->main;
  if (pod && pod->ready) return fine(fmt::format("{} runs on {}", pod->name, pod->node));
  const std::string meanwhile = gravity(facts) == Verdict::Warn ? "the standby bids, since " : "";
  if (pod) {
    const bool needs_node = is_on_lost_node(*pod, facts) || is_tied_by_volume(*pod);
    const char* const advice = " (it needs its own node: see docs/failover.md)";
    return Finding{gravity(facts), meanwhile + trouble_of(*pod) + (needs_node ? advice : ""),
                   cure_of(*pod, facts)};
  }
  const std::string name = facts.releases.bidgate_name();
  return Finding{gravity(facts),
                 fmt::format("{}there is no pod {}-0", meanwhile, name),
                 {repair(facts), kubectl(facts.releases.bidgate, "describe statefulset " + name)}};
}

Outcome check_standby(const Facts& facts) {
  const std::optional<PodFacts>& pod = facts.copies->standby;
  if (pod && pod->ready) return fine(fmt::format("{} runs on {}", pod->name, pod->node));
  if (pod) return Finding{Verdict::Warn, trouble_of(*pod), cure_of(*pod, facts)};
  return Finding{
      Verdict::Warn,
      "no standby runs, so bidgate would not outlive its node. One needs Kubernetes 1.30",
      {repair(facts) + " --set standby.enabled=true"}};
}

Outcome check_turn(const Facts& facts) {
  if (!facts.config->failover) return std::nullopt;
  if (*facts.has_lease) return fine("the Lease is there for the copies to take turns by");
  return Finding{
      Verdict::Fail,
      fmt::format("the Lease {} is missing, so no copy may bid", facts.releases.bidgate_name()),
      {repair(facts)}};
}

Outcome check_volume(const Facts& facts) {
  const auto& [phase, storage_class, class_exists] = *facts.volume;
  const bool installed = *facts.stage == Stage::InCluster;
  if (installed && !facts.chart->mounts_claim)
    return fine("the journal has no volume, so a new pod has no history");
  if (phase == "Bound") return fine("the journal's claim is bound");
  if (installed && !phase)
    return Finding{Verdict::Warn, "the journal's claim is missing", {repair(facts)}};
  if (!installed && class_exists)
    return fine("the journal's claim would have the class " + storage_class);
  // Most classes make the volume only once the pod has found a node.
  const std::optional<PodFacts>& pod = facts.copies->main;
  if (class_exists && pod && pod->waiting == "Unschedulable" && !lacks_volume(*pod))
    throw InputError("the journal's claim waits for its pod to find a node");
  const std::string problem =
      storage_class.empty() ? "there is no default storage class for the journal's claim"
      : class_exists ? "the journal's claim has no volume yet from the class " + storage_class
                     : "the journal's claim has the missing class " + storage_class;
  return Finding{
      Verdict::Warn,
      problem + ", which keeps the pod Pending. This does without, and docs/install.md has more",
      {installed ? upgrade_with(facts, kNoVolume) : install_command(facts)}};
}

Outcome check_image(const Facts& facts) {
  const std::vector<const NodeFacts*> eligible = eligible_nodes(facts);
  std::vector<const NodeFacts*> lacking;
  Strings names;
  std::size_t having = 0;
  for (const NodeFacts* each : eligible) {
    const bool tells = each->images_listed > 0 && each->images_listed < kMostImagesListed;
    if (has_image(*each, facts.image)) {
      ++having;
    } else if (tells) {
      lacking.push_back(each);
      names.push_back(each->node.name);
    }
  }
  const bool by_hand = is_loaded_by_hand(facts.image);
  for (const std::optional<PodFacts>& pod : {facts.copies->main, facts.copies->standby}) {
    if (!pod || !lacks_image(*pod)) continue;
    Strings cure = by_hand ? load_image_on(lacking.empty() ? eligible : lacking, facts)
                           : Strings{"docker push " + text::shell_word(facts.image)};
    return Finding{gravity(facts), fmt::format("on {}, {}", pod->node, trouble_of(*pod)), cure};
  }
  if (!lacking.empty() && by_hand) {
    return Finding{
        lacking.size() == eligible.size() ? gravity(facts) : Verdict::Warn,
        fmt::format("{} is not on {}{}", facts.image, some_of(names),
                    facts.is_at(Stage::InCluster) ? "" : ". If you use another name, give --image"),
        load_image_on(lacking, facts)};
  }
  if (having > 0 && having == eligible.size())
    return fine(facts.image + " is on every eligible node");
  if (!by_hand && facts.copies->serving() != nullptr) return fine(facts.image + " could be pulled");
  throw InputError(by_hand ? "some nodes do not list all their images"
                           : "only a pod shows whether the nodes can pull " + facts.image);
}

Outcome check_provider_pod(const Facts& facts) {
  const Release& release = facts.releases.provider;
  const std::optional<PodFacts>& pod = *facts.provider_pod;
  if (pod && pod->ready) return fine(fmt::format("{} runs on {}", pod->name, pod->node));
  if (!pod) {
    if (facts.provider->pod_labels.empty()) throw InputError("the provider has no StatefulSet");
    return Finding{Verdict::Fail,
                   "the provider has no pod",
                   {kubectl(release, "describe statefulset -l app.kubernetes.io/instance=" +
                                         text::shell_word(release.name))}};
  }
  Finding finding{Verdict::Fail, trouble_of(*pod), {kubectl(release, "describe pod " + pod->name)}};
  if (lacks_cpu_or_memory(*pod) && facts.provider.known()) {
    // A StatefulSet does not replace a pod that was never ready.
    finding.cure = {
        fmt::format("{} {}", provider_upgrade(release, facts.provider->chart_version), kNoRequests),
        kubectl(release, "delete pod " + pod->name)};
  }
  return finding;
}

}  // namespace bidgate::setup
