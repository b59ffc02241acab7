#include "bidgate/api/capacity.h"

#include <fmt/core.h>

#include "bidgate/api/survey.h"
#include "bidgate/model/sdl_amounts.h"
#include "bidgate/text/field.h"
#include "bidgate/text/strings.h"
#include "flags.h"
#include "fleet/ask.h"
#include "fleet/room_only.h"
#include "report/output.h"

namespace bidgate::cli {
namespace {

struct CapacityOptions {
  ProviderOptions providers;
  std::int64_t gpus = 0;  // Only where one replica can get this many.
  std::string model;
  bool json = false;
};

api::Capacity read_capacity(const text::Field& answer) {
  constexpr std::size_t kMostModels = 256;
  if (answer["gpus"].value().items.size() > kMostModels) answer["gpus"].fail("has too many models");
  return api::from_json<api::Capacity>(answer);
}

api::OfferRow row_of(const api::Offer& offer, bool room_only) {
  // Room alone has no model and no price to type.
  const auto offered = [&](const api::LargestReplica& replica) {
    return api::OfferedReplica{replica.size, room_only ? std::nullopt : replica.sdl};
  };
  api::OfferRow row{.most_cpu = offered(offer.most_cpu)};
  if (offer.most_memory) row.most_memory = offered(*offer.most_memory);
  if (!room_only) {
    row.usd_per_month = offer.most_cpu.usd_per_month;
    if (!offer.reasons.empty()) row.reason = offer.reasons.front().code;
  } else if (!offer.most_cpu.order) {
    row.reason = name_of(policy::ReasonCode::NoCapacity);
  }
  return row;
}

api::ProviderOffers offers_of(const std::string& url, const Reply& reply,
                              const CapacityOptions& wanted) {
  if (!reply.error.empty()) return {url, reply.error};
  const bool room_only = reply.status.has_value();
  api::Capacity capacity;
  try {
    capacity = room_only ? api::capacity_of(RoomOnly(*reply.status).capacity())
                         : read_capacity(text::Field(*reply.answer));
  } catch (const InputError& error) {
    return {url, std::string("unreadable answer: ") + error.what()};
  }
  api::ProviderOffers offers{.url = url, .room_only = room_only};
  if (wanted.gpus == 0 && wanted.model.empty())
    offers.cpu_only = row_of(capacity.cpu_only, room_only);
  std::vector<api::OfferRow>& rows = offers.gpus.emplace();
  for (const api::ModelOffer& gpus : capacity.gpus) {
    if (gpus.max_per_replica < wanted.gpus) continue;
    if (!wanted.model.empty() && gpus.model != text::lower(wanted.model)) continue;
    rows.push_back(row_of(gpus.offer, room_only));
    rows.back().gpus = api::OfferedGpus{gpus.model, gpus.idle, gpus.max_per_replica, gpus.vendor};
  }
  return offers;
}

std::vector<api::OfferRow> rows_of(const api::ProviderOffers& offers) {
  std::vector<api::OfferRow> rows = offers.gpus.value_or(std::vector<api::OfferRow>());
  if (offers.cpu_only) rows.insert(rows.begin(), *offers.cpu_only);
  return rows;
}

bool is_leasable(const api::OfferRow& row) {
  return row.most_cpu.size != api::Size{} || (row.gpus && row.gpus->max_per_replica > 0);
}

// An older daemon sends only the amounts.
api::SdlFigures as_typed(const api::OfferedReplica& replica) {
  const auto& [cpu, memory, storage] = static_cast<const api::Size&>(replica.size);
  return replica.sdl.value_or(api::SdlFigures{sdl_cpus(cpu), sdl_size(memory), sdl_size(storage)});
}

std::string card_name(const api::OfferedGpus& gpus) {
  const bool goes_without_saying = gpus.vendor.empty() || gpus.vendor == "nvidia";
  if (gpus.model.empty()) return gpus.vendor;
  return goes_without_saying ? gpus.model : gpus.vendor + " " + gpus.model;
}

std::vector<Cell> cells_of(const api::ProviderOffers& provider, const api::OfferRow& row) {
  Cell note(provider.room_only == true ? "room only " : "", Colour::Yellow);
  const api::SdlFigures most = as_typed(row.most_cpu);
  if (row.most_memory) {
    const api::SdlFigures other = as_typed(*row.most_memory);
    note.append(
        fmt::format("(or {} CPU with {}{})", other.cpu, other.memory,
                    other.storage == most.storage ? "" : ", and storage of " + other.storage));
  }
  return {provider.url,
          row.gpus ? card_name(*row.gpus) : "none",
          row.gpus ? row.gpus->idle : Cell(),
          row.gpus ? Cell(row.gpus->max_per_replica, Colour::Bold) : Cell(),
          most.cpu,
          most.memory,
          most.storage,
          row.usd_per_month ? row.usd_per_month->str() : "",
          note.append(row.reason.value_or(""), Colour::Red)};
}

void print_offers(const api::CapacitySurvey& survey) {
  Table table({"PROVIDER", "GPU", figures("IDLE"), figures("PER REPLICA"), figures("CPU"),
               figures("MEMORY"), figures("STORAGE"), figures("USD/MONTH"), "NOTE"});
  bool any_room_only = false;
  for (const api::ProviderOffers& provider : survey.providers) {
    if (provider.error) {
      const Cell note("no answer: " + *provider.error, Colour::Dim);
      table.add({provider.url, {}, {}, {}, {}, {}, {}, {}, note});
    }
    for (const api::OfferRow& row : rows_of(provider)) table.add(cells_of(provider, row));
    any_room_only = any_room_only || provider.room_only == true;
  }
  table.print();
  if (!any_room_only) return;
  print_line();
  print_line({std::string(RoomOnly::kCaveat), Colour::Dim});
}

// 0 if some provider has such a replica to lease, 1 if none has, and 2 if none answered.
int run_capacity(const CapacityOptions& options) {
  const std::vector<Provider> providers = list_providers(options.providers);
  const std::vector<Reply> replies =
      ask(providers, {"/v1/capacity", "", "gpus", timeout_of(options.providers), true});
  api::CapacitySurvey survey;
  bool answered = false;
  bool leasable = false;
  for (std::size_t i = 0; i < providers.size(); ++i) {
    const api::ProviderOffers offers = offers_of(providers[i].name(), replies[i], options);
    const std::vector<api::OfferRow> rows = rows_of(offers);
    answered = answered || !offers.error;
    leasable = leasable || std::ranges::any_of(rows, is_leasable);
    if (offers.error || !rows.empty() || !options.json) survey.providers.push_back(offers);
  }
  options.json ? print_json(survey) : print_offers(survey);

  if (!answered) {
    throw InputError("no provider answered: " + text::printable(*survey.providers.front().error));
  }
  if (!leasable && !options.json)
    print_line("No provider that answered has such a replica to lease.");
  return leasable ? 0 : 1;
}

}  // namespace

void add_capacity(Commands& commands) {
  auto [command, options] = commands.add(
      "capacity", "The most that each provider could lease to one replica", run_capacity);
  add_provider_options(command, options.providers);
  command.add_option("--gpus", options.gpus, "Only where one replica can get this many GPUs")
      ->check(CLI::Range(0, 1000));
  command.add_option("--model", options.model, "Only this GPU model");
  command.add_flag("--json", options.json, "Print JSON instead of a table");
}

}  // namespace bidgate::cli
