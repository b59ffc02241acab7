// One program for every target: fuzzer --target=NAME, then libFuzzer's own arguments.

#include <cstdint>
#include <map>
#include <span>
#include <stdexcept>
#include <string>

#include "targets.h"

namespace bidgate::fuzz {
namespace {

Target* chosen = nullptr;

Target* target_named(std::string_view name) {
  const std::map<std::string_view, Target*> targets{{"admission", admission},
                                                    {"block_results", block_results},
                                                    {"catalog", catalog},
                                                    {"chain_message", chain_message},
                                                    {"config", config},
                                                    {"fetched", fetched},
                                                    {"helm_values", helm_values},
                                                    {"hook", hook},
                                                    {"kubeconfig", kubeconfig},
                                                    {"manifests", manifests},
                                                    {"node_answer", node_answer},
                                                    {"order", order},
                                                    {"order_list", order_list},
                                                    {"provider_status", provider_status},
                                                    {"quantity", quantity},
                                                    {"saved_state", saved_state},
                                                    {"sdl", sdl},
                                                    {"turn", turn},
                                                    {"values_file", values_file},
                                                    {"watch", watch}};
  const auto found = targets.find(name);
  return found == targets.end() ? nullptr : found->second;
}

}  // namespace

void require(bool holds, std::string_view what) {
  if (!holds) throw std::logic_error("expected that " + std::string(what));
}

// libFuzzer ignores arguments that start with two dashes.
extern "C" int LLVMFuzzerInitialize(const int* argc, char*** argv) {
  constexpr std::string_view kFlag = "--target=";
  for (const std::string_view argument : std::span(*argv, *argc)) {
    if (argument.starts_with(kFlag)) chosen = target_named(argument.substr(kFlag.size()));
  }
  require(chosen != nullptr, "--target names a folder of tests/fuzz/inputs");
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  attempt([&] {
    chosen({reinterpret_cast<const char*>(data), size});
    return true;
  });
  return 0;
}

}  // namespace bidgate::fuzz
