#include "bidgate/reports/workload.h"

#include <fmt/core.h>

#include "bidgate/akash/sdl.h"
#include "bidgate/text/strings.h"
#include "documents.h"
#include "manifests.h"

namespace bidgate::reports {
namespace {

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
  const Documents documents(yaml);
  if (documents.values.size() == 0) throw InputError("is empty");
  for (const std::size_t sdl : documents.sdls) {
    add_sdl(file, documents.values.unpack(sdl), overcommit, needs);
  }
  add_manifests(file, documents, needs);
}

}  // namespace bidgate::reports
