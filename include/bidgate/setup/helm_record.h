#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "bidgate/text/field.h"

namespace bidgate::setup {

// One revision of a release, which Helm keeps in a Secret. The provider's holds the wallet's key,
// so no message quotes it.
class HelmRecord {
 public:
  // Throws InputError.
  explicit HelmRecord(const text::Field& secret);

  const std::string& secret_name() const { return secret_name_; }
  std::int64_t revision() const;
  std::string status() const;  // "deployed", "failed", "pending-upgrade" and so on.
  std::string chart_version() const;
  bool applied_server_side() const;
  // The admin's own, which are what `--reuse-values` reuses.
  text::Field values() const { return text::Field(release_)["config"]; }
  // Empty if it is not set.
  std::string value(std::string_view key) const { return values()[key].value().text; }

  // The merge patch for the Secret that changes this one value. It is refused if the Secret has
  // changed since it was read.
  std::string patch_that_sets(std::string_view key, std::string_view value) const;

 private:
  std::string secret_name_;
  std::string resource_version_;
  text::Value release_;
};

}  // namespace bidgate::setup
