#include "updates.h"

#include <algorithm>

namespace bidgate::cluster {
namespace {

using namespace std::chrono_literals;

// A controller replaces a pod within a second. This allows for its backoff, or a new leader.
constexpr Duration kKeptFor = 2min;
// The kubelet takes a moment to report a pod that it had to kill.
constexpr Duration kPastGrace = 5s;

bool stays(const Pod* pod) {
  return pod != nullptr && pod->lease && !pod->stopping();
}

// Its node, or the one that it was steered to. Empty if it has neither.
const std::string& place_of(const Pod& pod) {
  return pod.node.empty() ? pod.preferred_node : pod.node;
}

bool has_two_revisions(std::span<const PodTable::Seat> seats) {
  return !seats.empty() && seats.front().revision != seats.back().revision;
}

}  // namespace

void Updates::pod_changed(const Pod* before, const Pod* after, Time now) {
  if (stays(before) && !stays(after)) return left(*before, after, now);
  if (before != nullptr && before->stopping() && (after == nullptr || stays(after))) {
    const auto entry = book_.find({before->namespace_name, group_of(*before)});
    if (entry != book_.end()) {
      for (Vacancy& vacancy : entry->second.vacancies) {
        if (vacancy.pod == before->name) mark_gone(vacancy, now);
      }
    }
  }
  if (stays(after) && !stays(before)) arrived(*after);
}

void Updates::pods_listed(const PodTable& old, Time now) {
  const PodTable& pods = inventory_.pods();
  for (auto entry = book_.begin(); entry != book_.end(); entry = erase_if_done(entry)) {
    Update& update = entry->second;
    while (!update.vacancies.empty() && places(update) > update.replicas) close(update, 0);
    for (Vacancy& vacancy : update.vacancies) {
      if (!pods.stopping().contains({update.lease, vacancy.pod})) mark_gone(vacancy, now);
    }
  }
  // A list does not tell whether these have been replaced already.
  for (const auto& key : pods.stopping()) {
    if (old.stopping().contains(key) || !lives(key.first)) continue;
    const Pod pod = *pods.find(key.first, key.second);
    Update& update = entry_for(pod, 0)->second;
    if (std::ranges::count(update.vacancies, pod.name, &Vacancy::pod) > 0) continue;
    open(update, pod, now);
    update.replicas = std::max(update.replicas, places(update));
  }
}

void Updates::leases_listed() {
  for (auto entry = book_.begin(); entry != book_.end();) {
    entry = lives(entry->second.lease) ? std::next(entry) : erase(entry);
  }
}

void Updates::end_lease(const std::string& lease) {
  auto entry = book_.lower_bound({lease, 0});
  while (entry != book_.end() && entry->second.lease == lease) entry = erase(entry);
}

bool Updates::expire(Time now) {
  if (now < next_expiry_) return false;
  next_expiry_ = Time::max();
  bool changed = false;
  for (auto entry = book_.begin(); entry != book_.end(); entry = erase_if_done(entry)) {
    Update& update = entry->second;
    for (std::size_t at = update.vacancies.size(); at-- > 0;) {
      const std::optional<Time> gone = update.vacancies[at].gone;
      if (gone && now - *gone >= kKeptFor) {
        close(update, at);
        changed = true;
      } else if (gone) {
        next_expiry_ = std::min(next_expiry_, *gone + kKeptFor);
      }
    }
  }
  return changed;
}

Vacancy* Updates::vacancy_for(const Pod& pod, Time since) {
  const auto entry = entry_to_join(pod);
  if (entry == book_.end()) return nullptr;
  // A StatefulSet's pod comes back under its name.
  const auto rank = [&](const Vacancy& vacancy) {
    return std::tuple{vacancy.pod != pod.name, !vacancy.gone, vacancy.wait_until};
  };
  Vacancy* best = nullptr;
  for (Vacancy& vacancy : entry->second.vacancies) {
    if (vacancy.handed_out < since && (best == nullptr || rank(vacancy) < rank(*best))) {
      best = &vacancy;
    }
  }
  return best;
}

std::vector<const Vacancy*> Updates::vacancies_of(const std::string& lease) const {
  std::vector<const Vacancy*> found;
  for (auto entry = book_.lower_bound({lease, 0});
       entry != book_.end() && entry->first.first == lease; ++entry) {
    for (const Vacancy& vacancy : entry->second.vacancies) found.push_back(&vacancy);
  }
  return found;
}

std::vector<Update> Updates::save() const {
  std::vector<Update> saved;
  saved.reserve(book_.size());
  for (const auto& [key, update] : book_) saved.push_back(update);
  return saved;
}

void Updates::restore(const std::vector<Update>& saved) {
  while (!book_.empty()) erase(book_.begin());
  for (const Update& update : saved) {
    const auto [entry, added] = book_.try_emplace({update.lease, update.group}, update);
    if (!added) continue;
    for (Vacancy& vacancy : entry->second.vacancies) {
      if (const auto gone = std::exchange(vacancy.gone, std::nullopt)) mark_gone(vacancy, *gone);
    }
  }
}

// The pods may be listed before the namespaces are.
bool Updates::lives(const std::string& lease) const {
  const Lease* const known = inventory_.leases().find(lease);
  return known == nullptr ? !inventory_.listed(Kind::Namespaces) : !known->closing;
}

Updates::Book::iterator Updates::entry_for(const Pod& pod, std::int64_t replicas) {
  const ReplicaGroup group = group_of(pod);
  return book_.try_emplace({pod.namespace_name, group}, Update{pod.namespace_name, group, replicas})
      .first;
}

std::int64_t Updates::places(const Update& update) const {
  return std::ssize(inventory_.pods().seats(update.lease, update.group)) +
         std::ssize(update.vacancies);
}

// An update may rename a service. The old one then has only vacancies, of the new one's size.
Updates::Book::iterator Updates::entry_to_join(const Pod& pod) {
  const PodTable& pods = inventory_.pods();
  const auto own = book_.find({pod.namespace_name, group_of(pod)});
  const auto older = [&](const PodTable::Seat& seat) { return seat.revision != pod.revision; };
  if (own != book_.end() ||
      std::ranges::any_of(pods.seats(pod.namespace_name, group_of(pod)), older)) {
    return own;
  }
  for (auto entry = book_.lower_bound({pod.namespace_name, 0});
       entry != book_.end() && entry->second.lease == pod.namespace_name; ++entry) {
    const Update& update = entry->second;
    if (!update.vacancies.empty() && update.vacancies.front().request == pod.request &&
        pods.seats(update.lease, update.group).empty()) {
      return entry;
    }
  }
  return book_.end();
}

void Updates::arrived(const Pod& pod) {
  const auto entry = entry_to_join(pod);
  if (entry == book_.end()) {
    // A Deployment that surges makes the new pod first, so the old one will leave no vacancy.
    const auto seats = inventory_.pods().seats(pod.namespace_name, group_of(pod));
    if (has_two_revisions(seats) && lives(pod.namespace_name))
      entry_for(pod, std::ssize(seats) - 1);
    return;
  }
  std::vector<Vacancy>& vacancies = entry->second.vacancies;
  if (!vacancies.empty()) {
    const std::string& node = place_of(pod);
    const auto taken = std::ranges::min_element(vacancies, {}, [&](const Vacancy& vacancy) {
      return std::tuple{vacancy.pod != pod.name, !vacancy.gone || vacancy.node != node,
                        vacancy.handed_out == Time{}};
    });
    close(entry->second, taken - vacancies.begin());
  }
  erase_if_done(entry);
}

void Updates::left(const Pod& pod, const Pod* stopping, Time now) {
  if (!lives(pod.namespace_name)) return;
  const auto staying = std::ssize(inventory_.pods().seats(pod.namespace_name, group_of(pod)));
  const auto entry = entry_for(pod, staying + 1);
  if (!place_of(pod).empty() && places(entry->second) < entry->second.replicas) {
    const bool still_there = stopping != nullptr && stopping->stopping();
    Vacancy& vacancy = open(entry->second, still_there ? *stopping : pod, now);
    if (!still_there) mark_gone(vacancy, now);
  }
  erase_if_done(entry);
}

Vacancy& Updates::open(Update& update, const Pod& pod, Time now) {
  const std::string& node = place_of(pod);
  const std::chrono::seconds grace(
      std::min(pod.grace_seconds.value_or(0), (kLongestWait - kPastGrace) / 1s));
  update.vacancies.push_back(
      {pod.name, node, pod.request,
       pod.request.gpus > 0 ? inventory_.cards_of(node) : std::vector<Card>{},
       now + grace + kPastGrace});
  update.vacancies.back().devices = pod.devices();
  return update.vacancies.back();
}

void Updates::mark_gone(Vacancy& vacancy, Time now) {
  if (vacancy.gone) return;
  vacancy.gone = now;
  inventory_.add_kept(vacancy.node, vacancy.request, vacancy.devices);
  next_expiry_ = std::min(next_expiry_, now + kKeptFor);
}

void Updates::close(Update& update, std::size_t vacancy) {
  const auto closing = update.vacancies.begin() + static_cast<std::ptrdiff_t>(vacancy);
  if (closing->gone)
    inventory_.add_kept(closing->node, closing->request * -1, closing->devices * -1);
  update.vacancies.erase(closing);
}

Updates::Book::iterator Updates::erase(Book::iterator entry) {
  Update& update = entry->second;
  while (!update.vacancies.empty()) close(update, update.vacancies.size() - 1);
  return book_.erase(entry);
}

Updates::Book::iterator Updates::erase_if_done(Book::iterator entry) {
  const Update& update = entry->second;
  const bool surging = places(update) > update.replicas &&
                       has_two_revisions(inventory_.pods().seats(update.lease, update.group));
  return update.vacancies.empty() && !surging ? book_.erase(entry) : std::next(entry);
}

}  // namespace bidgate::cluster
