#include "bidgate/text/file.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <system_error>

#include "bidgate/model/resources.h"
#include "bidgate/text/strings.h"

namespace bidgate::text {
namespace {

struct CloseUnlessStdin {
  void operator()(std::FILE* file) const {
    if (file != stdin) std::fclose(file);
  }
};

}  // namespace

void read_pieces(const std::string& path, const std::function<void(std::string_view)>& take) {
  const std::unique_ptr<std::FILE, CloseUnlessStdin> file(
      path == "-" ? stdin : std::fopen(path.c_str(), "rbe"));
  if (!file) throw InputError(std::generic_category().message(errno));
  std::array<char, 16384> block{};
  while (const std::size_t size = std::fread(block.data(), 1, block.size(), file.get())) {
    take({block.data(), size});
  }
  if (std::ferror(file.get()) != 0) throw InputError(std::generic_category().message(errno));
}

std::string read_file(const std::string& path, std::size_t max_bytes) {
  std::string text;
  std::error_code no_size;
  const std::uintmax_t size = std::filesystem::file_size(path, no_size);
  if (!no_size) text.reserve(std::min<std::uintmax_t>(size, max_bytes));
  read_in("cannot read " + printable(path), [&] {
    read_pieces(path, [&](std::string_view piece) {
      if (piece.size() > max_bytes - text.size()) {
        throw InputError("it is too large: the limit is " +
                         format_bytes(static_cast<std::int64_t>(max_bytes)));
      }
      text += piece;
    });
  });
  return text;
}

std::string folder_of(const std::string& path) {
  return std::filesystem::absolute(path).parent_path().string();
}

std::string resolve_path(const std::string& folder, std::string_view path) {
  std::filesystem::path base = folder;
  if (const char* home = std::getenv("HOME"); home != nullptr && path.starts_with("~/")) {
    base = home;
    path.remove_prefix(2);
  }
  // ".." is left to the system, since what it means depends on symlinks.
  std::filesystem::path resolved;
  for (const auto& part : base / path) {
    if (part != ".") resolved /= part;
  }
  return resolved.string();
}

}  // namespace bidgate::text
