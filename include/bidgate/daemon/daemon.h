#pragma once

#include <string>

namespace bidgate::daemon {

// Which of several copies this is. It matters only with failover.lease.
struct Copy {
  std::string pod;
  std::string node;
  std::string id;        // Differs from that of any other copy that may be running.
  bool standby = false;  // It bids only while the main copy cannot.
};

// Serves until SIGTERM or SIGINT. Throws InputError if it cannot start.
void serve(const std::string& config_path, const Copy& copy);

}  // namespace bidgate::daemon
