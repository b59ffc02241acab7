#include "bidgate/journal/ledger.h"

#include <atomic>
#include <filesystem>
#include <mutex>

#include "bidgate/model/input_error.h"
#include "bidgate/policy/price.h"
#include "from_journal.h"
#include "note_queue.h"
#include "side_file.h"

namespace bidgate::journal {
namespace {

constexpr std::int64_t kLedgerInMemoryBytes = 2 * kMebibyte;
constexpr std::size_t kNotesAtOnce = 256;
constexpr std::size_t kMostOrdersAwaited = 2000;
constexpr Duration kOrderAwaited = std::chrono::minutes(10);

// Nothing if it is not known.
std::optional<LeasePrice> price_of(const LedgerLease& lease, std::int64_t blocks_per_month) {
  LeasePrice price{lease.id, lease.in_cluster() ? lease.namespace_name : "", lease.started};
  if (lease.chain && lease.chain->usd_per_coin) {
    price.from_chain = true;
    if (!lease.open_on_chain()) return price;
    price.usd_per_month = policy::usd_a_month(lease.chain->price.amount, *lease.chain->usd_per_coin,
                                              blocks_per_month);
    return price;
  }
  if (!lease.bid_usd_per_month) return std::nullopt;
  price.usd_per_month = *lease.bid_usd_per_month;
  return price;
}

}  // namespace

struct Ledger::State {
  // Runs work(database) under the lock, which no call holds for long.
  template <typename Work>
  auto use(Work work) {
    const std::lock_guard lock(database_mutex);
    try {
      if (!file) return work(memory());
      return file->use([&](Database& database) {
        if (file->take_opened()) {
          database.execute(
              "PRAGMA wal_autocheckpoint = 64; PRAGMA journal_size_limit = 262144;"
              "PRAGMA cache_size = -256");
          note_gap();
        }
        return work(database);
      });
    } catch (const Trouble& trouble) {
      throw InputError(std::string("the ledger ") + trouble.what());
    }
  }

  Database& memory() {
    if (!in_memory) in_memory.emplace(":memory:", Database::Access::Write).create(ledger_kind());
    return *in_memory;
  }

  void note_gap() { needs_leases = needs_journal = true; }

  std::shared_ptr<const policy::Settings> current_settings() const {
    const std::lock_guard lock(brief_mutex);
    return settings;
  }

  void set_problem(std::string text) {
    const std::lock_guard lock(brief_mutex);
    problem = std::move(text);
  }

  void post(const std::function<void(Posting&)>& work) {
    const auto rates = current_settings();
    const auto earlier_bid = [this](const std::string& owner, cluster::HoldId hold) {
      std::optional<Decimal> price;
      from_journal([&](JournalSource& journal) { price = journal.usd_per_month_of(owner, hold); });
      return price;
    };
    use([&](Database& database) {
      database.transaction("BEGIN IMMEDIATE", [&] {
        Posting posting(database,
                        {*rates, latest, file ? std::nullopt : std::optional(kLedgerInMemoryBytes),
                         journal_is_read && !needs_journal, earlier_bid});
        work(posting);
        posting.finish();
        for (const OrderId& id : posting.shapeless()) {
          if (awaited_orders.size() < kMostOrdersAwaited) awaited_orders[id] = latest;
        }
      });
    });
  }

  // Says whether it could be read. The journal's own health check says why not.
  bool from_journal(const std::function<void(JournalSource&)>& read) const {
    try {
      JournalSource journal(journal_path);
      read(journal);
      return true;
    } catch (const Trouble&) {
      return false;
    }
  }

  void catch_up() {
    const LedgerSummary has = use([](Database& open) { return LedgerTables(open).summary(); });
    if (!needs_journal.exchange(false)) return;
    try {
      journal_is_read = true;
      journal_is_read = from_journal([&](JournalSource& journal) {
        journal.pass_on(has, watched_until, [this](const auto& work) {
          stop_if_asked();
          post(work);
        });
      });
    } catch (...) {
      needs_journal = true;
      throw;
    }
  }

  void write_notes() {
    for (std::size_t left = notes.size(); left > 0;) {
      const std::vector<const LedgerNote*> some = notes.first(std::min(left, kNotesAtOnce));
      Time until = watched_until;
      post([&](Posting& posting) {
        for (const LedgerNote* note : some) {
          std::visit([&](const auto& which) { posting.post(which); }, *note);
          if (const auto* watched = std::get_if<Watched>(note)) until = watched->until;
        }
      });
      watched_until = until;
      notes.drop_first(some.size());
      left -= some.size();
    }
  }

