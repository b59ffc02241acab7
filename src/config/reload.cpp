#include "bidgate/config/reload.h"

#include <utility>

#include "bidgate/text/file.h"
#include "table.h"

namespace bidgate::config {
namespace {

void add_secret_paths(auto& value, std::vector<std::string>& paths) {
  rows(value, [&]<typename Kind>(Key, auto& member, Kind kind, auto...) {
    if constexpr (std::same_as<Kind, Secret>) paths.push_back(kind.file);
    if constexpr (std::same_as<Kind, Section>) {
      if (member) add_secret_paths(*member, paths);
    }
  });
}

std::vector<std::string> secret_paths_in(const std::string& yaml, const std::string& file) {
  std::vector<std::string> paths;
  try {
    Whole whole{parse_config(yaml, text::folder_of(file))};
    add_secret_paths(whole, paths);
  } catch (const InputError&) {
    return {};  // Loading it says why.
  }
  return paths;
}

std::string text_or_error(const std::string& path) {
  try {
    return path.empty() ? "" : text::read_file(path);
  } catch (const InputError& error) {
    return error.what();
  }
}

// Puts back the members that need a restart, and adds the keys of those that differed.
template <typename Struct>
void keep_rows(Struct& next, Struct running, std::string_view section,
               std::vector<std::string>& keys) {
  std::vector<const void*> kept;
  rows(running, [&](Key, auto& member, auto...) { kept.push_back(&member); });
  std::size_t index = 0;  // Both have the same rows, so the types match.
  rows(next, [&]<typename Member>(Key key, Member& wanted, auto kind, auto... traits) {
    const Member& old = *static_cast<const Member*>(kept[index++]);
    const std::string path = join_keys(section, key.path());
    if constexpr (std::same_as<decltype(kind), Section>) {
      if (wanted && old) return keep_rows(*wanted, *old, path, keys);
    }
    if constexpr (has(kRestart, traits...)) {
      if (std::exchange(wanted, old) != old) keys.push_back(path);
    }
  });
}

std::vector<std::string> keep_what_needs_restart(Config& next, const Config& running) {
  std::vector<std::string> keys;
  Whole whole{next};
  keep_rows(whole, {running}, "", keys);
  next = whole.config;
  // The file may drop a secret along with the open address that is still in use.
  if (next.server.token.empty() && !next.server.listen.loopback()) next.server = running.server;
  if (next.webhook && next.webhook->secret.empty() && !next.webhook->listen.loopback()) {
    next.webhook = running.webhook;
  }
  return keys;
}

bool same(Config a, const Config& b) {
  const auto settings = std::exchange(a.settings, b.settings);
  return a == b && settings_yaml(*settings) == settings_yaml(*b.settings);
}

}  // namespace

FileWatcher::FileWatcher(std::shared_ptr<const Config> running) : running_(std::move(running)) {}

std::optional<Reload> FileWatcher::poll() {
  Files files = read_files();
  const bool settled = files == seen_;
  seen_ = std::move(files);
  if (!settled || seen_ == loaded_) return std::nullopt;

  // The first load only makes sure that the file did not change while the daemon started.
  const bool first = !loaded_;
  Reload reload = load(seen_);
  if (first && reload.error.empty() && !reload.config && reload.awaiting_restart.empty()) {
    return std::nullopt;
  }
  return reload;
}

Reload FileWatcher::reload_now() {
  seen_ = read_files();
  return load(seen_);
}

FileWatcher::Files FileWatcher::read_files() const {
  Files files;
  try {
    files.yaml = text::read_file(running_->file);
  } catch (const InputError& error) {
    return {.error = error.what()};
  }
  files.secret_paths =
      files.yaml == seen_.yaml ? seen_.secret_paths : secret_paths_in(files.yaml, running_->file);
  for (const std::string& path : files.secret_paths) files.secrets.push_back(text_or_error(path));
  return files;
}

Reload FileWatcher::load(const Files& files) {
  loaded_ = files;
  if (!files.error.empty()) return {files.error};
  try {
    Config next = load_config(running_->file, files.yaml);
    Reload reload{.awaiting_restart = keep_what_needs_restart(next, *running_)};
    if (!same(next, *running_)) {
      reload.config = running_ = std::make_shared<const Config>(std::move(next));
    }
    return reload;
  } catch (const InputError& error) {
    return {error.what()};
  }
}

}  // namespace bidgate::config
