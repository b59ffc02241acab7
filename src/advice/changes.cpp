#include "bidgate/advice/changes.h"

#include <fmt/core.h>

#include "bidgate/model/sdl_amounts.h"
#include "dial.h"

namespace bidgate::advice {
namespace {

// What changes that have no figure weigh in the ranking. Paying more alters no workload.
constexpr double kPriceSize = 0.01;
constexpr double kStorageClassSize = 0.25;
constexpr double kSplitSize = 0.4;
constexpr double kCardSize = 0.45;

// What its author may have written as 0.1Gi.
std::string as_written(std::int64_t bytes) {
  return bytes % kMebibyte == 0 || bytes % 1'000'000 == 0 ? sdl_size(bytes) : format_bytes(bytes);
}

std::string any_of(const std::vector<Card>& cards, bool with_vendor) {
  constexpr std::size_t kMostNamed = 3;
  std::string words;
  for (std::size_t i = 0; i < std::min(cards.size(), kMostNamed); ++i) {
    if (i > 0) words += " or ";
    if (with_vendor && !cards[i].model.empty()) words += cards[i].vendor + " ";
    words += describe(cards[i]);
  }
  return cards.empty() ? "any GPU" : words + (cards.size() > kMostNamed ? " or others" : "");
}

// An SDL lists a model under its vendor, so another vendor's takes more than a new name.
std::string vendor_key(const Card& card) {
  std::string model = "model: " + card.model;
  if (!card.ram.empty()) model += ", ram: " + card.ram;
  if (!card.interface.empty()) model += ", interface: " + card.interface;
  return "`vendor: {" + card.vendor + ": [" + (card.model.empty() ? "" : "{" + model + "}") + "]}`";
}

class Comparison {
 public:
  Comparison(const Draft& from, const Draft& to) : from_(from), to_(to) {}

  Changes run() {
    const std::vector<Profile> profiles = profiles_of(from_);
    for (const Profile& profile : profiles) compare_replicas(profile);
    if (from_.order.denom != to_.order.denom) {
      add(fmt::format("price it in {}", to_.order.denom), "denom", kPriceSize);
    }
    if (from_.from_sdl()) {
      for (const Profile& profile : profiles) {
        compare_amounts(from_.entries[profile[0]].amount, to_.entries[profile[0]].amount,
                        profiles.size() > 1 ? " for " + name_of(profile) : "");
      }
    } else {
      compare_amounts(from_.order.max_price, to_.order.max_price, "");
    }

    for (std::size_t i = 0; i < phrases_.size(); ++i) {
      changes_.message += (i == 0 ? "" : i + 1 < phrases_.size() ? ", " : ", and ") + phrases_[i];
    }
    return changes_;
  }

 private:
  std::string name_of(const Profile& profile) const { return profile_name(from_, profile); }

  void add(std::string phrase, const std::string& kind, double size) {
    phrases_.push_back(std::move(phrase));
    changes_.kind += kind + ";";
    changes_.size += size;
  }

  // "lower `web` from 32 to 22 CPU"
  void compare_figures(const std::string& name, std::int64_t from, std::int64_t to,
                       const std::string& from_words, const std::string& to_words,
                       const std::string& what) {
    if (from == to) return;
    const std::string verb = to < from ? "lower " : "raise ";
    add(fmt::format("{}{} from {} to {}", verb, name, from_words, to_words), verb + name + what,
        static_cast<double>(std::abs(from - to)) / static_cast<double>(std::max(from, to)));
  }

  void compare_counts(const std::string& name, std::int64_t from, std::int64_t to,
                      const std::string& thing) {
    compare_figures(name, from, to, std::to_string(from), counted(to, thing), thing);
  }

  void compare_sizes(const std::string& name, std::int64_t from, std::int64_t to,
                     const std::string& what) {
    compare_figures(name, from, to, as_written(from), sdl_size(to) + " of " + what, what);
  }

