#include <deque>
#include <random>

#include "recording.h"

namespace bidgate::testing {
namespace {

using namespace journal;
using namespace reports;

// A provider's day: orders, leases that start and end, lost bids, node trouble and reloads.
void live(Recording& daemon, unsigned seed, int steps, std::string_view rules = kReserve,
          Duration pause = 1s) {
  std::mt19937 random(seed);
  const auto pick = [&](std::int64_t count) { return static_cast<std::int64_t>(random()) % count; };
  std::vector<Node> nodes{cpu_node("c1", 32), cpu_node("c2", 64), gpu_node("g1", 96, 8),
                          gpu_node("g2", 48, 4)};
  daemon.sync(nodes);
  std::deque<Order> open;
  std::deque<std::string> running;
  for (int step = 0; step < steps; ++step) {
    const std::int64_t what = pick(24);
    if (what < 10) {
      const Service service = pick(2) == 0 ? cpu_service(1 + pick(16), 1 + pick(2))
                                           : gpu_service(1 + pick(2), 1 + pick(20));
      const Order order = order_of({service}, "akash1" + std::to_string(pick(6)));
      if (daemon.bid(order).hold != 0) open.push_back(order);
    } else if (what < 13 && !open.empty()) {
      daemon.lease(running.emplace_back("lease-" + std::to_string(step)), open.back());
      open.pop_back();
    } else if (what < 15 && running.size() > 3) {
      daemon.end_lease(running.front(), 2);
      running.pop_front();
    } else if (what == 15) {
      open.clear();
      daemon.apply(cluster::StatusFetched{{}, daemon.now});
    } else if (what == 16) {
      Node& node = nodes[static_cast<std::size_t>(pick(4))];
      node.exclusion = pick(4) == 0 ? Exclusion::Cordoned : Exclusion::None;
      daemon.apply(cluster::NodeSeen{node});
    } else if (what == 17) {
      daemon.apply(cluster::PodSeen{{"system", std::to_string(pick(3)), "g1", amounts(pick(8))}});
    } else if (what == 18) {
      daemon.apply(relist_of(daemon.cluster.pods()));
    } else if (what == 19) {
      policy::Sources sources = daemon.cluster.view(daemon.now).sources;
      sources.ips = {true, false, pick(9)};
      if (pick(2) == 0) {
        const policy::Addresses denied{"akash1" + std::to_string(pick(6))};
        sources.deny_list = {true, false, std::make_shared<const policy::Addresses>(denied)};
      }
      daemon.apply(cluster::SourcesChanged{sources});
    } else if (what == 20) {
      daemon.configure(pick(2) == 0 ? rules : "holds: {ttl: 2m}\nlimits: {per_owner: {cpu: 40}}");
    } else {
      daemon.pass(pause * pick(50));
    }
  }
}

TEST_CASE("a journal gives its own decisions again, from any of its checkpoints") {
  for (unsigned seed = 0; seed < 3; ++seed) {
    CAPTURE(seed);
    const Folder folder;
    {
      Recording daemon(folder.journal(), kReserve, {1h, kGibibyte});
      live(daemon, seed, 500);
    }
    const Journal journal(folder.journal());
    const Results whole = replay(journal);
    CHECK((whole.leases > 5 && whole.bids > whole.leases && whole.declines.size() > 1));
    CHECK(whole.differences() == 0);
    for (Time since = journal.start(); since < journal.end(); since += 8min) {
      CHECK(replay(journal, since).differences() == 0);
    }
  }
}

TEST_CASE("a journal gives its own decisions again over months of learning and fading") {
  constexpr std::string_view kRules =
      "reserve: {per_idle_gpu: {adaptive: true}}\n"
      "owners: {contracts: {akash11: {keep_gpus: {a100: 3}}}}";
  const Folder folder;
  {
    Recording daemon(folder.journal(), kRules, {std::chrono::days(600), kGibibyte});
    live(daemon, 0, 800, kRules, 4h);
  }
  const Journal journal(folder.journal());
  const Results whole = replay(journal);
  CHECK(whole.declines.contains(policy::ReasonCode::GpuReserve));
  CHECK(whole.declines.contains(policy::ReasonCode::KeptForContract));
  CHECK(journal.saved_state().gpus.at(0).leases.size() > 5);
  for (Time since = journal.start(); since < journal.end(); since += std::chrono::days(50)) {
    CHECK(replay(journal, since).differences() == 0);
  }
}

TEST_CASE("an order on a stale view is declined in replay too") {
  const Folder folder;
  {
    Recording daemon(folder.journal(), "mode: enforce");
    daemon.bid(order_of({cpu_service(1)}));
    daemon.apply(cluster::NodesListed{{cpu_node("c1", 32)}});
    daemon.apply(cluster::LeasesListed{std::make_shared<cluster::LeaseTable>()});
    daemon.apply(cluster::PodsListed{std::make_shared<cluster::PodTable>()});
    for (const Duration quiet : {10s, 90s, 10s}) {
      daemon.refresh(daemon.now);
      daemon.pass(quiet);
      daemon.bid(order_of({cpu_service(1)}));
    }
  }
  const Results results = replay(Journal(folder.journal()));
  CHECK(results.declines.at(policy::ReasonCode::InventoryStale) == 2);
  CHECK(results.bids == 2);
  CHECK(results.differences() == 0);
}

TEST_CASE("retention drops what is older, and what is left replays") {
  const Folder folder;
  Time start;
  {
    Recording daemon(folder.journal(), kReserve, {10min, kGibibyte});
    start = daemon.now;
    // No segment ends before the file is open, and this clock would outrun the disk.
    daemon.pass(0s);
    wait_until([&] { return daemon.recorder.status().size_bytes > 0; });
    live(daemon, 7, 900);
  }
  const Journal journal(folder.journal());
  CHECK(journal.start() > start + 10min);
  CHECK(journal.end() - journal.start() >= 10min);
  CHECK(journal.end() - journal.start() < 14min);
  CHECK(replay(journal).differences() == 0);
}

TEST_CASE("retention drops what was recorded before a long stop") {
  const Folder folder;
  Time restart;
  for (const Duration stopped : {0h, 5h}) {
    Recording daemon(folder.journal(), kReserve, {1h, kGibibyte}, stopped);
    restart = daemon.now;
    daemon.sync({cpu_node("c1", 32)});
    daemon.bid(order_of({cpu_service(1)}));
    daemon.pass(1min);
    wait_until([&] { return daemon.recorder.status().orders_written == 1; });
    daemon.pass(1min);
  }
  CHECK(Journal(folder.journal()).start() == restart);
}

TEST_CASE("a hold keeps its card over a restart, even if only its order was written") {
  const Folder folder;
  Recording daemon(folder.journal(), "mode: enforce");
  daemon.sync({gpu_node("g1", 64, 8, card("a100", "40Gi"))});
  daemon.bid(order_of({cpu_service(1), gpu_service(1, 8)}, "akash1a"));
  daemon.pass(1s);
  // With no time between the ticks, the holds are not saved again.
  daemon.bid(order_of({cpu_service(1), gpu_service(1, 8)}, "akash1b"));
  daemon.now -= 1ms;
  daemon.recorder.tick(daemon.cluster.view(daemon.now), daemon.now);
  wait_until([&] { return daemon.recorder.status().orders_written == 2; });

  const cluster::SavedState memory = Journal(folder.journal()).saved_state();
  REQUIRE(memory.holds.size() == 2);
  for (const cluster::SavedHold& hold : memory.holds) {
    CHECK(hold.order.services[1].cards == std::vector{card("a100", "40Gi")});
    CHECK(hold.asked.at(1).cards == std::vector{card("a100")});
  }
}

TEST_CASE("an update's kept room is saved, and replays") {
  const Folder folder;
  cluster::SavedState memory;
  {
    Recording daemon(folder.journal(), "mode: enforce");
    daemon.sync({cpu_node("c1", 32)});
    daemon.apply(cluster::LeaseSeen{{"lease", "akash1a", daemon.now}});
    Pod pod{"lease", "old", "c1", replica_request(cpu_service(30), {}), 0, true};
    pod.service = 7;
    pod.grace_seconds = 30;
    const auto listed = std::make_shared<cluster::PodTable>();
    listed->put(pod);
    daemon.apply(cluster::PodsListed{listed});
    daemon.apply(cluster::PodGone{"lease", "old"});
    CHECK_FALSE(daemon.bid(order_of({cpu_service(30)})).decision.bid);
    memory = daemon.cluster.saved_state();
  }
  const Journal journal(folder.journal());
  CHECK(memory.updates.size() == 1);
  CHECK(journal.saved_state() == memory);
  CHECK(replay(journal).differences() == 0);
}

TEST_CASE("a queue that overflows leaves a counted gap, and a checkpoint with the pods it missed") {
  const Folder folder;
  auto other = std::make_unique<Recording>(folder.journal(), "mode: enforce");
  wait_until([&] { return other->recorder.status().size_bytes > 0; });
  std::int64_t orders = 0;
  {
    Recording daemon(folder.journal(), "mode: enforce");
    daemon.sync({cpu_node("c1", 32)});
    wait_until([&] { return daemon.recorder.status().problem == "is locked by another bidgate"; });
    Order large = order_of({cpu_service(64)});
    large.owner.assign(50'000, 'a');
    for (; daemon.recorder.status().orders_lost < 10; ++orders) daemon.bid(large);
    daemon.apply(cluster::PodSeen{{"system", "missed", "c1", amounts(30)}});

    other.reset();
    wait_until([&] {
      daemon.pass(1s);
      return daemon.recorder.status().problem.empty();
    });
    CHECK_FALSE(daemon.bid(order_of({cpu_service(4)})).decision.bid);
  }
  const Journal journal(folder.journal());
  CHECK(journal.orders_lost(Time::min()) >= 10);
  CHECK(assume(journal, Time::min(), {}).orders + journal.orders_lost(Time::min()) == orders + 1);
  CHECK(replay(journal).differences() == 0);
}

TEST_CASE("megabytes of leases come back whole, from their list and from a checkpoint") {
  const Folder folder;
  std::set<std::string> names;
  {
    Recording daemon(folder.journal(), "mode: enforce", {12h, kGibibyte});
    const auto table = std::make_shared<cluster::LeaseTable>();
    for (int number = 0; number < 2000; ++number) {
      table->put({*names.insert(std::string(600, 'n') + std::to_string(number)).first, "akash1a"});
    }
    daemon.apply(cluster::LeasesListed{table});
    daemon.pass(2h);
  }
  std::vector<std::set<std::string>> read;
  const auto add = [&](auto&& leases) {
    read.emplace_back();
    for (const Lease& lease : leases) read.back().insert(lease.namespace_name);
  };
  Journal(folder.journal()).records(Time::min(), [&](Time /*time*/, journal::Record& record) {
    const auto* point = std::get_if<journal::Checkpoint>(&record);
    if (point != nullptr && point->leases) add(*point->leases);
    const auto* list = std::get_if<cluster::LeasesListed>(std::get_if<cluster::Event>(&record));
    if (list != nullptr) add(list->table->all());
  });
  CHECK((read == std::vector{names, names}));
}

TEST_CASE("holds come back, even those made since they were last saved") {
  const Folder folder;
  Recording daemon(folder.journal(), "mode: enforce");
  daemon.sync({cpu_node("c1", 64)});
  for (int round = 0; round < 2; ++round) {
    for (int order = 0; order < 20; ++order) daemon.bid(order_of({cpu_service(1)}, "akash1a"));
    // The second tick is too soon to save 40 holds again.
    daemon.now -= round * 15ms;
    daemon.pass(0s);
  }
  wait_until([&] { return daemon.recorder.status().orders_written == 40; });
  CHECK(Journal(folder.journal()).saved_state() == daemon.cluster.saved_state());
}

}  // namespace
}  // namespace bidgate::testing
