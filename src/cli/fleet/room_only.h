#pragma once

#include <string_view>
#include <vector>

#include "bidgate/advice/capacity.h"
#include "bidgate/advice/suggest.h"
#include "bidgate/model/draft.h"

namespace bidgate::cli {

// A provider without bidgate, as far as its /status shows it. That is room and nothing else: no
// GPU models, pod slots, overcommit, rules or prices.
class RoomOnly {
 public:
  static constexpr std::string_view kCaveat =
      "room only: the provider runs no bidgate, and its /status tells neither GPU models nor "
      "prices, nor the nodes' architecture or interconnect";

  // Throws InputError if it is no provider's status.
  explicit RoomOnly(std::string_view status);

  // None if it fits.
  std::vector<policy::Reason> reasons(const Draft& draft) const;
  advice::Suggestions changes_that_fit(const Draft& draft) const;
  advice::Capacity capacity() const;

 private:
  policy::ClusterView view_;
  policy::Settings settings_;
};

}  // namespace bidgate::cli
