#pragma once

#include <optional>

#include "batch.h"

namespace bidgate::journal {

// Turns rows of `events` into records. Some lean on those before them, so it takes them in order,
// from the start of a segment.
class EventReader {
 public:
  // Nothing for a row that is no record on its own.
  std::optional<Record> read(std::string_view name, std::string_view body);

 private:
  std::shared_ptr<cluster::PodTable> take_pods();
  policy::Sources completed(policy::Sources sources);

  std::shared_ptr<cluster::PodTable> pods_ = std::make_shared<cluster::PodTable>();
  policy::Sources sources_;
};

// Throws Trouble if a hold's order could not have come from a daemon.
void require_valid(const cluster::SavedState& memory);

}  // namespace bidgate::journal
