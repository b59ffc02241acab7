// All that bidgate has to do with the provider besides its hook: reading its status, and keeping
// its own inventory true.

#include "dropped_order_watch.h"
#include "provider_refresher.h"
#include "room_comparison.h"
#include "status_source.h"

namespace bidgate::daemon {
namespace {

class Provider final : public Feature {
 public:
  explicit Provider(Context& context)
      : status_(context),
        refresher_(context),
        dropped_orders_(context, status_, refresher_),
        comparison_(context, status_, refresher_) {}

 private:
  StatusSource status_;
  ProviderRefresher refresher_;
  DroppedOrderWatch dropped_orders_;
  RoomComparison comparison_;
};

}  // namespace

std::unique_ptr<Feature> start_provider(Context& context) {
  return std::make_unique<Provider>(context);
}

}  // namespace bidgate::daemon
