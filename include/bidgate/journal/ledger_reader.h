#pragma once

#include <memory>
#include <optional>
#include <string>

#include "bidgate/journal/ledger_entries.h"

namespace bidgate::journal {

class Database;

// Looks up leases in the ledger beside a journal, while a daemon may be writing it. Every failure
// is an InputError that names the file.
class LedgerReader {
 public:
  // With no such file, it finds nothing.
  explicit LedgerReader(const std::string& journal_path);
  ~LedgerReader();

  const LedgerSummary& summary() const { return summary_; }
  std::optional<LedgerLease> find(const std::string& owner, const std::string& name) const;

 private:
  std::string path_;
  std::unique_ptr<Database> database_;
  LedgerSummary summary_;
};

}  // namespace bidgate::journal
