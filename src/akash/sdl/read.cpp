#include <fmt/core.h>

#include <map>
#include <set>

#include "bidgate/akash/sdl.h"
#include "bidgate/text/guess.h"
#include "bidgate/text/strings.h"
#include "other_text.h"
#include "profile.h"
#include "requirements.h"

namespace bidgate::akash {
namespace {

using text::Field;

constexpr std::size_t kMaxIpsOfService = 64;
constexpr std::int64_t kChainMaxAmount = 10'000'000;

// The members of a map by name. Looking a name up in the map itself takes a pass over it.
class Index {
 public:
  explicit Index(const Field& map) : path_(map.path()) {
    for (const Field& member : map.members()) by_name_.emplace(member.key(), member);
  }

  // `user` is the place that names it, and takes the blame.
  const Field& at(std::string_view name, const Field& user) const {
    if (const auto found = by_name_.find(name); found != by_name_.end()) return found->second;
    std::vector<std::string_view> names;
    names.reserve(by_name_.size());
    for (const auto& [known, field] : by_name_) names.push_back(known);
    const auto meant = text::guess(name, names);
    user.fail(fmt::format("there is no {} under {}{}", text::in_quotes(name), path_,
                          meant ? ": did you mean " + text::in_quotes(*meant) + "?" : ""));
  }

  const std::map<std::string_view, Field>& all() const { return by_name_; }

 private:
  std::string path_;
  std::map<std::string_view, Field> by_name_;
};

struct Exposure {
  std::int64_t endpoints = 0;
  std::set<std::string> ips;
};

Exposure read_exposure(const Field& service) {
  Exposure exposure;
  for (const Field& expose : service["expose"].items()) {
    for (const Field& to : expose["to"].items()) {
      const bool global = to["global"] && to["global"].boolean();
      const std::string ip = to["ip"] ? sdl::name_in(to["ip"]) : "";
      if (global) ++exposure.endpoints;
      if (ip.empty()) continue;
      if (!global) to.fail("an `ip` needs `global: true`");
      ++exposure.endpoints;
      exposure.ips.insert(ip);
      if (exposure.ips.size() > kMaxIpsOfService) {
        to.fail(fmt::format("a service has at most {} IPs", kMaxIpsOfService));
      }
    }
  }
  return exposure;
}

// From version 2.1, the services of one profile become one entry.
bool merges_services(const Field& version) {
  std::string_view spelt = text::trim(version.string());
  if (spelt.starts_with('v')) spelt.remove_prefix(1);
  const std::vector<std::string_view> parts = text::split(spelt, '.');
  if (spelt.find_first_not_of("0123456789.") != std::string_view::npos || parts[0] != "2") {
    version.fail("must be 2.0 or 2.1, not " + text::in_quotes(version.string()));
  }
  return parts.size() > 1 && parts[1].find_first_not_of('0') != std::string_view::npos;
}

class Reader {
 public:
  explicit Reader(const Field& root)
      : merges_(merges_services(root["version"])),
        services_(root["services"]),
        compute_(root["profiles"]["compute"]),
        placements_(root["profiles"]["placement"]) {
    notes_.add(
        "not checked: placement attributes, signedBy and the provider's advertised capabilities, "
        "which the provider matches before it asks bidgate");
    if (const Field reclamation = root["reclamation"]) {
      notes_.add(reclamation, "not checked: whether the provider offers this reclamation window");
    }
  }

  Sdl read(const Field& deployment) {
    const Index deployed(deployment);
    for (const auto& [name, service] : deployed.all()) {
      const Field& definition = services_.at(name, service);
      const Exposure exposure = read_exposure(definition);
      for (const Field& placed : service.members()) add(definition, exposure, placed);
    }
    if (groups_.empty()) deployment.fail("deploys no service");
    for (const auto& [name, service] : services_.all()) {
      if (deployed.all().contains(name)) continue;
      notes_.add(service, text::in_quotes(name) + " is not under `deployment`, so it is left out");
    }
    if (groups_.size() > 1) notes_.add("each placement is its own order, and was checked alone");

    Sdl result{{}, notes_.all()};
    for (auto& [name, group] : groups_) {
      try {
        validate(group.draft.order);
        group.draft.order.max_price = sdl_max_price(group.draft);
      } catch (const InputError& error) {
        deployment.fail(fmt::format("{} is too large: {}", text::in_quotes(name), error.what()));
      }
      result.groups.push_back({name, std::move(group.draft)});
    }
    return result;
  }

