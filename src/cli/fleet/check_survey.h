#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bidgate/advice/changes.h"
#include "bidgate/akash/sdl.h"
#include "provider_list.h"
#include "room_only.h"

namespace bidgate::cli {

struct Quote {
  Decimal per_block;
  Decimal usd_per_month;
};

// What one provider says of one placement.
struct GroupAnswer {
  struct Reason {
    std::string code;
    std::string message;
  };

  bool yes = false;  // It would bid or, for room only, it has the room.
  std::optional<Quote> price;
  std::optional<Quote> dearest;
  std::vector<Reason> reasons;
  std::vector<std::string> notes;
  std::vector<Draft> suggestions;
};

struct ProviderAnswer {
  Provider provider;
  std::string error;
  std::optional<RoomOnly> room_only;
  std::vector<GroupAnswer> groups;  // One for each placement, unless there is an error.
};

enum class Suggest : std::uint8_t { Yes, No };

std::vector<ProviderAnswer> check_everywhere(const std::vector<akash::SdlGroup>& groups,
                                             const std::vector<Provider>& providers,
                                             Duration timeout, Suggest suggest);

struct RankedChange {
  advice::Changes changes;
  std::vector<std::size_t> gained;  // Indexes of the providers that would start to bid.
  std::vector<std::size_t> lost;
  std::ptrdiff_t more_bids = 0;
};

struct Ranking {
  std::vector<std::vector<RankedChange>> by_group;  // Those that bring more bids, the most first.
  std::size_t silent = 0;  // Providers that answered once, and not about the changes.
};

// A change that one provider suggests may suit others, or put them off, so those that answered
// are asked about each.
Ranking rank_changes(const std::vector<akash::SdlGroup>& groups,
                     const std::vector<ProviderAnswer>& answers, Duration timeout);

}  // namespace bidgate::cli
