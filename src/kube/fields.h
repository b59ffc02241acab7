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

// The part of a ResourceList's GPUs that is passed through to confidential pods.
std::int64_t passthrough_gpus_in(const text::Field& list);

// The entry of a status's `conditions` with this type. It is absent if there is none.
text::Field condition_in(const text::Field& status, std::string_view type);

}  // namespace bidgate::kube
