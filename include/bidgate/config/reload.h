#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "bidgate/config/config.h"
#include "bidgate/config/writers.h"

namespace bidgate::config {

// load_config, once the file, its token and its secret have no writer. Until then it blocks, and
// calls `on_wait` with the path of each one that it waits for.
Config load_when_written(const std::string& file,
                         const std::function<void(const std::string&)>& on_wait);

struct Reload {
  std::string error;                     // Why the file was refused. Then nothing else is set.
  std::shared_ptr<const Config> config;  // The one to run from now on. Null if nothing changes.
  // Keys that the file changes, and whose old values the running config keeps until a restart.
  std::vector<std::string> awaiting_restart;
};

// Follows a config's file, and the token and secret that it names. It compares their text, so it
// does not matter how they are replaced: in place, by a rename, or by a ConfigMap's symlink swap.
//
// A file is never loaded while it is open for writing. A writer that has died, or that will open
// it again, shows only in the text, so one that was written in place is held against the last
// that was loaded: it waits if it has lost its end, and is refused if it breaks off in a word.
class FileWatcher {
 public:
  explicit FileWatcher(std::shared_ptr<const Config> running);

  // Nothing until the files have changed, and then stayed the same for a while.
  std::optional<Reload> poll(Time now);

  // Whether they have changed or not. If one is still open, a later poll loads it.
  std::optional<Reload> reload_now(Time now);

  // The path of a file whose writer seems not to have finished, or else empty.
  const std::string& awaited() const { return awaited_; }

 private:
  struct File {
    std::string path;
    std::string text;
    std::string error;  // Instead of the text.
    std::uint64_t inode = 0;

    bool operator==(const File& other) const {
      return path == other.path && text == other.text && error == other.error;
    }
  };
  using Files = std::vector<File>;  // The config's own comes first.

  static File read(const std::string& path);
  Files read_files() const;
  void look(Time now);
  std::optional<Reload> load_if_finished(Duration unchanged_for);
  Reload load() const;

  std::shared_ptr<const Config> running_;
  Writers writers_;
  Files seen_;
  Time seen_since_;
  Files in_effect_;
  std::optional<Files> judged_;  // The last that were loaded or refused.
  std::string awaited_;
};

}  // namespace bidgate::config
