#include "bidgate/daemon/routes.h"

namespace bidgate::daemon {

std::optional<net::Response> Routes::refuse(const net::Request& request) const {
  const auto route = by_path_.find(request.path);
  if (route == by_path_.end()) return net::problem(404, "there is no such path");
  if (route->second.contains(request.method)) return std::nullopt;

  std::string allowed;
  for (const auto& [method, handler] : route->second) {
    allowed += (allowed.empty() ? "" : ", ") + method;
  }
  net::Response refusal = net::problem(405, request.path + " takes " + allowed);
  refusal.headers.add("Allow", allowed);
  return refusal;
}

void Routes::handle(net::Request& request, const net::Responder& respond) const {
  if (auto refusal = refuse(request)) return respond(std::move(*refusal));
  by_path_.at(request.path).at(request.method)(request, respond);
}

}  // namespace bidgate::daemon
