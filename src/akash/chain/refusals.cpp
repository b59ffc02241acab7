#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "attributes.h"
#include "bidgate/text/strings.h"

namespace bidgate::akash {
namespace {

constexpr std::size_t kProviderMaxVolumes = 4;
constexpr std::size_t kMaxCausesOfACode = 4;
constexpr std::size_t kMaxListed = 6;
constexpr std::size_t kMaxItemBytes = 100;

// Sorted, so that orders which differ only in sequence have one subject.
using Names = std::set<std::string>;

std::string listed(const Names& names, std::string_view between) {
  if (names.empty()) return "none";
  std::string text;
  std::size_t shown = 0;
  for (const std::string& name : names) {
    if (shown > 0) text += between;
    if (shown++ == kMaxListed) return text + fmt::format("{} more", names.size() - kMaxListed);
    text += text::printable(name, kMaxItemBytes);
  }
  return text;
}

std::string spelled(const Attribute& attribute) {
  return text::printable(attribute.key, kMaxItemBytes) + "=" +
         text::printable(attribute.value, kMaxItemBytes);
}

Names spellings(const std::vector<Attribute>& attributes) {
  Names names;
  for (const auto& [key, value] : attributes) names.insert(fmt::format("{}={}", key, value));
  return names;
}

std::string spelled(const std::vector<Attribute>& attributes) {
  return listed(spellings(attributes), " ");
}

// A short name stands only for what an SDL writes, so that it tells what to type. All else is shown
// as it is: "nvidia a100 80Gi", but "vendor/nvidia/model/A100=true".
std::string gpu_name(const Attribute& wanted) {
  const Card card = card_in_key(wanted.key).value_or(Card{});
  std::string key = "vendor/" + card.vendor + "/model/" + (card.model.empty() ? "*" : card.model);
  if (!card.ram.empty()) key += "/ram/" + card.ram;
  if (!card.interface.empty()) key += "/interface/" + card.interface;
  if (wanted != Attribute{key, "true"}) return wanted.key + "=" + wanted.value;
  if (card.model.empty()) return fmt::format("any {} GPU", describe(card));
  return card.vendor + " " + describe(card);
}

// Likewise "beta3", but "class=beta3 persistent=false".
std::string storage_name(const std::vector<Attribute>& volume) {
  const std::string name(value_of(volume, "class"));
  const Names usual{"class=" + name, name == kRamClass ? "persistent=false" : "persistent=true"};
  return !name.empty() && spellings(volume) == usual ? text::printable(name, kMaxItemBytes)
                                                     : spelled(volume);
}

Attribute in_lower_case(const Attribute& attribute) {
  return {text::lower(attribute.key), text::lower(attribute.value)};
}

// A long list is cut short, so an offer that differs only in case is shown by itself.
std::string gpus_in_place_of(std::vector<Attribute> wanted, const std::vector<Attribute>& offers) {
  std::ranges::transform(wanted, wanted.begin(), in_lower_case);
  for (const Attribute& offer : offers) {
    const std::array lower{in_lower_case(offer)};
    const AttributeIndex index(lower);
    if (std::ranges::any_of(wanted, [&](const Attribute& one) { return index.has(one); })) {
      return spelled(offer) + ", which differs in case";
    }
  }
  return listed(spellings(offers), ", ");
}

// Those under `folder`, without it.
std::vector<Attribute> attributes_under(std::string_view folder,
                                        const std::vector<Attribute>& all) {
  std::vector<Attribute> inside;
  for (const auto& [key, value] : all) {
    if (key.starts_with(folder)) inside.push_back({key.substr(folder.size()), value});
  }
  return inside;
}

// Each is the keys of one capabilities/storage/NAME/.
std::map<std::string, std::vector<Attribute>> storage_offers(const std::vector<Attribute>& all) {
  std::map<std::string, std::vector<Attribute>> offers;
  for (const auto& [key, value] : attributes_under("capabilities/storage/", all)) {
    const std::vector<std::string_view> parts = text::split(key, '/');
    if (parts.size() == 2) offers[std::string(parts[0])].push_back({std::string(parts[1]), value});
  }
  return offers;
}

class Refusals {
 public:
  Refusals(const Group& group, const ProviderListing& provider)
      : group_(group), provider_(provider) {
    check_attributes();
    check_storage();
    check_gpus();
    check_volume_counts();
    check_auditors();
    if (!group.valid()) add(causes::kInvalid, "", "bidgate cannot judge it: " + group.fault);
  }

  std::vector<Cause> take() { return std::move(causes_); }

 private:
  bool has_room_for(std::string_view code) const {
    return std::cmp_less(std::ranges::count(causes_, code, &Cause::code), kMaxCausesOfACode);
  }

  void add(std::string_view code, std::string subject, std::string message) {
    const auto same = [&](const Cause& old) { return old.code == code && old.subject == subject; };
    if (!has_room_for(code) || std::ranges::any_of(causes_, same)) return;
    causes_.push_back({std::string(code), std::move(subject), std::move(message)});
  }

  void check_attributes() {
    const AttributeIndex ours(provider_.attributes);
    for (const Attribute& wanted : std::set(group_.required.begin(), group_.required.end())) {
      if (ours.has(wanted)) {
        advertised_.push_back(wanted);
      } else if (has_room_for(causes::kAttribute)) {
        add(causes::kAttribute, spelled(wanted),
            fmt::format("it requires {}, and we advertise {}", spelled(wanted),
                        in_place_of(wanted)));
      }
    }
  }

