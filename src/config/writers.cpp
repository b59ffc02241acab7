#include "bidgate/config/writers.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/inotify.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <set>

namespace bidgate::config {
namespace {

using Writer = Writers::Writer;

// These refuse a lease unless their server has lent them the file, whether or not it is open.
bool is_on_a_share(int file) {
  constexpr std::array<std::uint32_t, 3> kShares{NFS_SUPER_MAGIC, CIFS_SUPER_MAGIC,
                                                 SMB2_SUPER_MAGIC};
  struct statfs system{};
  fstatfs(file, &system);
  return std::ranges::count(kShares, static_cast<std::uint32_t>(system.f_type)) > 0;
}

// The kernel refuses a read lease on a file that is open for writing.
Writer ask_for_lease(const std::string& path) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return Writer::None;
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (file < 0) return Writer::Unknown;
  // A writer that comes before the close raises a signal. SIGIO, the default, would be fatal.
  fcntl(file, F_SETSIG, SIGURG);
  Writer writer = Writer::None;
  if (fcntl(file, F_SETLEASE, F_RDLCK) != 0) {
    writer = errno == EAGAIN && !is_on_a_share(file) ? Writer::Open : Writer::Unknown;
  }
  close(file);
  return writer;
}

}  // namespace

Writers::Writers() : inotify_(inotify_init1(IN_NONBLOCK | IN_CLOEXEC)) {}

Writers::~Writers() {
  if (inotify_ >= 0) close(inotify_);
}

void Writers::follow(const std::vector<std::string>& paths) {
  constexpr std::uint32_t kWrites = IN_MODIFY | IN_CLOSE_WRITE;
  constexpr std::uint32_t kInFolder = kWrites | IN_MOVE | IN_DELETE | IN_EXCL_UNLINK;
  read_events();
  std::set<int> unused;
  for (const auto& [path, places] : std::exchange(places_, {})) {
    for (const Place& place : places) unused.insert(place.first);
  }
  for (const std::string& path : paths) {
    std::error_code ignored;
    const std::filesystem::path file = std::filesystem::weakly_canonical(path, ignored);
    places_[path] = {
        {inotify_add_watch(inotify_, file.parent_path().c_str(), kInFolder), file.filename()},
        {inotify_add_watch(inotify_, file.c_str(), kWrites), ""}};
    for (const Place& place : places_[path]) unused.erase(place.first);
  }
  for (const int watch : unused) inotify_rm_watch(inotify_, watch);
  std::erase_if(seen_, [&](const auto& entry) { return unused.contains(entry.first.first); });
}

Writer Writers::of(const std::string& path) {
  Writer writer = ask_for_lease(path);
  if (writer == Writer::Open) return writer;
  const bool may_be_open = writer == Writer::Unknown;
  read_events();
  for (const Place& place : places_[path]) {
    const auto seen = seen_.find(place);
    if (seen == seen_.end()) continue;
    if (may_be_open && seen->second == Writer::Open) return Writer::Open;
    writer = Writer::Closed;
  }
  return writer;
}

void Writers::read_events() {
  std::array<char, 4096> buffer{};
  for (ssize_t size = 0; (size = read(inotify_, buffer.data(), buffer.size())) > 0;) {
    for (const char* next = buffer.data(); next < buffer.data() + size;) {
      inotify_event event{};
      std::memcpy(&event, next, sizeof event);
      const Place place{event.wd, event.len > 0 ? next + sizeof event : ""};
      next += sizeof event + event.len;

      const bool moved_here_open =
          (event.mask & IN_MOVED_TO) != 0 && event.cookie == moving_open_file_;
      if ((event.mask & IN_MODIFY) != 0 || moved_here_open) {
        seen_[place] = Writer::Open;
      } else if ((event.mask & IN_CLOSE_WRITE) != 0) {
        seen_[place] = Writer::Closed;
      } else if ((event.mask & IN_Q_OVERFLOW) != 0) {
        seen_.clear();  // A close that was lost must not be waited for.
      } else if (const auto gone = seen_.extract(place); gone && gone.mapped() == Writer::Open) {
        moving_open_file_ = event.cookie;
      }
    }
  }
}

}  // namespace bidgate::config
