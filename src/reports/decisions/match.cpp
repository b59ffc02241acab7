#include "match.h"

#include <fmt/core.h>

#include <algorithm>

#include "bidgate/model/input_error.h"
#include "bidgate/text/strings.h"

namespace bidgate::reports {
namespace {

constexpr std::size_t kMostSearchBytes = 200;
constexpr std::size_t kMostSearchWords = 12;
constexpr std::size_t kMostVendorBytes = 64;

// The word is in lower case.
bool has_word(std::string_view text, std::string_view word) {
  const auto same = [](char in_text, char in_word) {
    return (in_text >= 'A' && in_text <= 'Z' ? in_text - 'A' + 'a' : in_text) == in_word;
  };
  return std::search(text.begin(), text.end(), word.begin(), word.end(), same) != text.end();
}

// An address is random letters and digits, so a short word such as "t4" is in many by chance, and
// "h100" in each that starts "akash100".
bool names_owner(std::string_view owner, std::string_view word) {
  constexpr std::string_view kPrefix = "akash1";
  constexpr std::size_t kLeastAtAnEnd = 3, kLeastAnywhere = 5;
  const auto starts = [&] { return has_word(owner.substr(0, word.size()), word); };
  if (starts()) return true;
  if (owner.starts_with(kPrefix)) owner.remove_prefix(kPrefix.size());
  if (word.size() >= kLeastAnywhere) return has_word(owner, word);
  return word.size() >= kLeastAtAnEnd && word.size() <= owner.size() &&
         (starts() || has_word(owner.substr(owner.size() - word.size()), word));
}

// A message quotes figures and the models of other nodes, so "a100" would find orders without one.
bool is_for_messages(std::string_view word) {
  return word.find_first_of("0123456789") == std::string_view::npos;
}

bool has_node(const std::vector<journal::Placed>& placement, std::string_view word) {
  return std::ranges::any_of(
      placement, [&](const journal::Placed& part) { return has_word(part.node, word); });
}

void add_code(Hit& hit, std::string_view name) {
  if (const auto code = policy::reason_code_named(name)) hit.codes.set(std::size_t(*code));
}

struct Plain {
  Time time;
  std::string_view owner;
  bool has_gpus = false;
};

// `found` looks for a word in the rest of the decision.
std::optional<Hit> if_matching(const Matcher& matcher, const Hit& hit, const Plain& plain,
                               const auto& found) {
  const DecisionFilter& filter = matcher.filter;
  const auto anywhere = [&](const std::string& word) {
    const auto deployment = matcher.deployments.find(plain.time);
    return (deployment != matcher.deployments.end() && deployment->second == word) ||
           names_owner(plain.owner, word) || found(word);
  };
  const bool matches =
      (!filter.bid || *filter.bid == hit.bid) &&
      (!filter.would_decline || *filter.would_decline == (hit.bid && hit.codes.any())) &&
      (!filter.gpu || *filter.gpu == plain.has_gpus) &&
      (!filter.owner || *filter.owner == plain.owner) &&
      (!filter.code || hit.codes[std::size_t(*filter.code)]) &&
      std::ranges::all_of(filter.words, anywhere);
  return matches ? std::optional(hit) : std::nullopt;
}

}  // namespace

std::string vendors_in(const Order& order) {
  std::string vendors;
  for (const Service& service : order.services) {
    for (const Card& card : service.cards) {
      if (service.gpus > 0 && vendors.size() + card.vendor.size() < kMostVendorBytes &&
          vendors.find(card.vendor) == std::string::npos) {
        vendors.append(card.vendor).append(" ");
      }
    }
  }
  return vendors;
}

std::vector<std::string> search_words_in(std::string_view text) {
  const std::string lowered = text::lower(text);
  std::vector<std::string> words;
  for (const std::string_view part : text::split(lowered, ' ')) {
    if (const std::string_view word = text::trim(part); !word.empty()) words.emplace_back(word);
  }
  if (text.size() > kMostSearchBytes || words.size() > kMostSearchWords) {
    throw InputError(fmt::format("a search has at most {} words and {} bytes", kMostSearchWords,
                                 kMostSearchBytes));
  }
  return words;
}

std::optional<Hit> Matcher::match(const RecentDecision& recent) const {
  const api::DecisionRecord& record = recent.record;
  Hit hit{record.decision.bid};
  for (const api::Reason& reason : record.decision.reasons) add_code(hit, reason.code);
  const auto found = [&](std::string_view word) {
    const auto in_reason = [&](const api::Reason& reason) {
      return has_word(reason.code, word) ||
             (is_for_messages(word) && has_word(reason.message, word));
    };
    return std::ranges::any_of(record.decision.reasons, in_reason) ||
           has_word(record.request.cards.value_or(""), word) || has_word(recent.vendors, word) ||
           has_node(record.placement, word);
  };
  return if_matching(*this, hit, {record.time, record.owner, record.request.gpus > 0}, found);
}

std::optional<Hit> Matcher::match(const journal::OrderRow& row) const {
  Hit hit{row.bid};
  for (std::string_view rest = row.codes; !rest.empty();) {
    const std::size_t end = std::min(rest.find(','), rest.size());
    add_code(hit, rest.substr(0, end));
    rest.remove_prefix(std::min(end + 1, rest.size()));
  }
  std::optional<journal::Answered> answer;
  const auto found = [&](std::string_view word) {
    if (has_word(row.codes, word) || (is_for_messages(word) && has_word(row.why, word)))
      return true;
    // Decoding would be most of a search's time.
    if (!has_word(row.detail, word)) return false;
    if (!answer) answer = row.decoded();
    return has_word(api::name_cards(answer->order), word) ||
           has_word(vendors_in(answer->order), word) || has_node(answer->placement, word);
  };
  return if_matching(*this, hit, {row.time, row.owner, row.has_gpus}, found);
}

}  // namespace bidgate::reports
