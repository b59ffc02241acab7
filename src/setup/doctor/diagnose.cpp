#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "bidgate/setup/hook_script.h"
#include "bidgate/text/strings.h"
#include "checks.h"

namespace bidgate::setup {
namespace {

// Where bidgate must be for a check to apply. If that is not known, every check is tried.
enum class When : std::uint8_t { Always, NotOnHost, InCluster };

struct Check {
  std::string_view name;
  When when;
  Outcome (*make)(const Facts&);
};

constexpr std::array kChecks{
    Check{"rights", When::NotOnHost, check_admin_rights},
    Check{"room", When::NotOnHost, check_room},
    Check{"image", When::NotOnHost, check_image},
    Check{"volume", When::NotOnHost, check_volume},
    Check{"installed", When::NotOnHost, check_installed},
    Check{"pod", When::InCluster, check_pod},
    Check{"standby", When::InCluster, check_standby},
    Check{"turn", When::InCluster, check_turn},
    Check{"daemon_rights", When::Always, check_daemon_rights},
    Check{"config", When::Always, check_config},
    Check{"mode", When::Always, check_mode},
    Check{"provider", When::Always, check_provider_pod},
    Check{"hook", When::Always, check_hook},
    Check{"next_upgrade", When::Always, check_next_upgrade},
    Check{"network_policy", When::InCluster, check_network_policy},
    Check{"webhook", When::Always, check_webhook},
    Check{"scheduler", When::Always, check_scheduler},
    Check{"gpu_labels", When::Always, check_gpu_labels},
    Check{"gpu_prices", When::Always, check_gpu_prices},
    Check{"gpu_attributes", When::Always, check_gpu_attributes},
    Check{"health", When::Always, check_health},
};

Outcome make(const Check& check, const Facts& facts) {
  if (check.when != When::Always && facts.is_at(Stage::OnHost)) return std::nullopt;
  if (check.when == When::InCluster && facts.is_at(Stage::NotInstalled)) return std::nullopt;
  try {
    return check.make(facts);
  } catch (const InputError& unseen) {
    std::string why = unseen.what();
    if (facts.has_daemons_credentials && why.find(" is forbidden: ") != std::string::npos) {
      why = "the daemon may not see this, so run doctor with an admin's kubeconfig too";
    }
    return Finding{Verdict::Unknown, "not checked: " + (why.empty() ? facts.why_no_cluster : why)};
  }
}

void add_daemons_own(const Facts& facts, std::vector<Finding>& findings) {
  for (const HealthFacts::Check& own : facts.health->checks) {
    const auto says_the_same = [&](const Finding& finding) {
      return finding.check == own.name && finding.verdict == Verdict::Fail;
    };
    if (own.status == "ok" || std::ranges::any_of(findings, says_the_same)) continue;
    const Verdict verdict = own.status == "fail" ? Verdict::Fail : Verdict::Warn;
    findings.push_back({verdict, own.message, {}, "health." + own.name});
  }
}

}  // namespace

std::vector<Finding> diagnose(const Facts& facts) {
  std::vector<Finding> findings;
  for (const Check& check : kChecks) {
    Outcome finding = make(check, facts);
    if (!finding) continue;
    finding->check = check.name;
    findings.push_back(std::move(*finding));
  }
  if (facts.health.known()) add_daemons_own(facts, findings);
  return findings;
}

std::string some_of(const Strings& names) {
  constexpr std::ptrdiff_t kMostNamed = 6;
  const std::ptrdiff_t named = std::min(std::ssize(names), kMostNamed);
  const std::ptrdiff_t more = std::ssize(names) - named;
  return fmt::format("{}{}", fmt::join(names.begin(), names.begin() + named, ", "),
                     more > 0 ? fmt::format(" and {} more", more) : "");
}

std::string kubectl(const Release& release, std::string_view rest) {
  return fmt::format("kubectl -n {} {}", text::shell_word(release.name_space), rest);
}

std::string upgrade_with(const Facts& facts, std::string_view flags) {
  const Release& release = facts.releases.bidgate;
  return fmt::format("helm upgrade {} config/chart -n {} --reuse-values{}{}",
                     text::shell_word(release.name), text::shell_word(release.name_space),
                     flags.empty() ? "" : " ", flags);
}

std::string repair(const Facts& facts) {
  // Helm 3 has no such flag, and needs none.
  const bool conflicts = facts.chart.known() && facts.chart->applied_server_side;
  return upgrade_with(facts, conflicts ? "--force-conflicts" : "");
}

}  // namespace bidgate::setup
