#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

namespace bidgate::daemon {

// What one check found. /health is open to all, so a message names no tenant, node or secret.
struct Finding {
  enum class Level : std::uint8_t {
    Ok,
    Warn,  // Needs a look, but bids go on.
    Fail,  // No order can get a bid, so /health answers 503.
    Off,   // The check does not apply to this config, and is left out.
  };

  Level level = Level::Ok;
  std::string message;

  static Finding ok(std::string text) { return {Level::Ok, std::move(text)}; }
  static Finding warn(std::string text) { return {Level::Warn, std::move(text)}; }
  static Finding fail(std::string text) { return {Level::Fail, std::move(text)}; }
  static Finding off() { return {Level::Off, {}}; }
};

struct NamedFinding {
  std::string name;
  Finding finding;
};

// Checks run on the state thread, about once a second, so they must be quick. A change of level
// is logged.
class Health {
 public:
  void add(std::string name, std::function<Finding()> check) {
    checks_.emplace_back(std::move(name), std::move(check));
  }

  // In the order added, without those that are off.
  std::vector<NamedFinding> run() const {
    std::vector<NamedFinding> findings;
    for (const auto& [name, check] : checks_) {
      Finding finding = check();
      if (finding.level != Finding::Level::Off) findings.push_back({name, std::move(finding)});
    }
    return findings;
  }

 private:
  std::vector<std::pair<std::string, std::function<Finding()>>> checks_;
};

}  // namespace bidgate::daemon
