#include "listen_address.h"

#include <arpa/inet.h>
#include <fmt/core.h>

#include <array>
#include <charconv>

#include "bidgate/model/input_error.h"
#include "bidgate/text/strings.h"

namespace bidgate::config {
namespace {

// In its shortest spelling, so that equal addresses are equal text.
std::optional<std::string> ip_address(int family, const std::string& text) {
  in6_addr address{};
  std::array<char, INET6_ADDRSTRLEN> shortest{};
  if (inet_pton(family, text.c_str(), &address) != 1) return std::nullopt;
  return inet_ntop(family, &address, shortest.data(), shortest.size());
}

std::optional<std::string> parse_host(std::string_view host) {
  if (host.empty()) return "0.0.0.0";
  if (text::lower(host) == "localhost") return "127.0.0.1";
  if (host.starts_with('[') && host.ends_with(']')) {
    return ip_address(AF_INET6, std::string(host.substr(1, host.size() - 2)));
  }
  return ip_address(AF_INET, std::string(host));
}

}  // namespace

bool ListenAddress::loopback() const {
  return host.starts_with("127.") || host == "::1";
}

std::string ListenAddress::str() const {
  if (host.find(':') == std::string::npos) return fmt::format("{}:{}", host, port);
  return fmt::format("[{}]:{}", host, port);
}

ListenAddress parse_listen_address(std::string_view text) {
  text = text::trim(text);
  const std::size_t colon = text.rfind(':');
  const auto host = colon == text.npos ? std::nullopt : parse_host(text.substr(0, colon));
  if (!host) {
    throw InputError(fmt::format(
        "{} is not an IP address and a port: write 127.0.0.1:8480 for this machine alone, or "
        "0.0.0.0:8480 for every address",
        text::in_quotes(text)));
  }
  const std::string_view digits = text.substr(colon + 1);
  std::uint16_t port = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), port);
  if (error != std::errc() || end != digits.data() + digits.size()) {
    throw InputError(fmt::format("{} is not a port between 0 and 65535", text::in_quotes(digits)));
  }
  return {*host, port};
}

}  // namespace bidgate::config
