#include "bidgate/reports/workload.h"

#include <fmt/core.h>

#include <algorithm>

#include "bidgate/akash/sdl.h"
#include "bidgate/text/strings.h"
#include "manifests.h"

namespace bidgate::reports {
namespace {

// Room for `kubectl get` of some ten thousand pods.
constexpr text::ParseLimits kLimits{.max_bytes = std::size_t{128} << 20,
                                    .max_values = 4'000'000,
                                    .max_expanded_bytes = std::size_t{128} << 20};

// yaml-cpp reads JSON too, but keeps every token of it meanwhile, which a dump has too many of.
std::vector<text::Value> parse_documents(std::string_view text) {
  if (text.size() <= text::ParseLimits{}.max_bytes ||
      !text::trim(text::without_byte_order_mark(text)).starts_with('{')) {
    return text::parse_yaml_documents(text, kLimits);
  }
  std::vector<text::Value> documents;
  documents.push_back(text::parse_json(text, kLimits));
  return documents;
}

void add_sdl(const std::string& file, const text::Value& document, const Overcommit& overcommit,
             planner::Needs& needs) {
  for (const akash::SdlGroup& group : akash::read_sdl(document).groups) {
    Order order = order_for_hook(group.draft, overcommit);
    for (std::size_t at = 0; at < order.services.size(); ++at) {
      for (Card& card : order.services[at].cards) card.model = text::lower(card.model);
      needs.workloads.push_back(
          {fmt::format("{}: service {}", file, group.draft.entries[at].services.front()),
           order.services[at]});
    }
  }
}

}  // namespace

void read_needs(const std::string& file, std::string_view yaml, const Overcommit& overcommit,
                planner::Needs& needs) {
  const std::vector<text::Value> documents = parse_documents(yaml);
  if (documents.empty()) throw InputError("is empty");
  std::vector<text::Field> manifests;
  for (const text::Value& document : documents) {
    if (akash::looks_like_sdl(document)) {
      add_sdl(file, document, overcommit, needs);
    } else {
      manifests.emplace_back(document);
    }
  }
  add_manifests(file, manifests, needs);
}

}  // namespace bidgate::reports
