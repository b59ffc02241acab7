#include "bidgate/reports/why.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "bidgate/policy/price.h"
#include "bidgate/text/strings.h"
#include "bidgate/text/timestamp.h"

namespace bidgate::reports {
namespace {

// A provider sends its bid within seconds of the hook's answer. Health waits as long.
constexpr Duration kBidIsDue = std::chrono::seconds(60);
constexpr std::ptrdiff_t kMostNamesTold = 4;
constexpr std::ptrdiff_t kMostReasonsTold = 32;

std::string in_utc(Time time) {
  std::string words = text::format_time(time).substr(0, 19) + " UTC";
  words[words.find('T')] = ' ';
  return words;
}

std::string first_few(const std::set<std::string>& names) {
  const auto end = std::next(names.begin(), std::min(std::ssize(names), kMostNamesTold));
  return fmt::format("{}{}", fmt::join(names.begin(), end, " and "),
                     end == names.end() ? "" : ", ...");
}

std::string what_was_asked(const Order& order, const api::OrderTotals& total) {
  std::set<std::string> classes;
  for (const Service& service : order.services) {
    for (const Volume& volume : service.volumes) {
      if (volume.persistent()) classes.insert(volume.storage_class);
    }
  }
  std::string words =
      fmt::format("It asked for {}, with {}{} CPU, {} of memory",
                  counted(total.replicas, "replica"), total.replicas > 1 ? "a total of " : "",
                  format_cpus(total.size.cpu_millis), format_bytes(total.size.memory_bytes));
  if (total.gpus > 0) words += ", " + counted(total.gpus, "GPU");
  if (total.cards) words += " (" + *total.cards + ")";
  if (!classes.empty()) {
    words +=
        fmt::format(", {} of {}", format_bytes(total_persistent_bytes(order)), first_few(classes));
  }
  if (total_ips(order) > 0) words += ", " + counted(total_ips(order), "IP");
  return words + fmt::format(", for at most {} {} a block.", order.max_price.str(), order.denom);
}

std::string price_words(Decimal price, const std::optional<api::Money>& usd_per_month,
                        const api::ChainOrder& told) {
  return fmt::format("{} {} a block{}", price.str(), told.denom.value_or(""),
                     usd_per_month ? " ($" + usd_per_month->str() + " a month)" : "");
}

std::string margin_words(Decimal ours, Decimal winning) {
  if (ours == winning) return "Our price was the same.";
  const Decimal gap = std::max(ours, winning) - std::min(ours, winning);
  std::string words = "Our price was " + gap.str();
  if (!winning.is_zero()) {
    words += fmt::format(" ({:.1f}%)", 100 * static_cast<double>(gap.attos()) /
                                           static_cast<double>(winning.attos()));
  }
  return words + (ours > winning ? " higher." : " lower, so the tenant chose by something else.");
}

// With a space before it. Empty if it would only repeat the winning bid.
std::string rivals_words(const OrderStory& story) {
  if (!story.lowest_rival) return "";
  const std::string lowest = story.lowest_rival->amount.str();
  if (story.rival_bids > 1) {
    return fmt::format(" Others made {} bids, the lowest at {}.", story.rival_bids, lowest);
  }
  return story.lease && !story.lease->ours ? "" : " One other provider bid, at " + lowest + ".";
}

// The words for one story, from the figures that have been worked out for it.
class Narrator {
 public:
  Narrator(const OrderStory& story, api::ChainOrder& told) : story_(story), told_(told) {}

  void our_part(Time read_to, Time now) {
    if (story_.our_bid) return our_bid();
    if (!story_.call) return no_call();
    if (!story_.call->price) return say_reasons("bidgate declined it, for");
    say(fmt::format("bidgate priced it at {}, but {}", our_price(), no_bid(read_to, now)));
    say_observed();
  }

