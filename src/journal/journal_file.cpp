#include "journal_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <system_error>

#include "bidgate/journal/journal.h"
#include "trouble.h"

namespace bidgate::journal {
namespace {

constexpr std::string_view kMagic = "SQLite format 3";

constexpr std::string_view kAnswerColumns = R"((
  seq INTEGER PRIMARY KEY, time_us INTEGER NOT NULL, owner TEXT NOT NULL, bid INTEGER NOT NULL,
  reasons TEXT NOT NULL, why TEXT NOT NULL, usd_per_month TEXT NOT NULL,
  cpu_millis INTEGER NOT NULL, memory_bytes INTEGER NOT NULL, gpus INTEGER NOT NULL,
  hold INTEGER NOT NULL, detail BLOB NOT NULL))";

constexpr std::string_view kSchema = R"(
CREATE TABLE orders {0};
CREATE TABLE checks {0};
CREATE TABLE leases (
  namespace TEXT PRIMARY KEY, order_seq INTEGER NOT NULL, started_us INTEGER NOT NULL,
  ended_us INTEGER);
CREATE UNIQUE INDEX leases_by_order ON leases (order_seq);
CREATE TABLE events (
  seq INTEGER PRIMARY KEY, time_us INTEGER NOT NULL, kind TEXT NOT NULL, body BLOB NOT NULL);
CREATE INDEX use_events ON events (seq) WHERE kind = 'use';
CREATE TABLE segments (
  first_seq INTEGER PRIMARY KEY, time_us INTEGER NOT NULL, orders_lost INTEGER NOT NULL);
CREATE TABLE holds (after_seq INTEGER NOT NULL, body BLOB NOT NULL);
)";

[[noreturn]] void fail_with_errno() {
  const int error = errno;
  throw Trouble(Trouble::Kind::Passing,
                error == ENOSPC ? "cannot grow: the disk is full"
                                : "cannot be opened: " + std::generic_category().message(error));
}

// SQLite keeps its other files beside a symlink's target.
std::string resolved(const std::string& path) {
  std::error_code error;
  const std::filesystem::path target = std::filesystem::weakly_canonical(path, error);
  return error ? path : target.string();
}

}  // namespace

const FileKind& journal_kind() {
  static const FileKind kKind{.name = "journal",
                              .application_id = 0x62696467,  // "bidg"
                              .format = kJournalFormat,
                              .schema = fmt::format(kSchema, kAnswerColumns)};
  return kKind;
}

JournalFile::Descriptor::Descriptor(const std::string& path, int flags)
    : number_(::open(path.c_str(), flags | O_CLOEXEC, S_IRUSR | S_IWUSR)) {
  if (number_ < 0) fail_with_errno();
}

JournalFile::Descriptor::~Descriptor() {
  ::close(number_);
}

JournalFile::JournalFile(const std::string& path, const std::atomic<bool>& stop,
                         const FileKind& kind)
    : path_(resolved(path)), lock_(path_ + ".lock", O_RDWR | O_CREAT) {
  if (::flock(lock_.number(), LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK) fail_with_errno();
    throw Trouble(Trouble::Kind::Passing, "is locked by another bidgate");
  }
  struct stat found{};
  const bool exists = ::stat(path_.c_str(), &found) == 0;
  if (!exists && errno != ENOENT) fail_with_errno();
  if (exists && !S_ISREG(found.st_mode)) throw Trouble(Trouble::Kind::Unusable, "is not a file");
  if (found.st_size == 0) create(kind);

  file_.emplace(path_, O_RDWR);
  require_header();
  {
    Database look(path_, Database::Access::Read);
    look.require(kind);
    look.require_sound(stop);
  }
  database_.emplace(path_, Database::Access::Write);
  // A commit then survives the process at once, and the machine a little later.
  database_->execute(
      "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = FAST;"
      "PRAGMA cache_size = -512");
}

// Under another name, so that a crash cannot leave half a journal.
void JournalFile::create(const FileKind& kind) const {
  const std::string draft = path_ + ".draft";
  for (const char* suffix : {"", "-wal", "-shm", "-journal"}) ::unlink((draft + suffix).c_str());
  const Descriptor only_for_us(draft, O_RDWR | O_CREAT | O_EXCL);
  Database(draft, Database::Access::Write).create(kind);
  // These belong to a journal that was moved away, and would corrupt the new one.
  ::unlink((path_ + "-shm").c_str());
  std::rename((path_ + "-wal").c_str(), (path_ + "-wal.old").c_str());
  if (std::rename(draft.c_str(), path_.c_str()) != 0) fail_with_errno();
}

bool JournalFile::moved() const {
  struct stat ours{};
  struct stat there{};
  if (::stat(path_.c_str(), &there) != 0) return errno == ENOENT;
  return ::fstat(file_->number(), &ours) == 0 && ours.st_ino != there.st_ino;
}

void JournalFile::require_header() const {
  std::array<char, kMagic.size()> start{};
  if (::pread(file_->number(), start.data(), start.size(), 0) < 0) fail_with_errno();
  if (std::string_view(start.data(), start.size()) != kMagic) {
    throw Trouble(Trouble::Kind::Unusable, "is corrupt, or is no bidgate journal");
  }
}

std::string fingerprint(const std::string& path) {
  struct stat file{};
  if (::stat(path.c_str(), &file) != 0) return {};
  return fmt::format("{} {} {}.{}", file.st_ino, file.st_size, file.st_mtim.tv_sec,
                     file.st_mtim.tv_nsec);
}

bool looks_like_journal(const std::string& path) {
  std::error_code error;
  std::string start(kMagic.size(), '\0');
  // Reading from a pipe would use it up.
  return std::filesystem::is_regular_file(path, error) &&
         std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start)) &&
         start == kMagic;
}

}  // namespace bidgate::journal