 private:
  struct Group {
    Index pricing;
    sdl::Requirements requirements;
    Draft draft;
    std::map<std::string, std::size_t> entry_of_profile;
  };

  void add(const Field& service, const Exposure& exposure, const Field& placed) {
    if (++placed_ > kMaxServices) {
      placed.fail(fmt::format("an SDL deploys at most {} services in all", kMaxServices));
    }
    const std::string profile = sdl::name_in(placed["profile"]);
    const std::int64_t count = placed["count"].parse(sdl::parse_whole);
    if (count == 0) placed["count"].fail("must be at least 1");

    Group& group = group_of(placed);
    if (!merges_ || !group.entry_of_profile.contains(profile)) {
      group.entry_of_profile[profile] = group.draft.entries.size();
      start_entry(group, profile, placed["profile"]);
    }
    const std::size_t index = group.entry_of_profile[profile];
    SdlEntry& entry = group.draft.entries[index];
    entry.services.push_back(sdl::key_of(service));
    std::set<std::string> ips = exposure.ips;
    ips.insert(entry.ips.begin(), entry.ips.end());
    if (ips.size() > kMaxIpsOfService) {
      placed.fail(fmt::format("a profile has at most {} IPs", kMaxIpsOfService));
    }
    entry.ips.assign(ips.begin(), ips.end());

    Service& resources = group.draft.order.services[index];
    resources.count += count;
    resources.endpoints += exposure.endpoints;
    resources.ips = std::ssize(ips);
    group.requirements.add(service, resources, notes_);
  }

  Group& group_of(const Field& placed) {
    const std::string name = sdl::key_of(placed);
    if (const auto found = groups_.find(name); found != groups_.end()) return found->second;
    if (groups_.size() == kMaxSdlGroups) {
      placed.fail(fmt::format("an SDL has at most {} placements", kMaxSdlGroups));
    }
    const Field& placement = placements_.at(name, placed);
    return groups_.emplace(name, Group{Index(placement["pricing"]), {placement, notes_}})
        .first->second;
  }

  void start_entry(Group& group, const std::string& name, const Field& user) {
    if (!profiles_.contains(name)) {
      profiles_[name] = sdl::read_profile(compute_.at(name, user), notes_);
    }
    const Field& price = group.pricing.at(name, user);
    const std::string denom = sdl::name_in(price["denom"]);
    const Decimal amount = price["amount"].decimal();
    if (amount > Decimal{kChainMaxAmount}) {
      notes_.add(price["amount"], fmt::format("Akash refuses an amount above {}", kChainMaxAmount));
    }

    Order& order = group.draft.order;
    if (!order.services.empty() && order.denom != denom) {
      price["denom"].fail(
          fmt::format("the prices of one placement need one denomination, and "
                      "another is in {}",
                      text::in_quotes(order.denom)));
    }
    order.denom = denom;
    order.services.push_back(profiles_[name].replica);
    order.services.back().count = 0;
    group.draft.entries.push_back({{}, name, amount, profiles_[name].volume_names});
  }

  bool merges_;
  Index services_;
  Index compute_;
  Index placements_;
  sdl::Notes notes_;
  std::map<std::string, sdl::Profile> profiles_;
  std::map<std::string, Group> groups_;
  std::size_t placed_ = 0;
};

std::vector<text::Value> documents_in(std::string_view yaml) {
  try {
    return text::parse_yaml_documents(yaml);
  } catch (const InputError& error) {
    // A limit that was passed is the cause, whatever the text is.
    const std::string_view cause = error.what();
    if (cause.find("limit") == cause.npos && cause.find("too much") == cause.npos) {
      sdl::refuse_other_text(yaml);
    }
    throw;
  }
}

}  // namespace

bool looks_like_sdl(const text::Value& document) {
  return document.find("kind") == nullptr && document.find("resources") == nullptr &&
         std::ranges::any_of(sdl::kSections, [&](std::string_view section) {
           return document.find(section) != nullptr;
         });
}

Sdl read_sdl(const text::Value& document) {
  sdl::require_sections(document);
  const Field root(document);
  return Reader(root).read(root["deployment"]);
}

Sdl parse_sdl(std::string_view yaml) {
  // Like the Go converter, this reads only the first document.
  const std::vector<text::Value> documents = documents_in(yaml);
  if (documents.empty()) return read_sdl({});
  Sdl sdl = read_sdl(documents.front());
  if (documents.size() > 1) {
    sdl.notes.push_back(fmt::format("line {}: Akash reads only the file's first document",
                                    documents[1].position.line));
  }
  return sdl;
}

}  // namespace bidgate::akash
