#pragma once

#include <memory>

#include "ask.h"
#include "bidgate/journal/journal.h"

namespace bidgate::cli {

// The daemon's journal, by way of a copy in $TMPDIR that leaves nothing behind. The work of a
// replay is then done here, and costs the daemon neither CPU nor memory. Throws InputError.
std::unique_ptr<journal::Journal> fetch_journal(const Provider& daemon, Duration timeout);

}  // namespace bidgate::cli
