#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

namespace bidgate::config {

// Asks the kernel who is writing some files. A lease tells exactly, but only the file's owner or
// root may ask for one. Any reader may use inotify, which knows of the writes since follow().
class Writers {
 public:
  enum class Writer : std::uint8_t {
    Unknown,  // No write was seen, but one from before follow() may be under way.
    None,     // No write was seen, and nobody has it open.
    Open,
    Closed,  // It was written where it stands, and not renamed to there.
  };

  Writers();
  Writers(const Writers&) = delete;
  Writers& operator=(const Writers&) = delete;
  ~Writers();

  // Watches these paths and no others. Call it again whenever they may lead to other files.
  void follow(const std::vector<std::string>& paths);

  Writer of(const std::string& path);

 private:
  // A watch, and for a folder's the name in it.
  using Place = std::pair<int, std::string>;

  void read_events();

  int inotify_;
  // A file's own watch sees writes under any name. Its folder's sees those that create it.
  std::map<std::string, std::vector<Place>> places_;
  std::map<Place, Writer> seen_;
  std::uint32_t moving_open_file_ = 0;  // The cookie of its rename.
};

}  // namespace bidgate::config
