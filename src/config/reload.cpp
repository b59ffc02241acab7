#include "bidgate/config/reload.h"

#include <tuple>

#include "bidgate/text/file.h"

namespace bidgate::config {
namespace {

std::vector<std::string> secret_paths_in(const std::string& yaml, const std::string& file) {
  try {
    const Config config = parse_config(yaml, text::folder_of(file));
    return {config.server.token_file, config.webhook ? config.webhook->secret_file : ""};
  } catch (const InputError&) {
    return {};  // Loading it says why.
  }
}

std::string text_or_error(const std::string& path) {
  try {
    return path.empty() ? "" : text::read_file(path);
  } catch (const InputError& error) {
    return error.what();
  }
}

// Puts back what the daemon opens once, at its start, and returns the keys.
std::vector<std::string> keep_what_needs_restart(Config& next, const Config& running) {
  std::vector<std::string> keys;
  const auto keep = [&](const char* key, auto& wanted, const auto& kept) {
    if (wanted != kept) keys.emplace_back(key);
    wanted = kept;
  };
  // Says whether there are keys inside the section to compare.
  const auto keep_on_or_off = [&](const char* key, auto& wanted, const auto& kept) {
    if (wanted && kept) return true;
    keep(key, wanted, kept);
    return false;
  };

  keep("server.listen", next.server.listen, running.server.listen);
  // The file may drop a secret along with the open address that is still in use.
  if (next.server.token.empty() && !next.server.listen.loopback()) next.server = running.server;
  keep("cluster.kubeconfig", next.cluster.kubeconfig, running.cluster.kubeconfig);
  keep("cluster.snapshot", next.cluster.snapshot, running.cluster.snapshot);
  if (keep_on_or_off("webhook", next.webhook, running.webhook)) {
    keep("webhook.listen", next.webhook->listen, running.webhook->listen);
    if (next.webhook->secret.empty() && !next.webhook->listen.loopback()) {
      next.webhook = running.webhook;
    }
  }
  if (keep_on_or_off("public", next.public_listener, running.public_listener)) {
    keep("public.listen", next.public_listener->listen, running.public_listener->listen);
  }
  if (keep_on_or_off("journal", next.journal, running.journal)) {
    keep("journal.path", next.journal->path, running.journal->path);
  }
  return keys;
}

bool same(const Config& a, const Config& b) {
  const auto parts = [](const Config& c) {
    return std::tie(c.server, c.cluster, c.provider, c.holds, c.webhook, c.public_listener,
                    c.journal, c.owner_lists, c.akt, c.log_level);
  };
  return parts(a) == parts(b) && settings_yaml(*a.settings) == settings_yaml(*b.settings);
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
