#pragma once

// The API server's AdmissionReview of a new pod, and the answer that steers it.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "bidgate/model/objects.h"

namespace bidgate::kube {

// The API server takes requests of up to 3 MiB, and adds its defaults and its envelope.
inline constexpr std::size_t kMaxReviewBytes = std::size_t{4} << 20;

struct Review {
  // The deepest part of spec.affinity.nodeAffinity.preferred... that the pod already has.
  enum class Has : std::uint8_t { Nothing, Affinity, NodeAffinity, Preferences };

  std::string uid;
  std::string problem;  // Why it could not be read. It may quote the review.
  // Only a new lease pod that neither has nor prefers a node yet.
  std::optional<Pod> pod;
  bool dry_run = false;
  Has has = Has::Nothing;
  bool has_spread_constraints = false;
};

// Never throws for bad input: a review that cannot be read has a problem and no pod.
Review read_review(std::string_view json);

// Refuses, in the way that makes a controller ask again a second later.
std::string ask_to_retry(const Review& review);

// Allows. With a node, it adds a preference for that node, and removes nothing.
std::string answer_review(const Review& review, const std::optional<std::string>& node);

}  // namespace bidgate::kube
