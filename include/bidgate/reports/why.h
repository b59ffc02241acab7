#pragma once

// What became of a deployment's orders.

#include <optional>
#include <string>
#include <vector>

#include "bidgate/api/orders.h"
#include "bidgate/journal/story_store.h"
#include "bidgate/policy/settings.h"
#include "bidgate/text/field.h"

namespace bidgate::reports {

struct OrderQuestion {
  std::uint64_t dseq = 0;
  std::string owner;  // Empty for any.
  std::optional<std::uint32_t> gseq, oseq;

  bool matches(const OrderId& id) const {
    return (!gseq || *gseq == id.number.gseq) && (!oseq || *oseq == id.number.oseq);
  }
};

// From a map of dseq, and perhaps owner, gseq and oseq. Throws InputError.
OrderQuestion question_in(const text::Value& parameters);
// From DSEQ, OWNER/DSEQ or a longer id, and --owner, which may be empty. Throws InputError.
OrderQuestion question_named(std::string_view name, std::string_view owner);

// `read_to` is the time of the last block that was read.
api::ChainOrder tell_story(const OrderStory& story, Time read_to, Time now,
                           const policy::Settings& settings);

// With no order, its note says what has been read, or its lag that nothing has.
api::ChainOrders report_orders(const journal::StoryStore& store, const OrderQuestion& question,
                               Time now, const policy::Settings& settings);

// For stories that ChainView::look_up gave.
api::ChainOrders report_looked_up(const std::vector<OrderStory>& found,
                                  const OrderQuestion& question, const policy::Settings& settings);

}  // namespace bidgate::reports
