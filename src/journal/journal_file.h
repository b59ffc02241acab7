#pragma once

#include <atomic>
#include <optional>
#include <string>

#include "database.h"

namespace bidgate::journal {

// The journal's file, for its one writer. It is made if it is missing or empty. A file that is
// anything but a sound journal of a known format is left exactly as it is.
class JournalFile {
 public:
  JournalFile(const std::string& path, const std::atomic<bool>& stop,
              const FileKind& kind = journal_kind());

  Database& database() { return *database_; }
  // Whether the path now leads to another file, or none.
  bool moved() const;
  // SQLite would not notice for a long time if the file were overwritten, so this does.
  void require_header() const;

 private:
  class Descriptor {
   public:
    Descriptor(const std::string& path, int flags);
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor();

    int number() const { return number_; }

   private:
    int number_;
  };

  void create(const FileKind& kind) const;

  std::string path_;
  Descriptor lock_;
  // Closing any descriptor of a file drops the process's locks on it, so this outlives SQLite's.
  std::optional<Descriptor> file_;
  std::optional<Database> database_;
};

// Changes whenever the file at the path does.
std::string fingerprint(const std::string& path);

}  // namespace bidgate::journal
