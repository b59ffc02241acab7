// The one place where a refusal's figures become words.

#include "bidgate/policy/refusal.h"

#include <fmt/core.h>

#include <iterator>
#include <utility>

namespace bidgate::policy {
namespace {

constexpr std::size_t kMostCardsNamed = 4;

// By Lack: for one node, and for several.
constexpr auto kLackWords = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"is closed to leases", "are closed to leases"},
    {"has another CPU architecture", "have another CPU architecture"},
    {"has no such GPU", "have no such GPU"},
    {"lacks the storage class", "lack the storage class"},
    {"has too few cards (time slices of one count once)",
     "have too few cards (time slices of one count once)"},
    {"may give a pod another of its GPU models", "may give a pod another of their GPU models"},
    {"has too few free RDMA units", "have too few free RDMA units"},
    {"is held for open bids", "are held for open bids"},
    {"lacks CPU", "lack CPU"},
    {"lacks memory", "lack memory"},
    {"lacks ephemeral storage", "lack ephemeral storage"},
    {"has too few free GPUs", "have too few free GPUs"},
    {"has no pod slot", "have no pod slot"},
});
static_assert(kLackWords.size() == Lacks{}.nodes.size());

struct Words {
  std::string operator()(std::int64_t number) const { return std::to_string(number); }
  std::string operator()(double number) const { return fmt::format("{:.3g}", number); }
  std::string operator()(const std::string& text) const { return text; }
  std::string operator()(const Card& card) const { return describe(card); }
  std::string operator()(Amount amount) const { return describe(amount.resource, amount.value); }
  std::string operator()(Bytes bytes) const { return format_bytes(bytes.value); }

  std::string operator()(Bare bare) const {
    const std::int64_t value = std::max<std::int64_t>(bare.value, 0);
    if (bare.resource == Resource::Pods) return std::to_string(value);
    return bare.resource == Resource::Cpu ? format_cpus(value) : format_bytes(value);
  }

  std::string operator()(Measured measured) const {
    const auto amount = static_cast<std::int64_t>(std::min<Int128>(measured.value, INT64_MAX));
    const std::optional<Resource> resource = resource_of(measured.measure);
    if (resource == Resource::Gpu) return format_cpus(amount) + (amount == 1000 ? " GPU" : " GPUs");
    return resource ? describe(*resource, amount) : format_bytes(amount) + " of persistent storage";
  }

  std::string operator()(Counted things) const { return counted(things.count, things.noun); }

  std::string operator()(const IdleGpus& gpus) const {
    const std::string noun = "idle " + gpus.model + (gpus.model.empty() ? "GPU" : " GPU");
    return (*this)(Counted{gpus.count, noun});
  }

  std::string operator()(const Lacks& lacks) const {
    std::string text;
    for (std::size_t lack = 0; lack < kLackWords.size(); ++lack) {
      const std::int64_t nodes = lacks.nodes.at(lack);
      if (nodes == 0) continue;
      const auto& [one, many] = kLackWords.at(lack);
      text += fmt::format("{} {} {}", text.empty() ? ":" : ",", nodes, nodes == 1 ? one : many);
      const std::optional<Resource> resource = resource_of(static_cast<Lack>(lack));
      if (!resource || resource == Resource::Pods) continue;
      text +=
          fmt::format(" (at most {} free)", describe(*resource, lacks.most_available[*resource]));
    }
    return text;
  }

  std::string operator()(const Replica& replica) const {
    const Resources& request = replica.request;
    std::string text;
    if (request.gpus > 0) {
      text = describe(Resource::Gpu, request.gpus);
      for (std::size_t at = 0; at < std::min(replica.cards.size(), kMostCardsNamed); ++at) {
        text += (at == 0 ? " (" : " or ") + describe(replica.cards[at]);
      }
      text += replica.cards.empty() ? ", " : "), ";
    }
    text += describe(Resource::Cpu, request.cpu_millis);
    if (!replica.architecture.empty()) text += " (" + replica.architecture + ")";
    text += " and " + describe(Resource::Memory, request.memory_bytes);

    const char* joint = ", with ";
    const auto add = [&](const std::string& part) { text += std::exchange(joint, " and ") + part; };
    if (replica.names_disk)
      add(describe(Resource::EphemeralStorage, request.ephemeral_storage_bytes));
    for (const std::string& name : replica.storage_classes) add("a " + name + " volume");
    if (replica.interconnect) add("a GPU interconnect");
    return text;
  }
};

}  // namespace

Refusal& Refusal::operator+=(Refusal more) {
  std::ranges::move(more.sentences, std::back_inserter(sentences));
  std::ranges::move(more.figures, std::back_inserter(figures));
  return *this;
}

Reason in_words(const Refusal& refusal) {
  Reason reason{refusal.code};
  auto figure = refusal.figures.begin();
  for (std::string_view rest : refusal.sentences) {
    for (std::size_t blank = 0; (blank = rest.find("{}")) != std::string_view::npos;) {
      reason.message.append(rest.substr(0, blank)).append(std::visit(Words{}, *figure++));
      rest.remove_prefix(blank + 2);
    }
    reason.message += rest;
  }
  return reason;
}

}  // namespace bidgate::policy