  // A key in another case is the likeliest slip.
  std::string in_place_of(const Attribute& wanted) const {
    const std::string key = text::lower(wanted.key);
    for (const Attribute& ours : provider_.attributes) {
      if (text::lower(ours.key) == key) return spelled(ours);
    }
    return "no such attribute";
  }

  void check_storage() {
    std::vector<AttributeIndex> indexes;
    Names ours;
    const auto offers = storage_offers(provider_.attributes);
    for (const auto& [name, attributes] : offers) {
      indexes.emplace_back(attributes);
      ours.insert(spelled(attributes));
    }
    for (const Group::Wants& wants : group_.wants) {
      for (const std::vector<Attribute>& volume : wants.volumes) {
        const auto suits = [&](const AttributeIndex& offer) {
          return !offer.first_missing(volume);
        };
        if (volume.empty() || std::ranges::any_of(indexes, suits)) continue;
        add(causes::kCapability, storage_name(volume),
            fmt::format("it needs storage with {}, and we advertise {}", spelled(volume),
                        listed(ours, ", ")));
      }
    }
  }

  void check_gpus() {
    const auto offers = attributes_under("capabilities/gpu/", provider_.attributes);
    const AttributeIndex ours(offers);
    const auto offered = [&](const Attribute& wanted) { return ours.has(wanted); };
    for (const Group::Wants& wants : group_.wants) {
      if (wants.gpu.empty() || std::ranges::any_of(wants.gpu, offered)) continue;
      // Keys such as interconnect/group are no choice of card.
      std::vector<Attribute> wanted = wants.gpu;
      std::erase_if(wanted, [](const Attribute& one) { return !card_in_key(one.key); });
      if (wanted.empty()) wanted = wants.gpu;
      Names names;
      for (const Attribute& one : wanted) names.insert(gpu_name(one));
      if (!has_room_for(causes::kCapability)) return;
      add(causes::kCapability, listed(names, causes::kOr),
          fmt::format("it needs {}, and under capabilities/gpu we advertise {}",
                      listed(spellings(wanted), causes::kOr), gpus_in_place_of(wanted, offers)));
    }
  }

  void check_volume_counts() {
    for (const Group::Wants& wants : group_.wants) {
      if (wants.volumes.size() <= kProviderMaxVolumes) continue;
      add(causes::kInvalid, fmt::format("more than {} volumes", kProviderMaxVolumes),
          fmt::format("a service has {} volumes, and the provider takes {} at most",
                      wants.volumes.size(), kProviderMaxVolumes));
    }
  }

  void check_auditors() {
    if (group_.all_of.empty() && group_.any_of.empty()) return;
    for (const Audit& audit : provider_.audits) audits_[audit.auditor] = &audit;
    for (const std::string& auditor : Names(group_.all_of.begin(), group_.all_of.end())) {
      check_one_has_signed({auditor});
    }
    if (!group_.any_of.empty()) check_one_has_signed({group_.any_of.begin(), group_.any_of.end()});
  }

  // An attribute that we lack is a cause already, so only those that we advertise are looked for.
  void check_one_has_signed(const Names& auditors) {
    if (!has_room_for(causes::kAuditor)) return;
    // Of those that know us, the one with the least left to sign.
    const Audit* nearest = nullptr;
    std::vector<Attribute> to_sign;
    for (const std::string& auditor : auditors) {
      const auto audit = audits_.find(auditor);
      if (audit == audits_.end()) continue;
      const AttributeIndex has_signed(audit->second->attributes);
      std::vector<Attribute> missing = advertised_;
      std::erase_if(missing, [&](const Attribute& one) { return has_signed.has(one); });
      if (nearest != nullptr && missing.size() >= to_sign.size()) continue;
      nearest = audit->second;
      to_sign = std::move(missing);
    }
    const std::string wanted = listed(auditors, causes::kOr);
    const auto refuse = [&](std::string subject, const std::string& lack) {
      add(causes::kAuditor, std::move(subject),
          fmt::format("it requires an audit by {}, and {}", wanted, lack));
    };
    if (nearest == nullptr) {
      Names ours;
      for (const Audit& audit : provider_.audits) ours.insert(audit.auditor);
      return refuse(wanted, ours.empty() ? "nobody has audited us"
                                         : "we are audited only by " + listed(ours, ", "));
    }
    const std::string name = text::printable(nearest->auditor, kMaxItemBytes);
    for (const Attribute& attribute : to_sign) {
      refuse(fmt::format("{}{}{}", name, causes::kToSign, spelled(attribute)),
             fmt::format("{} has not signed our {}", auditors.size() == 1 ? "that auditor" : name,
                         spelled(attribute)));
    }
  }

  const Group& group_;
  const ProviderListing& provider_;
  std::vector<Attribute> advertised_;  // The required attributes that we have.
  std::map<std::string_view, const Audit*> audits_;
  std::vector<Cause> causes_;
};

}  // namespace

std::vector<Cause> refusals_before_hook(const Group& group, const ProviderListing& provider) {
  return Refusals(group, provider).take();
}

}  // namespace bidgate::akash
