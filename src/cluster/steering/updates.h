#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "bidgate/cluster/update.h"
#include "inventory/inventory.h"

namespace bidgate::cluster {

// Keeps a lease's room while its pods are replaced. Only the watch can open a vacancy, so no
// admission review takes room from bids.
//
//     its pod is deleted              that pod has gone
//   --------------------> STOPPING --------------------> GONE: its room is kept
//                            |                            |
//                            +----------------------------+--> a new pod comes, or the lease closes
//                                                         +--> two minutes pass
class Updates {
 public:
  explicit Updates(Inventory& inventory) : inventory_(inventory) {}

  // For after the inventory has changed. Either pod may be null.
  void pod_changed(const Pod* before, const Pod* after, Time now);
  void pods_listed(const PodTable& old, Time now);
  void leases_listed();
  void end_lease(const std::string& lease);
  // Says whether any room was given up.
  bool expire(Time now);

  // The vacancy that this new pod is likeliest to be for, of those handed out before `since`.
  Vacancy* vacancy_for(const Pod& pod, Time since);

  std::vector<const Vacancy*> vacancies_of(const std::string& lease) const;

  std::vector<Update> save() const;
  void restore(const std::vector<Update>& saved);

 private:
  using Book = std::map<std::pair<std::string, ReplicaGroup>, Update>;

  bool lives(const std::string& lease) const;
  Book::iterator entry_for(const Pod& pod, std::int64_t replicas);
  Book::iterator entry_to_join(const Pod& pod);
  std::int64_t places(const Update& update) const;
  void arrived(const Pod& pod);
  void left(const Pod& pod, const Pod* stopping, Time now);
  Vacancy& open(Update& update, const Pod& pod, Time now);
  void mark_gone(Vacancy& vacancy, Time now);
  void close(Update& update, std::size_t vacancy);
  Book::iterator erase(Book::iterator entry);
  Book::iterator erase_if_done(Book::iterator entry);

  Inventory& inventory_;
  Book book_;
  Time next_expiry_ = Time::max();
};

}  // namespace bidgate::cluster
