#include "bidgate/advice/check.h"

#include <fmt/core.h>

#include "bidgate/policy/placement.h"
#include "judge.h"
#include "stock.h"

namespace bidgate::advice {
namespace {

using Notes = std::vector<std::string>;

void note_idle_gpus(const Draft& draft, const policy::ClusterView& view, Notes& notes) {
  const auto largest = std::ranges::max_element(draft.order.services, {}, &Service::gpus);
  if (largest->gpus == 0) return;
  const Stock stock = stock_of(view, *largest);
  if (stock.most_on_a_node >= largest->gpus || stock.idle <= stock.most_on_a_node) return;

  std::string causes;
  if (stock.available > stock.most_on_a_node) {
    causes = stock.time_sliced ? "its GPUs must be separate cards on one node, not time slices"
                               : "its GPUs must be on one node";
  }
  if (const std::int64_t away = stock.idle - stock.available; away > 0) {
    causes += fmt::format("{}{} {} held for a bid or out of service", causes.empty() ? "" : " and ",
                          away, away == 1 ? "is" : "are");
  }
  const std::string card = largest->cards.size() == 1 ? describe(largest->cards[0]) : "suitable";
  notes.push_back(fmt::format("{} {} {} idle, but one replica can get at most {}, since {}",
                              stock.idle, card, stock.idle == 1 ? "GPU is" : "GPUs are",
                              stock.most_on_a_node, causes));
}

void note_storage(const Verdict& verdict, const policy::ClusterView& view, Notes& notes) {
  if (total_persistent_bytes(verdict.order) == 0) return;
  const auto has_storage = [&](const policy::NodeView& node) {
    return node.eligible() && policy::has_persistent_class(view.hardware[node.hardware]);
  };
  if (!view.sources.storage_bytes.configured && std::ranges::any_of(view.nodes, has_storage)) {
    notes.emplace_back("not checked: how much persistent storage is free");
  }
}

// Akash's Console takes such a service for amd64, and the provider does not.
void note_architecture(const Draft& draft, const policy::ClusterView& view, Notes& notes) {
  const std::vector<Service>& services = draft.order.services;
  const auto open = std::ranges::find(services, "", &Service::architecture);
  const auto other = std::ranges::find_if(view.nodes, [&](const policy::NodeView& node) {
    if (!node.eligible()) return false;
    const std::string& architecture = view.hardware[node.hardware].architecture;
    return !architecture.empty() && architecture != "amd64";
  });
  if (open == services.end() || other == view.nodes.end()) return;
  notes.push_back(fmt::format(
      "`{}` names no CPU architecture, so it is assumed to run on any, as the provider assumes. "
      "There are {} nodes here: if its image is for amd64 only, set `arch: amd64` in the CPU's "
      "attributes",
      service_name(draft, static_cast<std::size_t>(open - services.begin())),
      view.hardware[other->hardware].architecture));
}

void note_overcommit(const Overcommit& overcommit, Notes& notes) {
  std::string divided;
  for (const auto& [what, factor] : {std::pair{"CPU", overcommit.cpu},
                                     {"memory", overcommit.memory},
                                     {"storage", overcommit.storage}}) {
    if (factor > 1) divided += fmt::format("{}{} by {}", divided.empty() ? "" : ", ", what, factor);
  }
  if (divided.empty()) return;
  notes.push_back("this provider overcommits, so the reasons divide " + divided +
                  ". Suggestions are in the SDL's own amounts");
}

void note_unchecked(const Order& order, const Inquiry& inquiry, Notes& notes) {
  const policy::Sources& sources = inquiry.view.sources;
  if (total_ips(order) > 0 && !sources.ips.configured) {
    notes.emplace_back("not checked: how many IPs are free");
  }
  if (order.owner.empty() &&
      (!inquiry.settings.owners.allow.empty() || sources.allow_list.configured)) {
    notes.emplace_back("not checked: this provider bids only for the owners on its allow list");
  }
}

}  // namespace

Verdict check(const Draft& draft, const Inquiry& inquiry) {
  Verdict verdict = Judge(inquiry).verdict(draft);
  const policy::Decision& decision = verdict.decision;
  if (decision.has(policy::ReasonCode::NoCapacity))
    note_idle_gpus(draft, inquiry.view, verdict.notes);
  if (decision.bid && verdict.dearest && verdict.dearest->per_block > verdict.order.max_price) {
    verdict.notes.push_back(fmt::format(
        "the provider picks the GPU model, and its dearest, at {}, would be above the maximum of "
        "{}: name a model, or raise the amount, to be sure of a bid",
        verdict.dearest->per_block.str(), verdict.order.max_price.str()));
  }
  if (!decision.reasons.empty() && draft.from_sdl()) {
    note_overcommit(inquiry.settings.overcommit, verdict.notes);
  }
  note_architecture(draft, inquiry.view, verdict.notes);
  note_storage(verdict, inquiry.view, verdict.notes);
  note_unchecked(verdict.order, inquiry, verdict.notes);
  return verdict;
}

}  // namespace bidgate::advice
