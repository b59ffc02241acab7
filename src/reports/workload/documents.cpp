#include "documents.h"

#include <algorithm>
#include <array>

#include "bidgate/akash/sdl.h"
#include "bidgate/kube/objects.h"
#include "bidgate/text/sieve.h"
#include "bidgate/text/strings.h"

namespace bidgate::reports {
namespace {

using text::Detail;

// Room for `kubectl get` of some ten thousand pods.
constexpr text::ParseLimits kLimits{.max_bytes = std::size_t{128} << 20,
                                    .max_values = 4'000'000,
                                    .max_expanded_bytes = std::size_t{128} << 20};

constexpr std::array<std::string_view, 3> kSdlSections{"services", "profiles", "deployment"};
// The lists and maps that add_manifests() looks into, besides a pod's.
constexpr std::array<std::string_view, 5> kAroundPods{"items", "template", "jobTemplate",
                                                      "ownerReferences", "scaleTargetRef"};

Detail detail_of(std::string_view key, std::size_t depth) {
  if (depth == 1 && std::ranges::count(kSdlSections, key) > 0) return Detail::Whole;
  if (key == "annotations") return Detail::Outline;  // They can be large, and change no request.
  return kube::read_pod_looks_into(key) || std::ranges::count(kAroundPods, key) > 0
             ? Detail::Entries
             : Detail::Outline;
}

}  // namespace

Documents::Documents(std::string_view text) {
  std::size_t first_item = 0;
  const auto add_document = [&](const text::Value& root) {
    if (akash::looks_like_sdl(root)) {
      sdls.push_back(values.size());
    } else {
      manifests.push_back({first_item, values.size()});
    }
    values.add(root);
    first_item = values.size();
  };
  const text::Sieve sieve{.detail_of = detail_of,
                          .sought = "containers",
                          .on_item = [&](const text::Value& item) { values.add(item); },
                          .on_document = add_document};
  // yaml-cpp reads JSON too, but keeps every token of it meanwhile, which a dump has too many of.
  const bool json_dump = text.size() > text::ParseLimits{}.max_bytes &&
                         text::trim(text::without_byte_order_mark(text)).starts_with('{');
  (json_dump ? text::sift_json : text::sift_yaml)(text, kLimits, sieve);
}

}  // namespace bidgate::reports
