#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ask.h"
#include "bidgate/akash/sdl.h"
#include "bidgate/api/survey.h"
#include "room_only.h"

namespace bidgate::cli {

// What one provider says of one placement.
struct GroupAnswer {
  api::SurveyAnswer said;
  std::vector<Draft> suggested;
};

struct ProviderAnswer {
  Provider provider;
  std::string error;
  std::optional<RoomOnly> room_only;
  std::vector<GroupAnswer> groups;  // One for each placement, unless there is an error.
};

enum class Suggest : std::uint8_t { Yes, No };

// For the owner of the groups' orders, if they have one.
std::vector<ProviderAnswer> check_everywhere(const std::vector<akash::SdlGroup>& groups,
                                             const std::vector<Provider>& providers,
                                             Duration timeout, Suggest suggest);

struct Ranking {
  std::vector<std::vector<api::RankedChange>> by_group;  // Those that bring most bids first.
  std::size_t silent = 0;  // Providers that answered once, and not about the changes.
};

// A change that one provider suggests may suit others, or put them off, so those that answered
// are asked about each.
Ranking rank_changes(const std::vector<akash::SdlGroup>& groups,
                     const std::vector<ProviderAnswer>& answers, Duration timeout);

}  // namespace bidgate::cli
