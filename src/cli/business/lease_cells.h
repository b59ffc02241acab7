#pragma once

// What `leases` and `unstrand` both print.

#include "bidgate/api/leases.h"
#include "report/output.h"

namespace bidgate::cli {

// Its dseq, with the group if that is not the first.
inline std::string number_of(const api::LeaseName& name) {
  if (name.dseq.empty()) return name.namespace_name;
  return name.gseq > 1 ? fmt::format("{}/{}", name.dseq, name.gseq) : name.dseq;
}

inline std::string price_in_words(const api::LeaseIncome& income) {
  return (income.price_from == "estimate" ? "~" : "") + income.usd_per_month.str();
}

// Returns the exit code.
inline int could_not_trust(const std::string& why) {
  print_error("these figures may be wrong: " + why);
  return 2;
}

}  // namespace bidgate::cli
