#include "bidgate/cli/capacity.h"

#include <fmt/core.h>

#include "bidgate/cli/table.h"
#include "bidgate/text/field.h"
#include "bidgate/text/json_writer.h"
#include "bidgate/text/strings.h"
#include "fleet/ask.h"
#include "fleet/room_only.h"

namespace bidgate::cli {
namespace {

using text::Field;

// The largest replica of one GPU model, or with no GPUs.
struct Row {
  std::string model;  // Empty for no GPUs.
  std::int64_t idle = 0;
  Resources amounts;
  std::optional<Decimal> usd_per_month;
  std::string why_none;
  std::optional<Resources> most_memory;  // If a replica with less CPU can have more.

  bool leasable() const { return amounts != Resources{}; }
};

struct ProviderRows {
  std::string url;
  std::string error;
  bool room_only = false;
  std::vector<Row> rows;
};

Resources read_amounts(const Field& offer) {
  const auto amount = [&](std::string_view key) { return offer[key] ? offer[key].integer() : 0; };
  return {amount("cpu_millis"), amount("memory_bytes"), amount("ephemeral_storage_bytes")};
}

Row read_row(const Field& offer) {
  Row row;
  row.amounts = read_amounts(offer);
  if (offer["most_memory"]) row.most_memory = read_amounts(offer["most_memory"]);
  if (offer["usd_per_month"]) row.usd_per_month = offer["usd_per_month"].decimal();
  const std::vector<Field> reasons = offer["reasons"].items();
  if (!reasons.empty()) row.why_none = reasons.front()["code"].string();
  return row;
}

std::vector<Row> read_rows(const Field& capacity) {
  constexpr std::size_t kMostModels = 256;
  const std::vector<Field> models = capacity["gpus"].items();
  if (models.size() > kMostModels) capacity["gpus"].fail("has too many models");
  std::vector<Row> rows{read_row(capacity["cpu_only"])};
  for (const Field& model : models) {
    Row& row = rows.emplace_back(read_row(model));
    row.model = model["model"].string();
    row.idle = model["idle"].integer();
    row.amounts.gpus = model["max_per_replica"].integer();
  }
  return rows;
}

Row row_of(const advice::Offer& offer, const std::string& model, std::int64_t idle) {
  Row row{model, idle};
  if (offer.most_cpu) {
    row.amounts = offer.most_cpu->amounts;
  } else {
    row.why_none = name_of(policy::ReasonCode::NoCapacity);
  }
  if (offer.most_memory) row.most_memory = offer.most_memory->amounts;
  return row;
}

std::vector<Row> rows_of(const advice::Capacity& capacity) {
  std::vector<Row> rows{row_of(capacity.cpu_only, "", 0)};
  for (const advice::ModelCapacity& model : capacity.gpus) {
    rows.push_back(row_of(model.offer, model.model, model.idle));
  }
  return rows;
}

ProviderRows read_reply(const Provider& provider, const Reply& reply,
                        const CapacityOptions& filter) {
  ProviderRows result{provider.name(), reply.error, reply.status.has_value()};
  try {
    if (reply.answer) result.rows = read_rows(Field(*reply.answer));
    if (reply.status) result.rows = rows_of(RoomOnly(*reply.status).capacity());
  } catch (const InputError& error) {
    return {provider.name(), std::string("unreadable answer: ") + error.what()};
  }
  std::erase_if(result.rows, [&](const Row& row) {
    return row.amounts.gpus < filter.gpus ||
           (!filter.model.empty() && row.model != text::lower(filter.model));
  });
  return result;
}

// Rounded down, so that what is shown can be asked for.
std::string at_most(std::int64_t bytes) {
  return bytes >= 10 * kGibibyte || bytes % kGibibyte == 0 ? fmt::format("{}Gi", bytes / kGibibyte)
                                                           : fmt::format("{}Mi", bytes / kMebibyte);
}

void print_table(const std::vector<ProviderRows>& providers) {
  Table table({{"PROVIDER"},
               {"GPU"},
               {"IDLE", Align::Right},
               {"PER REPLICA", Align::Right},
               {"CPU", Align::Right},
               {"MEMORY", Align::Right},
               {"STORAGE", Align::Right},
               {"USD/MONTH", Align::Right},
               {"NOTE"}});
  for (const ProviderRows& provider : providers) {
    if (!provider.error.empty()) {
      table.add({provider.url,
                 {},
                 {},
                 {},
                 {},
                 {},
                 {},
                 {},
                 {"no answer: " + provider.error, Colour::Dim}});
    }
    for (const Row& row : provider.rows) {
      const bool gpus = !row.model.empty();
      Cell note(provider.room_only ? "room only " : "", Colour::Yellow);
      if (row.most_memory) {
        note.append(fmt::format("(or {} CPU with {})", format_cpus(row.most_memory->cpu_millis),
                                at_most(row.most_memory->memory_bytes)));
      }
      table.add({provider.url,
                 gpus ? row.model : "none",
                 gpus ? std::to_string(row.idle) : "",
                 {gpus ? std::to_string(row.amounts.gpus) : "", Colour::Bold},
                 format_cpus(row.amounts.cpu_millis),
                 at_most(row.amounts.memory_bytes),
                 at_most(row.amounts.ephemeral_storage_bytes),
                 row.usd_per_month ? row.usd_per_month->fixed(2) : "",
                 note.append(row.why_none, Colour::Red)});
    }
  }
  table.print();
  if (std::ranges::any_of(providers, &ProviderRows::room_only)) {
    print_line();
    print_line({std::string(RoomOnly::kCaveat), Colour::Dim});
  }
}

void write_amounts(text::JsonWriter& json, const Resources& amounts) {
  json.member("cpu_millis", amounts.cpu_millis)
      .member("memory_bytes", amounts.memory_bytes)
      .member("ephemeral_storage_bytes", amounts.ephemeral_storage_bytes);
}

void write_row(text::JsonWriter& json, const Row& row) {
  if (!row.model.empty()) {
    json.member("model", row.model)
        .member("idle", row.idle)
        .member("max_per_replica", row.amounts.gpus);
  }
  write_amounts(json, row.amounts);
  if (row.most_memory) {
    write_amounts(json.begin_object("most_memory"), *row.most_memory);
    json.end_object();
  }
  if (row.usd_per_month) json.member("usd_per_month", row.usd_per_month->fixed(2));
  if (!row.why_none.empty()) json.member("reason", row.why_none);
  json.end_object();
}

void print_json(const std::vector<ProviderRows>& providers) {
  text::JsonWriter json;
  json.begin_object().begin_array("providers");
  for (const ProviderRows& provider : providers) {
    if (provider.error.empty() && provider.rows.empty()) continue;
    json.begin_object().member("url", provider.url);
    if (!provider.error.empty()) {
      json.member("error", provider.error).end_object();
      continue;
    }
    json.member("room_only", provider.room_only);
    if (provider.rows[0].model.empty()) write_row(json.begin_object("cpu_only"), provider.rows[0]);
    json.begin_array("gpus");
    for (const Row& row : provider.rows) {
      if (!row.model.empty()) write_row(json.begin_object(), row);
    }
    json.end_array().end_object();
  }
  fmt::print("{}\n", json.end_array().end_object().str());
}

}  // namespace

int run_capacity(const CapacityOptions& options) {
  const std::vector<Provider> providers =
      list_providers(options.providers, EnvironmentToken::ForOwnDaemon);
  const std::vector<Reply> replies =
      ask(providers, {"/v1/capacity", "", "gpus", timeout_of(options.providers), true});
  std::vector<ProviderRows> found;
  bool leasable = false;
  for (std::size_t i = 0; i < providers.size(); ++i) {
    found.push_back(read_reply(providers[i], replies[i], options));
    leasable = leasable || std::ranges::any_of(found.back().rows, &Row::leasable);
  }
  options.json ? print_json(found) : print_table(found);

  if (std::ranges::none_of(found, [](const ProviderRows& one) { return one.error.empty(); })) {
    throw InputError("no provider answered: " + text::printable(found.front().error));
  }
  if (!leasable && !options.json)
    print_line("No provider that answered has such a replica to lease.");
  return leasable ? 0 : 1;
}

}  // namespace bidgate::cli
