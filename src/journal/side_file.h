#pragma once

#include <optional>
#include <string>
#include <utility>

#include "journal_file.h"
#include "trouble.h"

namespace bidgate::journal {

// A database beside the journal, which its first use opens or makes. One that is deleted or moved
// away is followed by a new one. One that is unusable is left as it is, and is not read again until
// it changes.
class SideFile {
 public:
  SideFile(std::string path, const FileKind& kind) : path_(std::move(path)), kind_(kind) {}

  // Runs work(database).
  template <typename Work>
  auto use(Work work) {
    try {
      return work(opened());
    } catch (const Trouble& trouble) {
      if (trouble.kind() == Trouble::Kind::Unusable) refuse(trouble);
      throw;
    }
  }

  // Says once that a file has been opened.
  bool take_opened() { return std::exchange(opened_, false); }
  bool refused() const { return refusal_.has_value(); }

 private:
  Database& opened();
  void refuse(const Trouble& trouble);

  std::string path_;
  const FileKind& kind_;
  std::optional<JournalFile> file_;
  bool opened_ = false;
  std::optional<Trouble> refusal_;
  std::string refused_file_;
};

}  // namespace bidgate::journal
