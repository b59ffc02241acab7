// All that bidgate has to do with the provider besides its hook: reading its status, and keeping
// its own inventory true.

#include "leak_watch.h"
#include "refresher.h"
#include "room_comparison.h"
#include "status_client.h"

namespace bidgate::daemon {
namespace {

class Provider final : public Feature {
 public:
  explicit Provider(Context& context)
      : status_(context),
        refresher_(context),
        leaks_(context, status_, refresher_),
        comparison_(context, status_, refresher_) {}

 private:
  StatusClient status_;
  Refresher refresher_;
  LeakWatch leaks_;
  RoomComparison comparison_;
};

}  // namespace

std::unique_ptr<Feature> start_provider(Context& context) {
  return std::make_unique<Provider>(context);
}

}  // namespace bidgate::daemon
