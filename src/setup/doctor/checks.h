#pragma once

// Each check is a pure function, with a row in the table of diagnose.cpp. It returns nothing if it
// does not apply, and an InputError from it says why it could not be made.

#include <optional>
#include <string>
#include <string_view>

#include "bidgate/setup/doctor.h"

namespace bidgate::setup {

using Outcome = std::optional<Finding>;

Outcome check_installed(const Facts& facts);
Outcome check_room(const Facts& facts);
Outcome check_pod(const Facts& facts);
Outcome check_standby(const Facts& facts);
Outcome check_turn(const Facts& facts);
Outcome check_volume(const Facts& facts);
Outcome check_image(const Facts& facts);
Outcome check_provider_pod(const Facts& facts);

Outcome check_admin_rights(const Facts& facts);
Outcome check_daemon_rights(const Facts& facts);
Outcome check_network_policy(const Facts& facts);
Outcome check_webhook(const Facts& facts);
Outcome check_scheduler(const Facts& facts);

Outcome check_config(const Facts& facts);
Outcome check_mode(const Facts& facts);
Outcome check_hook(const Facts& facts);
Outcome check_next_upgrade(const Facts& facts);
Outcome check_health(const Facts& facts);

Outcome check_gpu_labels(const Facts& facts);
Outcome check_gpu_prices(const Facts& facts);
Outcome check_gpu_attributes(const Facts& facts);

// The parts of findings that several checks share.

inline Finding fine(std::string message) {
  return {Verdict::Ok, std::move(message)};
}

// "a, b, c and 7 more".
std::string some_of(const Strings& names);

// These are commands. The last undoes edits of the chart's objects.
std::string kubectl(const Release& release, std::string_view rest);
std::string upgrade_with(const Facts& facts, std::string_view flags);
std::string repair(const Facts& facts);

}  // namespace bidgate::setup
