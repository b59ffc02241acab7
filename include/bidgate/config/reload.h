#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "bidgate/config/config.h"

namespace bidgate::config {

struct Reload {
  std::string error;                     // Why the file was refused. Then nothing else is set.
  std::shared_ptr<const Config> config;  // The one to run from now on. Null if nothing changes.
  // Keys that the file changes, and whose old values the running config keeps until a restart.
  std::vector<std::string> awaiting_restart;
};

// Follows a config's file, and the token and secret that it names. It compares their text, so it
// does not matter how they are replaced: in place, by a rename, or by a ConfigMap's symlink swap.
class FileWatcher {
 public:
  explicit FileWatcher(std::shared_ptr<const Config> running);

  // Nothing until the files have changed and read the same in two polls in a row, so that one
  // which is being written is not taken for a whole one.
  std::optional<Reload> poll();

  // Whether they have changed or not.
  Reload reload_now();

 private:
  struct Files {
    std::string yaml;
    std::string error;  // Instead of the YAML.
    std::vector<std::string> secret_paths;
    std::vector<std::string> secrets;

    bool operator==(const Files&) const = default;
  };

  Files read_files() const;
  Reload load(const Files& files);

  std::shared_ptr<const Config> running_;
  Files seen_;
  std::optional<Files> loaded_;
};

}  // namespace bidgate::config
