#include "bidgate/journal/ledger_reader.h"

#include "bidgate/journal/ledger.h"
#include "ledger/tables.h"
#include "reading.h"

namespace bidgate::journal {

LedgerReader::LedgerReader(const std::string& journal_path) : path_(ledger_path(journal_path)) {
  std::error_code error;
  if (std::filesystem::file_size(path_, error) == 0 || error) return;
  naming(path_, [&] {
    database_ = std::make_unique<Database>(open_read_only(path_, ledger_kind()));
    summary_ = LedgerTables(*database_).summary();
  });
}

LedgerReader::~LedgerReader() = default;

std::optional<LedgerLease> LedgerReader::find(const std::string& owner,
                                              const std::string& name) const {
  if (!database_) return std::nullopt;
  return naming(path_, [&] {
    std::optional<LeaseRow> row = LedgerTables(*database_).latest_named(owner, name);
    return row ? std::optional(std::move(row->lease)) : std::nullopt;
  });
}

}  // namespace bidgate::journal
