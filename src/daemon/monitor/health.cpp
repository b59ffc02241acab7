#include "bidgate/daemon/health.h"

namespace bidgate::daemon {

void Health::add(std::string name, std::function<Finding()> check) {
  checks_.emplace_back(std::move(name), std::move(check));
}

std::vector<NamedFinding> Health::run() const {
  std::vector<NamedFinding> findings;
  for (const auto& [name, check] : checks_) {
    Finding finding = check();
    if (finding.level != Finding::Level::Off) findings.push_back({name, std::move(finding)});
  }
  return findings;
}

}  // namespace bidgate::daemon
