#pragma once

// The parts that several kinds of object have.

#include <string>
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

inline constexpr std::string_view kPassthroughGpu = "nvidia.com/pgpu";  // For confidential pods.
inline constexpr std::string_view kAmdGpu = "amd.com/gpu";

// 0 if the ResourceList does not name it.
std::int64_t amount_in(const text::Field& list, std::string_view name);

// Whether Extended keeps a resource of this name.
bool is_extended(std::string_view name);
Extended extended_in(const text::Field& list);

// The one value that a list of selector expressions allows for this key, or else nothing.
std::string only_value_in(const text::Field& expressions, std::string_view key);

// The entry of a status's `conditions` with this type. It is absent if there is none.
text::Field condition_in(const text::Field& status, std::string_view type);

}  // namespace bidgate::kube
