#pragma once

#include <string>
#include <string_view>

namespace bidgate::kube {

// Where the API server has an object, or without a name, all of a kind. `version` is as in
// apiVersion: "v1" or "apps/v1".
std::string path_of(std::string_view version, std::string_view plural,
                    std::string_view name_space = {}, std::string_view name = {});

}  // namespace bidgate::kube
