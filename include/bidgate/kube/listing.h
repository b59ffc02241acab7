#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "bidgate/cluster/events.h"
#include "bidgate/text/value.h"

namespace bidgate::kube {

inline constexpr std::size_t kMaxListedObjects = 2'000'000;

// A list of one kind, while its items arrive. An item that comes twice counts once.
class Listing {
 public:
  explicit Listing(cluster::Kind kind) : kind_(kind) {}

  // Returns read_seen()'s warning, and throws as that does.
  std::string add(const text::Value& object);

  // The event that replaces all that was known of the kind.
  cluster::Event finish() &&;

 private:
  cluster::Kind kind_;
  std::size_t added_ = 0;
  std::map<std::string, Node> nodes_;
  std::shared_ptr<cluster::LeaseTable> leases_ = std::make_shared<cluster::LeaseTable>();
  std::shared_ptr<cluster::PodTable> pods_ = std::make_shared<cluster::PodTable>();
};

}  // namespace bidgate::kube
