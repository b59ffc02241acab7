#include "bidgate/kube/paths.h"

#include <fmt/core.h>

#include "bidgate/net/url.h"

namespace bidgate::kube {

std::string path_of(std::string_view version, std::string_view plural, std::string_view name_space,
                    std::string_view name) {
  std::string path = fmt::format("/{}/{}", version == "v1" ? "api" : "apis", version);
  if (!name_space.empty()) path += "/namespaces/" + net::percent_encode(name_space);
  path += fmt::format("/{}", plural);
  return name.empty() ? path : path + '/' + net::percent_encode(name);
}

}  // namespace bidgate::kube
