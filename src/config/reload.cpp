#include "bidgate/config/reload.h"

#include <sys/stat.h>

#include <filesystem>
#include <thread>
#include <utility>

#include "bidgate/text/file.h"
#include "cut_short.h"
#include "table.h"

namespace bidgate::config {
namespace {

using Writer = Writers::Writer;

// How long a file must stay the same: any, one written in place, and one that has lost its end.
constexpr Duration kSettleTime = std::chrono::milliseconds(200);
constexpr Duration kSettleTimeInPlace = std::chrono::milliseconds(450);
constexpr Duration kSettleTimeWithoutEnd = std::chrono::seconds(2);
// At the start, for one that lacks a final newline and whose writers cannot be known.
constexpr Duration kSettleTimeUnwatched = std::chrono::seconds(5);

void add_secret_paths(auto& value, std::vector<std::string>& paths) {
  rows(value, [&]<typename Kind>(Key, auto& member, Kind kind, auto...) {
    if constexpr (std::same_as<Kind, Secret>) {
      if (!kind.file.empty()) paths.push_back(kind.file);
    }
    if constexpr (std::same_as<Kind, Section>) {
      if (member) add_secret_paths(*member, paths);
    }
  });
}

// The config's own, and then those of the secrets that it names.
std::vector<std::string> paths_of(const std::string& file, const std::string& yaml) {
  std::vector<std::string> paths{file};
  try {
    Whole whole{parse_config(yaml, text::folder_of(file))};
    add_secret_paths(whole, paths);
  } catch (const InputError&) {
    return paths;  // Loading it says why.
  }
  return paths;
}

bool just_changed(const std::string& path) {
  std::error_code ignored;
  const auto changed = std::filesystem::last_write_time(path, ignored);
  const auto now = std::filesystem::file_time_type::clock::now();
  return changed <= now && changed > now - kSettleTimeUnwatched;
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

Config load_when_written(const std::string& file,
                         const std::function<void(const std::string&)>& on_wait) {
  std::error_code ignored;
  // A pipe ends when its writer does.
  if (file == "-" || !std::filesystem::is_regular_file(file, ignored)) return load_config(file);
  Writers writers;
  for (std::string reported;; std::this_thread::sleep_for(kSettleTime)) {
    const std::string yaml = text::read_file(file);
    const std::vector<std::string> paths = paths_of(file, yaml);
    writers.follow(paths);
    const auto awaited = std::ranges::find_if(paths, [&](const std::string& path) {
      const Writer writer = writers.of(path);
      const bool doubtful = path == file && !yaml.ends_with('\n') && just_changed(file);
      return writer == Writer::Open || (writer == Writer::Unknown && doubtful);
    });
    if (awaited == paths.end()) {
      if (text::read_file(file) == yaml) return load_config(file, yaml);
    } else if (std::exchange(reported, *awaited) != *awaited) {
      on_wait(reported);
    }
  }
}

FileWatcher::FileWatcher(std::shared_ptr<const Config> running) : running_(std::move(running)) {
  look({});
  in_effect_ = seen_;
}

std::optional<Reload> FileWatcher::poll(Time now) {
  look(now);
  if (seen_ == judged_) return std::nullopt;

  // The first load only makes sure that the file did not change while the daemon started.
  const bool first = !judged_ && seen_ == in_effect_;
  std::optional<Reload> reload = load_if_finished(now - seen_since_);
  if (first && reload && reload->error.empty() && !reload->config &&
      reload->awaiting_restart.empty()) {
    return std::nullopt;
  }
  return reload;
}

std::optional<Reload> FileWatcher::reload_now(Time now) {
  look(now);
  return load_if_finished(Duration::max());
}

FileWatcher::File FileWatcher::read(const std::string& path) {
  struct stat status{};
  stat(path.c_str(), &status);
  try {
    return {.path = path, .text = text::read_file(path), .inode = status.st_ino};
  } catch (const InputError& error) {
    return {.path = path, .error = error.what()};
  }
}

FileWatcher::Files FileWatcher::read_files() const {
  Files files{read(running_->file)};
  if (!seen_.empty() && files.front() == seen_.front()) {
    for (std::size_t at = 1; at < seen_.size(); ++at) files.push_back(read(seen_[at].path));
  } else {
    const std::vector<std::string> paths = paths_of(running_->file, files.front().text);
    for (std::size_t at = 1; at < paths.size(); ++at) files.push_back(read(paths[at]));
  }
  return files;
}

void FileWatcher::look(Time now) {
  Files files = read_files();
  if (files != seen_) seen_since_ = now;
  seen_ = std::move(files);
  awaited_.clear();
  // A config that is half written may not name its token yet.
  std::vector<std::string> paths;
  for (const Files* known : {&seen_, &in_effect_}) {
    for (const File& file : *known) paths.push_back(file.path);
  }
  writers_.follow(paths);
}

std::optional<Reload> FileWatcher::load_if_finished(Duration unchanged_for) {
  Duration settle_time = kSettleTime;
  std::string broken_off;
  for (const File& file : seen_) {
    const auto old = std::ranges::find(in_effect_, file.path, &File::path);
    const bool known = old != in_effect_.end();
    if (known && judged_ && *old == file) continue;
    const Writer writer = writers_.of(file.path);
    const bool in_place = known && (writer == Writer::Closed || old->inode == file.inode);
    const bool may_go_on =
        in_place && lost_its_end(file.text, old->text) && unchanged_for < kSettleTimeWithoutEnd;
    if (writer == Writer::Open || may_go_on) {
      awaited_ = file.path;
      return std::nullopt;
    }
    if (in_place) settle_time = kSettleTimeInPlace;
    if (in_place && breaks_off_in_a_word(file.text, old->text)) broken_off = file.path;
  }
  if (unchanged_for < settle_time) return std::nullopt;

  Reload reload =
      broken_off.empty()
          ? load()
          : Reload{broken_off +
                   " breaks off in the middle of a line that it had before, as if its writer had "
                   "died. Write it again, or if it is whole, end it with a newline"};
  // A writer may have come, or gone, since they were read.
  if (read_files() != seen_) return std::nullopt;
  judged_ = seen_;
  if (reload.error.empty()) in_effect_ = seen_;
  if (reload.config) running_ = reload.config;
  return reload;
}

Reload FileWatcher::load() const {
  const File& file = seen_.front();
  if (!file.error.empty()) return {file.error};
  try {
    Config next = load_config(file.path, file.text);
    Reload reload{.awaiting_restart = keep_what_needs_restart(next, *running_)};
    if (!same(next, *running_)) reload.config = std::make_shared<const Config>(std::move(next));
    return reload;
  } catch (const InputError& error) {
    return {error.what()};
  }
}

}  // namespace bidgate::config