  void ending() {
    const std::string rivals = rivals_words(story_);
    if (!story_.lease) {
      if (story_.our_bid_closed) say("Our bid was closed before any lease.");
      return say((story_.closed ? "It was closed with no lease." : "It has no lease yet.") +
                 rivals);
    }
    const ChainLease& lease = *story_.lease;
    const std::string price = price_words(lease.price.amount, told_.winning_usd_per_month, told_);
    if (story_.our_bid_closed) say("Our bid was closed before the lease.");
    if (lease.ours) {
      say(fmt::format("We won the lease, at {}.{}", price, rivals));
    } else if (story_.our_bid && !story_.our_bid_closed) {
      say(fmt::format("We lost to {}, at {}. {}{}", lease.provider, price,
                      margin_words(*told_.our_price, lease.price.amount), rivals));
    } else {
      say(fmt::format("It was leased to {}, at {}.{}", lease.provider, price, rivals));
    }
    if (lease.ended) say("The lease ended at " + in_utc(*lease.ended) + ".");
  }

  void looked_up() {
    for (const auto& [code, message] : told_.reasons) {
      if (code == causes::kNotRunning) continue;
      say(fmt::format("The provider would refuse it, for {}: {}", code, message));
    }
    if (!story_.our_bid) {
      say("The chain has no bid of ours for it.");
      if (story_.lease) say("It is leased to another provider.");
    } else if (story_.lease) {
      say(fmt::format("We bid {}, and {}.", our_price(), story_.lease->ours ? "won" : "lost"));
    } else {
      say(fmt::format(
          "We bid {}. That bid is {}.", our_price(),
          story_.our_bid_closed ? "closed, which it also is after a lease of ours" : "open"));
    }
    if (story_.closed) say("The order is closed.");
  }

 private:
  void say(std::string sentence) { told_.story.push_back(std::move(sentence)); }
  void say_reasons(std::string_view opening) {
    for (const auto& [code, message] : told_.reasons) {
      say(fmt::format("{} {}: {}", opening, code, message));
      opening = "Also for";
    }
  }
  void say_observed() { say_reasons("In enforce mode it would have been declined, for"); }
  std::string our_price() const {
    return price_words(*told_.our_price, told_.our_usd_per_month, told_);
  }

  std::string no_bid(Time read_to, Time now) const {
    const Time due = story_.call->time + kBidIsDue;
    if (story_.lease || story_.closed || read_to >= due) {
      return "no bid of ours appeared on the chain. The provider's log says why.";
    }
    if (now < due) return "our bid is not on the chain yet.";
    return "no bid of ours appeared on the chain up to the last block read, at " + in_utc(read_to) +
           ".";
  }

  void our_bid() {
    say("We bid " + our_price() + ".");
    if (story_.call && story_.call->price) return say_observed();
    if (story_.call) return say_reasons("The provider bid although bidgate declined it, for");
    say(has_cause(story_.causes, causes::kNotRunning)
            ? "bidgate was not answering then, so it cannot tell where that price came from."
            : "The provider bid without asking bidgate: the hook is not installed, or it fell "
              "back to another script.");
  }

  void no_call() {
    if (story_.causes.empty()) {
      say("The hook has not been called for it, and bidgate has yet to find out why.");
    } else if (has_cause(story_.causes, causes::kNotRunning) ||
               has_cause(story_.causes, causes::kNotChecked) ||
               has_cause(story_.causes, causes::kUnexplained)) {
      say_reasons("bidgate saw no call of the hook for it, and lists it as");
    } else {
      say_reasons("The provider refused it before the hook, for");
    }
  }