  void compare_cards(const std::string& name, const std::vector<Card>& from,
                     const std::vector<Card>& to) {
    if (from == to) return;
    const auto unusual = [](const Card& card) { return card.vendor != "nvidia"; };
    const bool vendors = std::ranges::any_of(from, unusual) || std::ranges::any_of(to, unusual);
    std::string phrase = fmt::format("{} is free: use it for {} instead of {}", any_of(to, vendors),
                                     name, any_of(from, vendors));
    if (vendors && from_.from_sdl() && to.size() == 1) phrase += ", as " + vendor_key(to[0]);
    add(std::move(phrase), name + any_of(to, vendors), kCardSize);
  }

  void compare_replicas(const Profile& profile) {
    const Service& from = from_.order.services[profile[0]];
    const Service& to = to_.order.services[profile[0]];
    const std::string name = name_of(profile);
    compare_cards(name, from.cards, to.cards);
    const bool split = to.gpus < from.gpus && to.count > from.count;
    if (!split) compare_counts(name, from.gpus, to.gpus, "GPU");
    for (const std::size_t i : profile) {
      const Service& before = from_.order.services[i];
      const Service& after = to_.order.services[i];
      if (split) {
        add(fmt::format("split {}: {} of {} fit", name_of({i}), counted(after.count, "replica"),
                        counted(after.gpus, "GPU")),
            "split" + name, kSplitSize + kPriceSize * static_cast<double>(from.gpus - to.gpus));
      } else {
        compare_counts(name_of({i}), before.count, after.count, "replica");
      }
      compare_counts(name_of({i}), before.ips, after.ips, "leased IP");
    }
    compare_figures(name, from.cpu_millis, to.cpu_millis, format_cpus(from.cpu_millis),
                    sdl_cpus(to.cpu_millis) + " CPU", "cpu");
    compare_sizes(name, from.memory_bytes, to.memory_bytes, "memory");
    for (std::size_t i = 0; i < from.volumes.size(); ++i) {
      const std::string volume =
          from.volumes.size() == 1 ? name : volume_name(from_, profile[0], i) + " of " + name;
      compare_volumes(volume, from.volumes[i], to.volumes[i]);
    }
  }

  void compare_volumes(const std::string& name, const Volume& from, const Volume& to) {
    if (from.storage_class != to.storage_class) {
      add(fmt::format("{} storage is free: use it for {} instead of {}", to.storage_class, name,
                      from.storage_class),
          name + to.storage_class, kStorageClassSize);
    }
    compare_sizes(name, from.bytes, to.bytes, to.storage_class + " storage");
  }

  void compare_amounts(Decimal from, Decimal to, const std::string& whose) {
    if (from == to) return;
    const double ratio = static_cast<double>(std::min(from, to).attos()) /
                         static_cast<double>(std::max(from, to).attos());
    add(fmt::format("{} the amount{} to {}", to > from ? "raise" : "lower", whose, to.str()),
        "amount" + whose, kPriceSize * (1 - ratio));
  }

  const Draft& from_;
  const Draft& to_;
  std::vector<std::string> phrases_;
  Changes changes_;
};

}  // namespace

std::string profile_name(const Draft& draft, const Profile& services) {
  if (services.size() > 1) return "the profile `" + draft.entries[services[0]].profile + "`";
  return "`" + service_name(draft, services[0]) + "`";
}

std::string volume_name(const Draft& draft, std::size_t service, std::size_t volume) {
  return draft.from_sdl() ? "the volume `" + draft.entries[service].volumes[volume] + "`"
                          : fmt::format("`storage[{}]`", volume);
}

bool same_layout(const Draft& from, const Draft& to) {
  return from.entries.size() == to.entries.size() &&
         std::ranges::equal(from.order.services, to.order.services,
                            [](const Service& a, const Service& b) {
                              return a.volumes.size() == b.volumes.size();
                            });
}

Changes changes_between(const Draft& from, const Draft& to) {
  return Comparison(from, to).run();
}

}  // namespace bidgate::advice
