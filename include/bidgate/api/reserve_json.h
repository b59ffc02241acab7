#pragma once

#include "bidgate/policy/cluster_view.h"
#include "bidgate/text/json_writer.h"

namespace bidgate::api {

void write_amounts(text::JsonWriter& json, std::string_view name, const Resources& amounts);

// The inventory's `reserves` and `contracts`: what idle GPUs keep now, and why.
void write_reserves(text::JsonWriter& json, const policy::ClusterView& view,
                    const policy::Settings& settings);

}  // namespace bidgate::api
