#pragma once

// The parts that several kinds of object have.

#include <string_view>

#include "bidgate/akash/labels.h"
#include "bidgate/model/resources.h"
#include "bidgate/text/field.h"

namespace bidgate::kube {

// They point into the object.
akash::Labels labels_in(const text::Field& map);

std::int64_t bytes_in(const text::Field& quantity);

// A ResourceList. A resource that it does not name is taken from `defaults`, if that is given.
Resources resources_in(const text::Field& list, const text::Field* defaults = nullptr);

// Amounts of at most kMaxAmount, added up to at most that.
Resources capped_sum(const Resources& a, const Resources& b);

// The entry of a status's `conditions` with this type. It is absent if there is none.
text::Field condition_in(const text::Field& status, std::string_view type);

}  // namespace bidgate::kube
