#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "bidgate/net/server.h"

namespace bidgate::daemon {

// Handlers by exact path and method.
class Routes {
 public:
  void get(const std::string& path, net::Handler run) { by_path_[path]["GET"] = std::move(run); }
  void post(const std::string& path, net::Handler run) { by_path_[path]["POST"] = std::move(run); }

  // The 404 or 405 for a request that has no handler.
  std::optional<net::Response> refuse(const net::Request& request) const;
  void handle(net::Request& request, const net::Responder& respond) const;

 private:
  std::map<std::string, std::map<std::string, net::Handler>> by_path_;
};

}  // namespace bidgate::daemon
