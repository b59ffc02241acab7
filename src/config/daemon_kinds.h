#pragma once

// The kinds of value that wire the daemon up: addresses, files and secrets.

#include <unistd.h>

#include <cctype>
#include <cstring>

#include "bidgate/config/url.h"
#include "bidgate/text/file.h"
#include "bidgate/text/strings.h"
#include "kinds.h"
#include "listen_address.h"

namespace bidgate::config {

inline constexpr std::array<std::string_view, 4> kLogLevels{"debug", "info", "warn", "error"};
inline constexpr auto kListenAddress = parsed(parse_listen_address, &ListenAddress::str);

struct FilePath {
  void read(const Field& field, std::string& path, const Origin& origin) const {
    path = read_text(field);
    if (!path.empty()) path = text::resolve_path(origin.folder, path);
  }
  void write(Outline& out, const std::string& path) const { out.set_if_any(path); }
};

struct Url {
  bool takes_login = true;

  void read(const Field& field, std::string& url, const Origin&) const {
    if (!read_text(field).empty()) url = field.parse(parse_url);
    if (takes_login || split_login(url).login.empty()) return;
    field.fail("is sent no credentials: remove them");
  }
  void write(Outline& out, const std::string& url) const { out.set_if_any(redacted_url(url)); }
};

// As a browser sends it: in lower case, and with no path.
inline std::string parse_web_origin(std::string_view text) {
  if (text == "*") return "*";
  std::string origin = text::lower(parse_url(text));
  if (origin.ends_with('/')) origin.pop_back();
  if (origin.find_first_of("/?#@*", origin.find("//") + 2) != std::string::npos) {
    throw InputError(R"(must be "*", or a scheme and a host, as in https://console.akash.network)");
  }
  return origin;
}

inline std::string read_json_pointer(const Field& field) {
  std::string pointer = read_text(field);
  if (field && (pointer.empty() || pointer.starts_with('/'))) return pointer;
  field.fail("must be a JSON pointer to the price, such as /akash-network/usd");
}

struct InNamespace {
  std::string_view example;

  void read(const Field& field, std::optional<ObjectName>& object, const Origin&) const {
    const auto is_name = [](std::string_view name) {
      return !name.empty() && name.size() <= 253 && !name.starts_with('.') &&
             name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-.") == name.npos;
    };
    const std::string both = read_text(field);
    if (both.empty()) return;
    const std::vector<std::string_view> parts = text::split(both, '/');
    if (parts.size() != 2 || !is_name(parts[0]) || !is_name(parts[1])) {
      field.fail(
          fmt::format("{} is not a namespace and {}", text::in_quotes(field.string()), example));
    }
    object = {std::string(parts[0]), std::string(parts[1])};
  }
  void write(Outline& out, const ObjectName& object) const {
    out.set(object.name_space + "/" + object.name);
  }
};

// The trimmed text of the file that an earlier row names. It is never written.
struct Secret {
  const std::string& file;
  bool in_url = false;  // If not, it goes in a header.

  void read(const Field& field, std::string& secret, const Origin& origin) const {
    if (!origin.read_secrets || file.empty()) return;
    // A long word that names no file is likely the secret itself, which no message may repeat.
    const std::string& name = field.string();
    const bool unlike_a_path =
        name.find_first_of("./") == name.npos || name.find_first_of("+=") != name.npos;
    if (name.size() >= 16 && unlike_a_path && access(file.c_str(), F_OK) != 0) {
      field.fail("cannot read this file. Write its name here, and not what it holds");
    }
    const std::string complaint =
        fmt::format("{} must hold one line of {}", file,
                    in_url ? "letters, digits and -._~+=/, since it is part of a URL"
                           : "ASCII characters, without spaces");
    secret =
        field.parse([&](auto&) { return text::token_in(text::read_file(file, 4096), complaint); });
    if (secret.empty()) {
      field.fail(fmt::format("{0} is empty: fill it with `openssl rand -hex 32 > {0}`", file));
    }
    const auto fits = [](char c) { return std::isalnum(c) != 0 || std::strchr("-._~+=/", c); };
    if (in_url && !std::ranges::all_of(secret, fits)) field.fail(complaint);
  }
  void write(Outline&, const std::string&) const {}
};

}  // namespace bidgate::config
