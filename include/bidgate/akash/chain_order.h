#pragma once

// An order as the chain has it, and what the provider does with one before it runs the hook.

#include <string>
#include <vector>

#include "bidgate/model/chain.h"

namespace bidgate::akash {

struct Attribute {
  std::string key;
  std::string value;

  auto operator<=>(const Attribute&) const = default;
};

struct Group {
  // What the provider matches against its capabilities.
  struct Wants {
    std::vector<std::vector<Attribute>> volumes;
    std::vector<Attribute> gpu;
  };

  // With no owner, and not divided by any overcommit. It has no services if it is not valid().
  Order order;
  std::vector<Wants> wants;  // For each service.
  std::vector<Attribute> required;
  std::vector<std::string> all_of;  // Auditors.
  std::vector<std::string> any_of;
  std::string fault;  // Why no provider would take it, or why it is past bidgate's limits.

  bool valid() const { return fault.empty(); }
};

struct Audit {
  std::string auditor;
  std::vector<Attribute> attributes;

  bool operator==(const Audit&) const = default;
};

// What the chain says of a provider.
struct ProviderListing {
  std::vector<Attribute> attributes;
  std::vector<Audit> audits;
};

// Every check before the hook that the order fails, but for room, in the provider's order. There
// are a few at most, and their text is bounded and valid UTF-8.
std::vector<Cause> refusals_before_hook(const Group& group, const ProviderListing& provider);

// The order as the hook is given it, but with every card that the tenant accepts.
Order as_the_hook_gets(const Group& group, const Overcommit& overcommit);

// Whether a hook call with `asked` can be about that order. Owners are not compared.
bool is_call_for(const Order& asked, const Order& on_chain);

}  // namespace bidgate::akash