  std::string journal_path;
  std::function<void()> stop_if_asked;
  NoteQueue notes;
  std::atomic<bool> needs_leases = false;
  std::atomic<bool> needs_journal = false;
  std::atomic<Time> latest;

  mutable std::mutex brief_mutex;  // Never held while the disk is used.
  std::shared_ptr<const policy::Settings> settings;
  std::string problem;

  std::mutex write_mutex;
  Time watched_until;  // The notes that are still to come are of the time after it.
  bool journal_is_read = false;
  std::map<OrderId, Time> awaited_orders;  // With since when.

  std::mutex database_mutex;
  std::optional<SideFile> file;
  std::optional<Database> in_memory;
};

// Its name does not start with the journal's, so that clearing out `journal.db*` leaves it.
std::string ledger_path(const std::string& journal_path) {
  std::filesystem::path path(journal_path);
  return path.replace_filename("ledger." + path.filename().string());
}

Ledger::Ledger(const std::string& journal_path, std::shared_ptr<const policy::Settings> settings,
               Time now, std::function<void()> stop_if_asked)
    : state_(std::make_unique<State>()) {
  state_->journal_path = journal_path;
  state_->stop_if_asked = std::move(stop_if_asked);
  state_->settings = std::move(settings);
  state_->latest = state_->watched_until = now;
  if (!journal_path.empty()) state_->file.emplace(ledger_path(journal_path), ledger_kind());
}

Ledger::~Ledger() = default;

void Ledger::add(LedgerNote note) {
  if (!state_->notes.add(std::move(note))) state_->note_gap();
}

void Ledger::set_time(Time now) {
  state_->latest = now;
}

void Ledger::configure(std::shared_ptr<const policy::Settings> settings) {
  const std::lock_guard lock(state_->brief_mutex);
  state_->settings.swap(settings);
}

bool Ledger::has_notes() const {
  return state_->notes.size() > 0;
}

bool Ledger::take_gap() {
  return state_->needs_leases.exchange(false);
}

std::string Ledger::problem() const {
  const std::lock_guard lock(state_->brief_mutex);
  return state_->problem;
}

bool Ledger::in_memory() const {
  return state_->journal_path.empty();
}

void Ledger::write() {
  const std::lock_guard lock(state_->write_mutex);
  try {
    state_->catch_up();
    state_->write_notes();
    state_->set_problem({});
  } catch (const InputError& error) {
    state_->set_problem(error.what());
    throw;
  }
}

void Ledger::add_orders(const FindStory& find) {
  const std::lock_guard lock(state_->write_mutex);
  std::map<OrderId, Time>& awaited = state_->awaited_orders;
  for (auto next = awaited.begin(); next != awaited.end();) {
    const std::optional<OrderStory> story = find(next->first);
    const bool found = story && order_in(*story) != nullptr;
    if (found) state_->post([&](Posting& posting) { posting.post_story(*story); });
    const bool given_up = state_->latest.load() - next->second > kOrderAwaited;
    next = found || given_up ? awaited.erase(next) : std::next(next);
  }
}

LedgerSummary Ledger::summary() const {
  return state_->use([](Database& database) { return LedgerTables(database).summary(); });
}

void Ledger::leases(Time since, const std::string& first_owner,
                    const std::function<bool(const LedgerLease&)>& visit) const {
  // The column is signed, so this dseq is the least.
  for (LeaseRow last{.lease = {{first_owner, {std::uint64_t{1} << 63U}}}};;) {
    state_->stop_if_asked();
    std::vector<LeaseRow> page = state_->use(
        [&](Database& database) { return LedgerTables(database).by_owner_after(last, since); });
    if (page.empty()) return;
    for (const LeaseRow& row : page) {
      if (!visit(row.lease)) return;
    }
    last = std::move(page.back());
  }
}

void Ledger::prices(bool chain_is_followed,
                    const std::function<void(const LeasePrice&)>& visit) const {
  const std::int64_t blocks_per_month = state_->current_settings()->pricing.blocks_per_month;
  const std::string network = summary().network;
  for (std::int64_t after = 0;;) {
    const std::vector<LeaseRow> page = state_->use(
        [&](Database& database) { return LedgerTables(database).running_after(after); });
    if (page.empty()) return;
    for (const auto& [seq, lease] : page) {
      const bool followed = chain_is_followed && lease.chain && lease.chain->network == network;
      if (!lease.in_cluster() && !followed) continue;
      if (const auto price = price_of(lease, blocks_per_month)) visit(*price);
    }
    after = page.back().seq;
  }
}

std::vector<OrderId> Ledger::unsettled() const {
  return state_->use(
      [](Database& database) { return LedgerTables(database).unsettled(kMostUnsettled); });
}

}  // namespace bidgate::journal
