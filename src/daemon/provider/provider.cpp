// All that bidgate has to do with the provider besides its hook: reading its status, and keeping
// its own inventory true.

#include "provider.h"

namespace bidgate::daemon {
namespace {

class Provider final : public Feature {
 public:
  explicit Provider(Context& context)
      : status_(context),
        refresher_(context),
        dropped_orders_(watch_dropped_orders(context, status_, refresher_)),
        comparison_(compare_room(context, status_, refresher_)) {}

 private:
  StatusSource status_;
  ProviderRefresher refresher_;
  std::unique_ptr<Feature> dropped_orders_;
  std::unique_ptr<Feature> comparison_;
};

}  // namespace

std::unique_ptr<Feature> start_provider(Context& context) {
  return std::make_unique<Provider>(context);
}

}  // namespace bidgate::daemon