  const OrderStory& story_;
  api::ChainOrder& told_;
};

// Its story so far is what was asked.
api::ChainOrder figures_of(const OrderStory& story, const policy::Settings& settings) {
  const auto usd_of = [&](Decimal per_block) -> std::optional<api::Money> {
    if (!story.usd_per_coin) return std::nullopt;
    return api::Money{
        policy::usd_a_month(per_block, *story.usd_per_coin, settings.pricing.blocks_per_month)};
  };
  const OrderNumber& number = story.id.number;
  api::ChainOrder told{story.id.owner, std::to_string(number.dseq), number.gseq, number.oseq,
                       std::string(name_of(outcome_of(story)))};
  if (story.call || !story.our_bid) {
    for (const Cause& cause :
         api::first_of(story.call ? story.call->reasons : story.causes, kMostReasonsTold)) {
      told.reasons.push_back({cause.code, cause.message});
    }
  }
  const Order* const order = order_in(story);
  if (order != nullptr && !order->services.empty()) {
    told.denom = order->denom;
    told.request = api::totals_of(*order, settings.overcommit);
    told.story.push_back(what_was_asked(*order, *told.request));
    if (settings.overcommit != Overcommit{}) told.story.back() += " Sizes are after overcommit.";
  }
  if (story.call) {
    told.asked = story.call->time;
    told.our_price = story.call->price;
  }
  if (story.lowest_rival) {
    told.denom = story.lowest_rival->denom;
    told.lowest_rival_price = story.lowest_rival->amount;
  }
  if (story.our_bid) {
    told.denom = story.our_bid->denom;
    told.our_price = story.our_bid->amount;
    told.our_bid_placed = true;
  }
  if (told.our_price) told.our_usd_per_month = usd_of(*told.our_price);
  // A look-up can tell that we lost, but not to whom.
  if (story.lease && !story.lease->provider.empty()) {
    told.denom = story.lease->price.denom;
    told.winner = story.lease->provider;
    told.winning_price = {story.lease->price.amount};
    told.winning_usd_per_month = usd_of(story.lease->price.amount);
  }
  return told;
}

std::string what_was_read(const ChainPosition& position) {
  return fmt::format(
      "bidgate has read {} from {} to block {}, at {}{}. It drops the oldest orders to keep its "
      "limits.",
      position.network, in_utc(position.first_block_time), position.height,
      in_utc(position.block_time),
      position.blocks_missed > 0 ? ", but for " + counted(position.blocks_missed, "block") : "");
}

}  // namespace

api::ChainOrder tell_story(const OrderStory& story, Time read_to, Time now,
                           const policy::Settings& settings) {
  api::ChainOrder told = figures_of(story, settings);
  told.rival_bids = story.rival_bids;
  told.closed = story.closed;
  if (story.lease) told.leased = story.lease->started;
  if (story.seen_created) told.created = story.created;
  told.story.insert(told.story.begin(),
                    story.seen_created
                        ? "It was posted at " + in_utc(story.created) + "."
                        : "It was posted in a block that bidgate has not read, before " +
                              in_utc(story.created) + ", so some bids may be missing.");
  Narrator narrator(story, told);
  narrator.our_part(read_to, now);
  narrator.ending();
  return told;
}

api::ChainOrders report_orders(const journal::StoryStore& store, const OrderQuestion& question,
                               Time now, const policy::Settings& settings) {
  const ChainPosition position = store.position();
  if (position.first_block_time == Time{}) return {.lag = "bidgate has read no block yet"};
  std::vector<OrderStory> stories;
  if (question.owner.empty() || !question.gseq || !question.oseq) {
    stories = store.of_deployment(question.dseq, question.owner);
  } else if (auto one =
                 store.find({question.owner, {question.dseq, *question.gseq, *question.oseq}})) {
    stories.push_back(std::move(*one));
  }
  api::ChainOrders report;
  for (const OrderStory& story : stories) {
    if (!question.matches(story.id)) continue;
    report.orders.push_back(tell_story(story, position.block_time, now, settings));
  }
  if (std::ssize(stories) == journal::StoryStore::kMostOfDeployment) {
    report.notes.push_back(fmt::format(
        "Only the last {} orders with this dseq were read. To find another, give its {}.",
        stories.size(), question.owner.empty() ? "owner" : "gseq and oseq"));
  }
  if (report.orders.empty()) report.notes.push_back(what_was_read(position));
  return report;
}

api::ChainOrders report_looked_up(const std::vector<OrderStory>& found,
                                  const OrderQuestion& question, const policy::Settings& settings) {
  api::ChainOrders report;
  for (const OrderStory& story : found) {
    if (!question.matches(story.id)) continue;
    api::ChainOrder& told = report.orders.emplace_back(figures_of(story, settings));
    Narrator(story, told).looked_up();
  }
  if (!report.orders.empty()) {
    report.notes.emplace_back(
        "This is from the RPC node, since bidgate has no record of it. So the times, the other "
        "bids, and whether the hook was called are not known.");
  }
  return report;
}

}  // namespace bidgate::reports
