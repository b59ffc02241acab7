#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

#include "bidgate/model/input_error.h"

namespace bidgate::text {

inline constexpr std::size_t kDefaultMaxFileBytes = std::size_t{4} << 20;

// Hands over the file, or standard input for "-", piece by piece. Its InputError is the bare cause.
void read_pieces(const std::string& path, const std::function<void(std::string_view)>& take);

// The whole file, or standard input for "-". Throws InputError with the path and the cause.
std::string read_file(const std::string& path, std::size_t max_bytes = kDefaultMaxFileBytes);

// Calls `read`, and puts `place`, such as a file's path, in front of its InputError.
auto read_in(const std::string& place, auto read) {
  try {
    return read();
  } catch (const InputError& error) {
    throw InputError(place + ": " + error.what());
  }
}

// Calls `parser` on the file's text, and puts the path in front of its InputError.
auto parse_file(const std::string& path, auto parser,
                std::size_t max_bytes = kDefaultMaxFileBytes) {
  const std::string text = read_file(path, max_bytes);
  return read_in(path, [&] { return parser(text); });
}

// The absolute path of the folder that holds `path`. Symlinks are not followed.
std::string folder_of(const std::string& path);

// `path` if it is absolute, from the home folder if it starts with "~/", and else from `folder`.
std::string resolve_path(const std::string& folder, std::string_view path);

}  // namespace bidgate::text
