#pragma once

#include <functional>
#include <memory>
#include <string>

#include "bidgate/journal/record.h"

namespace bidgate::journal {

// Is told the part done, from 0 to 1, every few thousand records. It may throw to stop the work.
using Progress = std::function<void(double)>;

// Whether the file starts as an SQLite database does.
bool looks_like_journal(const std::string& path);

// A journal, read-only, as far as it went when it was opened. A daemon may go on writing it: reads
// are short, and memory does not grow with its size. Everything here throws InputError, naming the
// file, if it is missing, damaged, another program's, or of a newer format.
class Journal {
 public:
  explicit Journal(const std::string& path);
  ~Journal();

  const std::string& path() const { return path_; }
  Time start() const;
  Time end() const;
  // Orders that were answered while the journal could not be written.
  std::int64_t orders_lost(Time since) const;
  // The latest, as config::decision_yaml wrote them.
  std::string rules() const;
  // The holds as they last were, for a daemon that starts.
  cluster::SavedState saved_state() const;

  // Everything from the last checkpoint at or before `since`.
  void records(Time since, const std::function<void(Time, Record&)>& visit,
               const Progress& progress = {}) const;

  using VisitAnswer = std::function<void(Time, const Answered&)>;
  void orders(Time since, const VisitAnswer& visit, const Progress& progress = {}) const;
  // Those of the public listener. Older releases recorded the admin's too: it says how many of
  // those that it gave may be such.
  std::int64_t declined_checks(Time since, const VisitAnswer& visit) const;
  void use(Time since, const std::function<void(Time, const std::vector<SizeUse>&)>& visit) const;

 private:
  struct State;
  std::string path_;
  std::unique_ptr<State> state_;
};

}  // namespace bidgate::journal
