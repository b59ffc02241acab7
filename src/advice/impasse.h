#pragma once

// Why no suggestion gets a draft a bid.

#include <string>
#include <vector>

#include "dial.h"
#include "judge.h"

namespace bidgate::advice {

struct Impasse {
  std::string why;
  // If only their persistent volumes are in the way.
  std::vector<Profile> could_do_without_volumes;
};

Impasse impasse_of(const Draft& draft, Judge& judge);

// Whether the profile's ephemeral volume grows by what it loses.
enum class MakeUp : bool { No, Yes };
Draft without_persistent_volumes(Draft draft, const Profile& profile, MakeUp make_up);

}  // namespace bidgate::advice
