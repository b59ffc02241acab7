#pragma once

// Kubernetes' objects to facts.

#include <string_view>

#include "bidgate/setup/facts.h"
#include "bidgate/text/field.h"

namespace bidgate::setup {

StringMap labels_of(const text::Field& object);

// Of its images, it keeps those that have the same last name as `image`.
NodeFacts node_facts(const text::Field& node, std::string_view image);

PodFacts pod_facts(const text::Field& pod);

// From the provider's objects and its newest values, which may be null.
ProviderFacts provider_facts(const ProviderObjects& provider, const HelmRecord* record);

Registration registration_of(const text::Field& configuration);

// Of the default profile, in a KubeSchedulerConfiguration.
std::int64_t percentage_to_score(std::string_view yaml);

}  // namespace bidgate::setup
