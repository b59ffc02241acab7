#pragma once

#include <string_view>

#include "bidgate/model/order.h"

namespace bidgate::daemon {

// As akash::parse_order, errors included, and quicker for JSON as plain as the provider's.
Order parse_order_quickly(std::string_view json);

}  // namespace bidgate::daemon
