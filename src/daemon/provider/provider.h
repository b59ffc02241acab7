#pragma once

// What reads the provider's status to tell when its inventory needs a refresh.

#include "provider_refresher.h"
#include "status_source.h"

namespace bidgate::daemon {

std::unique_ptr<Feature> watch_dropped_orders(Context& context, StatusSource& status,
                                              ProviderRefresher& refresher);
std::unique_ptr<Feature> compare_room(Context& context, const StatusSource& status,
                                      ProviderRefresher& refresher);

}  // namespace bidgate::daemon
