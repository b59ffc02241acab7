#pragma once

// What became of a deployment's orders.

#include <optional>
#include <string>
#include <vector>

#include "bidgate/api/orders.h"
#include "bidgate/journal/story_store.h"
#include "bidgate/policy/settings.h"

namespace bidgate::reports {

struct OrderQuestion {
  std::uint64_t dseq = 0;
  std::string owner;  // Empty for any.
  std::optional<std::uint32_t> gseq, oseq;

  bool matches(const OrderId& id) const {
    return (!gseq || *gseq == id.number.gseq) && (!oseq || *oseq == id.number.oseq);
  }
};

// `read_to` is the time of the last block that was read.
api::ChainOrder tell_story(const OrderStory& story, Time read_to, const policy::Settings& settings);

// With no order, its note says what has been read.
api::ChainOrders report_orders(const journal::StoryStore& store, const OrderQuestion& question,
                               const policy::Settings& settings);

// For stories that ChainView::look_up gave.
api::ChainOrders report_looked_up(const std::vector<OrderStory>& found,
                                  const OrderQuestion& question, const policy::Settings& settings);

}  // namespace bidgate::reports
