#pragma once

// Tenants, rivals and a provider on a model chain. Two Clusters make the same bids and see the same
// pods and statuses, but only one has the chain's news.

#include <functional>
#include <map>

#include "cluster/driver.h"
#include "model_chain.h"

namespace bidgate::testing {

// An order, and all that is to happen to it.
struct Script {
  enum class Bid : std::uint8_t { Placed, FailsOnChain, NeverAsked };
  enum class End : std::uint8_t { Lost, OrderClosed, BidClosed, WonWithNoManifest, Won };

  std::string owner = "tenant";
  Service service;
  Bid bid = Bid::Placed;
  End end = End::Lost;
  std::int64_t blocks_open = 100;
  std::int64_t blocks_leased = 100;
  Duration reaction = std::chrono::milliseconds(500);  // Of the provider, to each block.
  Duration manifest = std::chrono::seconds(2);
};

// An order that got a price.
struct Priced {
  OrderId id;
  Service service;
  std::int64_t pods = 0;
  bool reserved = true;  // By the provider.
  bool active = false;
  std::optional<Time> placed;
  std::optional<Time> ended;  // It can no longer win, or its lease is closed.

  std::int64_t replicas_to_come() const { return ended ? 0 : service.count - pods; }
};

class ModelMarket {
 public:
  static constexpr Duration kStep = std::chrono::milliseconds(500);

  ModelMarket(const std::vector<Node>& nodes, bool has_status)
      : with_chain(nodes),
        without(nodes),
        chain(with_chain.now),
        has_status_(has_status),
        now_(with_chain.now) {
    tell_both(cluster::SourcesChanged{{.storage_bytes = {.configured = has_status}}});
  }

  Time now() const { return now_; }

  // In the next block.
  void order(const Script& script) {
    const OrderId id{script.owner, {++last_dseq_, 1, 1}};
    const Time created = chain.next_block(now_);
    chain.create(created, id, order_of({script.service}));
    if (script.bid != Script::Bid::NeverAsked) {
      at(created + script.reaction, [=, this] { ask_hook(id, script); });
    }
    at(created + script.blocks_open * kBlockTime, [=, this] { decide(id, script); });
  }

  void step() {
    now_ += kStep;
    with_chain.now = without.now = now_;
    while (!agenda_.empty() && agenda_.begin()->first <= now_) {
      agenda_.extract(agenda_.begin()).mapped()();
    }
    if (++steps_ % 2 == 0) with_chain.apply(chain.follow(now_));
    if (steps_ % 4 == 1 && has_status_) fetch_status();
    tell_both(cluster::Tick{});
  }

  void pass(Duration time) {
    for (const Time end = now_ + time; now_ < end;) step();
  }

  Driver with_chain;
  Driver without;
  ModelChain chain;
  std::map<OrderId, Priced> priced;
  int declines = 0;

 private:
  using EventKind = akash::MarketEvent::Kind;

  void at(Time time, std::function<void()> action) { agenda_.emplace(time, std::move(action)); }

  void tell_both(const cluster::Event& event) {
    with_chain.apply(event);
    without.apply(event);
  }

  void emit(EventKind kind, const OrderId& id, const char* provider = ModelChain::kProvider,
            Coins price = {}) {
    chain.emit(now_, {kind, id, provider, std::move(price)});
  }

  void ask_hook(const OrderId& id, const Script& script) {
    const Order order = order_of({script.service}, id.owner);
    const cluster::Bid bid = with_chain.cluster.bid(order, with_chain.tick());
    if (!bid.decision.bid) {
      ++declines;
      return chain.called({with_chain.now, order});
    }
    without.cluster.hold(order, bid.decision, without.tick());
    const Coins price{order.denom, bid.decision.price->per_block};
    chain.called({with_chain.now, order, price.amount, {}, bid.hold});
    Priced& made = priced[id] = {id, script.service};
    at(chain.next_block(now_), [=, this, &made] {
      if (made.ended) return;
      if (script.bid == Script::Bid::FailsOnChain) return end(made, script);
      made.placed = now_;
      emit(EventKind::BidCreated, id, ModelChain::kProvider, price);
    });
  }

  void decide(const OrderId& id, const Script& script) {
    using enum Script::End;
    const auto found = priced.find(id);
    const bool stands = found != priced.end() && found->second.placed;
    if (stands && (script.end == Won || script.end == WonWithNoManifest)) {
      return lease(found->second, script);
    }
    if (stands && script.end == BidClosed) {
      emit(EventKind::BidClosed, id);
    } else {
      emit(script.end == OrderClosed ? EventKind::OrderClosed : EventKind::LeaseCreated, id,
           "akash1rival");
    }
    if (found != priced.end() && !found->second.ended) end(found->second, script);
  }

  void lease(Priced& won, const Script& script) {
    emit(EventKind::LeaseCreated, won.id);
    const Time closed = now_ + script.blocks_leased * kBlockTime;
    at(closed, [=, this, &won] {
      emit(EventKind::LeaseClosed, won.id);
      end(won, script);
    });
    const Time deployed = now_ + script.manifest;
    if (script.end != Script::End::Won || deployed + (won.service.count + 1) * kStep >= closed)
      return;

    Lease made{std::to_string(won.id.number.dseq), won.id.owner, {}, false, won.id.number};
    const std::string name = made.namespace_name;
    at(deployed, [=, this] { tell_both(cluster::LeaseSeen{made}); });
    for (std::int64_t replica = 0; replica < won.service.count; ++replica) {
      at(deployed + (replica + 1) * kStep, [=, this, &won] { show_pod(won, name, won.pods++); });
    }
    at(deployed + (won.service.count + 1) * kStep, [=, this, &won] {
      won.active = true;
      for (std::int64_t pod = 0; pod < won.pods; ++pod) show_pod(won, name, pod);
    });
    made.closing = true;
    at(closed + script.reaction, [=, this, &won] {
      tell_both(cluster::LeaseSeen{made});
      while (won.pods > 0) tell_both(cluster::PodGone{name, std::to_string(--won.pods)});
      tell_both(cluster::LeaseGone{name});
    });
  }

  // Each kind of order has one node that can run it.
  void show_pod(const Priced& won, const std::string& lease, std::int64_t number) {
    const Service& service = won.service;
    const std::string node = service.gpus == 0 ? "cpu" : service.cards[0].model;
    Pod pod = pod_of(service, lease, std::to_string(number), node);
    pod.starting = !won.active;
    tell_both(cluster::PodSeen{pod});
  }

  void end(Priced& bid, const Script& script) {
    bid.ended = now_;
    at(now_ + script.reaction, [&bid] { bid.reserved = false; });
  }

  void fetch_status() {
    cluster::StatusFetched fetched{.requested = std::max(with_chain.tick(), without.tick())};
    for (const auto& [id, bid] : priced) {
      if (!bid.reserved) continue;
      (bid.active ? fetched.status.active : fetched.status.pending)
          .push_back(reservation_totals(order_of({bid.service})));
    }
    tell_both(fetched);
  }

  bool has_status_;
  Time now_;
  std::int64_t steps_ = 0;
  std::uint64_t last_dseq_ = 0;
  std::multimap<Time, std::function<void()>> agenda_;
};

}  // namespace bidgate::testing
