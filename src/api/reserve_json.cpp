#include "bidgate/api/reserve_json.h"

#include <map>

#include "bidgate/policy/contracts.h"
#include "bidgate/policy/reserve.h"

namespace bidgate::api {
namespace {

using text::JsonWriter;

// Nodes of one model may differ in size, so the one that keeps most stands for them all.
struct OfModel {
  std::int64_t idle_gpus = 0;
  Resources per_gpu;
  const policy::NodeView* node = nullptr;
  bool some_keep_less = false;
};

void write_models(JsonWriter& json, const policy::ClusterView& view,
                  const policy::Reserves& reserves) {
  const policy::Rooms rooms(view, reserves);
  std::map<std::string_view, OfModel> models;
  for (const policy::NodeView& node : view.nodes) {
    if (!reserves.per_idle_gpu.on() || !node.eligible() || node.installed_gpus == 0) continue;
    const policy::Room room = rooms.of(node);
    OfModel& model = models[policy::model_of(view.hardware[node.hardware])];
    model.idle_gpus += room.idle_gpus;
    if (model.node != nullptr && room.per_gpu != model.per_gpu) model.some_keep_less = true;
    if (room.per_gpu <= model.per_gpu) continue;
    model.per_gpu = room.per_gpu;
    model.node = &node;
  }

  json.begin_array("reserves");
  for (const auto& [name, model] : models) {
    json.begin_object().member("model", name).member("idle_gpus", model.idle_gpus);
    write_amounts(json, "per_gpu", model.per_gpu);
    json.member("some_keep_less", model.some_keep_less);
    json.member("why", rooms.why(*model.node)).end_object();
  }
  json.end_array();
}

void write_contracts(JsonWriter& json, const policy::ClusterView& view,
                     const policy::Settings& settings) {
  const std::vector<policy::Commitment> all = policy::commitments(view, settings.owners.contracts);
  std::vector<std::int64_t> kept(all.size());
  for (const policy::KeptRoom& room : policy::kept_room(all, "", view, settings.reserve)) {
    kept[room.commitment] += room.amounts.gpus;
  }
  json.begin_array("contracts");
  for (std::size_t at = 0; at < all.size(); ++at) {
    const auto& [owner, model, gpus, running, held] = all[at];
    json.begin_object().member("owner", owner).member("model", model).member("gpus", gpus);
    json.member("running", running);
    json.member("kept", kept[at] + std::clamp<std::int64_t>(gpus - running, 0, held)).end_object();
  }
  json.end_array();
}

}  // namespace

void write_amounts(JsonWriter& json, std::string_view name, const Resources& amounts) {
  json.begin_object(name)
      .member("cpu_millis", amounts.cpu_millis)
      .member("memory_bytes", amounts.memory_bytes)
      .member("ephemeral_storage_bytes", amounts.ephemeral_storage_bytes)
      .member("gpus", amounts.gpus)
      .member("pods", amounts.pods)
      .end_object();
}

void write_reserves(JsonWriter& json, const policy::ClusterView& view,
                    const policy::Settings& settings) {
  write_models(json, view, settings.reserve);
  write_contracts(json, view, settings);
}

}  // namespace bidgate::api
