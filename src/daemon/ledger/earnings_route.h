#pragma once

// GET /v1/earnings.

#include "bidgate/daemon/context.h"
#include "bidgate/reports/earnings.h"

namespace bidgate::daemon {

struct EarningsRequest {
  reports::EarningsQuestion question;
  bool csv = false;
  std::optional<std::string> after;
};

// On the state thread. Throws InputError.
EarningsRequest read_earnings_request(std::string_view query, const Context& context);

// On a worker.
net::Response answer_earnings(const EarningsRequest& request, const journal::Ledger& ledger);

}  // namespace bidgate::daemon
