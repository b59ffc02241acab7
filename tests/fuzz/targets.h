#pragma once

// A target may throw InputError. Any other exception, a sanitizer's report or a failed require()
// is a fault.

#include <optional>
#include <string_view>

#include "bidgate/model/input_error.h"

namespace bidgate::fuzz {

using Target = void(std::string_view input);

Target order, sdl, provider_status;
Target block_results, node_answer, chain_message;
Target quantity, config, helm_values, fetched;
Target kubeconfig, watch, admission;
Target catalog, manifests, order_list;
Target turn, saved_state;
Target values_file, hook;

void require(bool holds, std::string_view what);

// For a step that must succeed, such as reading back what was just written.
template <typename Step>
auto must(Step step) {
  try {
    return step();
  } catch (const InputError& error) {
    throw std::logic_error(error.what());
  }
}

// Nothing if the step refuses its input.
template <typename Step>
auto attempt(Step step) -> std::optional<decltype(step())> {
  try {
    return step();
  } catch (const InputError&) {
    return std::nullopt;
  }
}

}  // namespace bidgate::fuzz
