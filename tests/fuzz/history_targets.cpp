#include "bidgate/history/catalog.h"
#include "bidgate/history/workload.h"
#include "targets.h"

namespace bidgate::fuzz {

void catalog(std::string_view input) {
  for (const history::NodeType& type : history::parse_catalog(input)) {
    require(Resources{}.fits_in(type.allocatable), "no overhead leaves less than nothing");
  }
}

void manifests(std::string_view input) {
  history::Needs needs;
  history::read_needs("file", input, {}, needs);
  require(Resources{}.fits_in(needs.on_every_node), "a sum of requests never wraps");
}

}  // namespace bidgate::fuzz
