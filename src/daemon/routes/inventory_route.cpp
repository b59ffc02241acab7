// GET /v1/inventory: the room on each node, as the rules see it.

#include <array>
#include <cmath>

#include "bidgate/api/reserve_json.h"
#include "bidgate/config/config.h"
#include "bidgate/daemon/context.h"
#include "bidgate/model/draft.h"
#include "bidgate/policy/reserve.h"
#include "bidgate/text/json_writer.h"

namespace bidgate::daemon {
namespace {

using policy::NodeView;
using text::JsonWriter;

enum Part : std::uint8_t { Allocatable, Used, Pending, Held, Reserved, Headroom, Free, Open };

constexpr std::array kPartNames{"allocatable", "used",     "pending", "held",
                                "reserved",    "headroom", "free",    "open_to_cpu_orders"};

// Of one node, or summed over many.
struct Account {
  std::array<Resources, kPartNames.size()> parts;
  std::int64_t idle_gpus = 0;
  double stranded_gpus = 0;

  void add(const Account& other) {
    for (std::size_t i = 0; i < parts.size(); ++i) parts[i] += other.parts[i];
    idle_gpus += other.idle_gpus;
    stranded_gpus += other.stranded_gpus;
  }
};

Account account_of(const NodeView& node, const policy::Room& room, const policy::Rooms& rooms) {
  Account account{{node.allocatable, node.used, node.pending, node.held}};
  account.parts[Free] = node.free();
  if (!node.eligible()) return account;
  account.parts[Reserved] = room.reserved();
  account.parts[Headroom] = room.headroom;
  account.parts[Open] = room.open_to_cpu_orders();
  account.parts[Open].gpus = 0;
  account.idle_gpus = room.idle_gpus;
  account.stranded_gpus = rooms.stranded_on(node).approximate();
  return account;
}

// The smallest replica there is would fit, and the reserve keeps it out.
bool closed_to_cpu_orders(const policy::Room& room) {
  const Resources smallest{kChainMin.cpu_millis, kChainMin.memory_bytes};
  return smallest.fits_in(room.available) && !policy::keeps_gpu_reserve(room, smallest);
}

void write_account(JsonWriter& json, const Account& account) {
  for (std::size_t i = 0; i < account.parts.size(); ++i) {
    api::write_amounts(json, kPartNames[i], account.parts[i]);
  }
  json.member("idle_gpus", account.idle_gpus)
      .member("stranded_gpus", std::round(account.stranded_gpus * 100) / 100);
}

void write_hardware(JsonWriter& json, const Hardware& hardware) {
  json.begin_array("cards");
  for (const auto& [card, count] : hardware.cards) {
    json.begin_object()
        .member("vendor", card.vendor)
        .member("model", card.model)
        .member("ram", card.ram)
        .member("interface", card.interface)
        .member("count", count)
        .end_object();
  }
  json.end_array().begin_array("storage_classes");
  for (const std::string& name : hardware.storage_classes) json.value(name);
  json.end_array();
}

void write_sources(JsonWriter& json, const policy::ClusterView& view) {
  if (const auto& storage = view.sources.storage_bytes; storage.value) {
    json.begin_object("persistent_storage").begin_object("free_bytes");
    for (const auto& [name, bytes] : *storage.value) json.member(name, bytes);
    json.end_object().member("held_bytes", view.held.storage_bytes);
    json.member("stale", storage.stale).end_object();
  }
  if (const auto& ips = view.sources.ips; ips.value) {
    json.begin_object("ips").member("free", *ips.value).member("held", view.held.ips);
    json.member("stale", ips.stale).end_object();
  }
}

net::Response inventory(const ViewCopy& copy, bool has_journal) {
  const policy::ClusterView& view = copy.view;
  std::vector<const NodeView*> nodes;
  for (const NodeView& node : view.nodes) {
    if (node.exclusion != Exclusion::Absent) nodes.push_back(&node);
  }
  std::ranges::sort(nodes, {}, &NodeView::name);

  JsonWriter json;
  json.begin_object().member("mode", name_of(copy.settings->mode));
  if (!view.doubt.empty()) json.member("stale", view.doubt);
  write_sources(json, view);
  api::write_reserves(json, view, *copy.settings);
  json.member("forgets_at_restart", copy.settings->reserve.per_idle_gpu.adaptive && !has_journal);

  const policy::Rooms rooms(view, copy.settings->reserve);
  Account totals;
  json.begin_array("nodes");
  for (const NodeView* node : nodes) {
    const policy::Room room = rooms.of(*node);
    const Account account = account_of(*node, room, rooms);
    json.begin_object().member("name", node->name).member("eligible", node->eligible());
    if (node->eligible()) {
      totals.add(account);
    } else {
      json.member("excluded", name_of(node->exclusion));
    }
    write_hardware(json, view.hardware[node->hardware]);
    write_account(json, account);
    json.member("closed_to_cpu_orders", node->eligible() && closed_to_cpu_orders(room));
    json.end_object();
  }
  json.end_array().begin_object("totals").member("nodes", nodes.size());
  json.member("eligible_nodes", std::ranges::count_if(nodes, &NodeView::eligible));
  write_account(json, totals);
  return net::json_response(json.end_object().end_object().take());
}

}  // namespace

std::unique_ptr<Feature> start_inventory_route(Context& context) {
  context.routes().get("/v1/inventory", [&context](net::Request&, const net::Responder& respond) {
    const bool has_journal = context.config().journal.has_value();
    context.answer_from_view(
        respond, [has_journal](const ViewCopy& copy) { return inventory(copy, has_journal); });
  });
  return nullptr;
}

}  // namespace bidgate::daemon
