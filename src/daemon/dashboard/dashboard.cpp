// Serves the files of dashboard/, which are built into the binary. They hold no data, so they need
// no token: the page asks for one.

#include <string>
#include <string_view>

#include "bidgate/daemon/context.h"

namespace bidgate::daemon {
namespace {

struct File {
  std::string_view name;
  std::string_view text;
};

constexpr File kFiles[] = {
#include "dashboard_files.inc"
};

// No inline script or style, nothing from elsewhere, and no string may become markup.
constexpr const char* kContentSecurityPolicy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'";

std::string_view content_type_of(std::string_view name) {
  if (name.ends_with(".html")) return "text/html; charset=utf-8";
  if (name.ends_with(".css")) return "text/css; charset=utf-8";
  if (name.ends_with(".svg")) return "image/svg+xml";
  return "text/javascript; charset=utf-8";
}

}  // namespace

std::unique_ptr<Feature> start_dashboard(Context& context) {
  for (const File& file : kFiles) {
    net::Response response = net::response_of(content_type_of(file.name), std::string(file.text));
    response.headers.add("Content-Security-Policy", kContentSecurityPolicy);
    context.routes().get(
        file.name == "index.html" ? "/" : "/dashboard/" + std::string(file.name),
        [response](net::Request&, const net::Responder& respond) { respond(response); });
  }
  return nullptr;
}

}  // namespace bidgate::daemon
