#include "differences.h"

#include <fmt/core.h>

#include <algorithm>

#include "bidgate/policy/price.h"

namespace bidgate::config {
namespace {

// When the stock script learnt each thing.
constexpr int kTodaysOrders = 2023'08'16;
constexpr int kGpuModels = 2023'09'19;
constexpr int kHighestForUnlisted = 2023'11'03;
constexpr int kGpusOfEachReplica = 2023'11'16;
constexpr int kGpuRamAndAmd = 2024'02'28;
constexpr int kGpuInterface = 2024'03'27;
constexpr int kGpuCents = 2024'04'03;
constexpr int kToday = 9999'12'31;

using Notes = std::vector<std::string>;

void add_if(Notes& notes, bool holds, std::string note) {
  if (holds) notes.push_back(std::move(note));
}

void add_storage_notes(Notes& notes, const policy::Pricing& pricing) {
  const Decimal dearest =
      std::ranges::max_element(pricing.storage, {}, &policy::Rates::value_type::second)->second;
  add_if(notes, !pricing.memory.is_zero(),
         fmt::format("The stock script charges nothing for a `ram` volume. bidgate charges {} a "
                     "GiB, as for memory.",
                     pricing.memory.str()));
  add_if(notes, !dearest.is_zero(),
         fmt::format("The stock script charges nothing for storage of class `default`. bidgate "
                     "charges {} a GiB, the highest rate, unless you list it under "
                     "pricing.usd_per_month.storage.",
                     dearest.str()));
  notes.emplace_back(
      "The stock script loses an order in which no service has a volume. bidgate prices it.");
}

void add_gpu_notes(Notes& notes, const policy::Pricing& pricing, int date) {
  const auto any = [&](auto holds) { return std::ranges::any_of(pricing.gpu, holds); };
  const bool models = any([](auto& rate) { return rate.first != "*"; });
  const bool variants = any([](auto& rate) { return rate.first.find('.') != std::string::npos; });
  const bool interfaces = any([](auto& rate) {
    return std::ranges::count(rate.first, '.') == 1 && !rate.first.ends_with("Gi");
  });
  const bool cents = any([](auto& rate) { return rate.second.attos() % Decimal::kOne != 0; });
  const Decimal unlisted = policy::gpu_rate({}, pricing);
  const auto add = [&](bool holds, std::string_view script, std::string_view bidgate) {
    add_if(notes, holds,
           fmt::format("The stock script{} {}. bidgate {}.",
                       date < kGpuCents ? " of " + month_of(date) : "", script, bidgate));
  };
  constexpr std::string_view kOwnPrice = "charges the price of the card that the tenant gets";

  add(models, "has one price for an order of any model", kOwnPrice);
  add(date < kHighestForUnlisted && unlisted != Decimal(100),
      "charges 100 for a card that is not listed",
      fmt::format("charges {}, the highest price", unlisted.str()));
  add(date < kGpusOfEachReplica, "charges for the GPUs of one replica of each service",
      "charges for all");
  add(date < kGpuCents && cents, "cannot add up a GPU price with a decimal point", "charges it");
  add(date < kGpuRamAndAmd && models, "takes every AMD card for one that is not listed", kOwnPrice);
  if (date < kGpuRamAndAmd) return add(variants, "ignores a card's ram and interface", kOwnPrice);
  add(variants, "goes only by the ram and interface that a tenant names", kOwnPrice);
  if (date < kGpuInterface) {
    return add(models,
               "ignores the interface, and charges the highest price for ram that is not listed",
               "tries the interface, and then the bare model");
  }
  add(interfaces, "skips a `model.interface` price when the order also names ram",
      "tries it before the bare model's");
  add(variants, "ignores the ram and interface of AMD cards", "counts them, as for NVIDIA's");
}

}  // namespace

Notes differences_from(const PriceScript& script, const policy::Pricing& pricing,
                       bool has_allow_list) {
  Notes notes;
  const int date = script.date.value_or(kToday);
  if (date < kTodaysOrders) {
    notes.push_back(fmt::format(
        "The stock script of {} cannot read the orders of today's providers, so it is of no use as "
        "the hook's fallback. bidgate prices them as today's script would, at these rates.",
        month_of(date)));
  } else if (!script.custom) {
    add_if(notes, script.declines_uact,
           "The script declines orders in uact, in which all new deployments pay, as stock scripts "
           "from before March 2026 do. bidgate bids on them. As the hook's fallback the script "
           "still declines them, so give `bidgate hook install --fallback` a newer one.");
    add_storage_notes(notes, pricing);
    if (date >= kGpuModels) add_gpu_notes(notes, pricing, date);
  }
  add_if(notes, has_allow_list,
         "bidgate ignores an address after a # in the allow list, and refuses a web page that "
         "shows the list. The stock script takes both.");
  add_if(notes, !pricing.akt_usd,
         "Orders in uakt are priced from the two feeds of today's stock script, which the daemon "
         "must be able to reach. To call neither, replace pricing.akt with a fixed `usd`.");
  notes.emplace_back(
      "Orders that would take the CPU, memory or disk that idle GPUs are likely to need are "
      "declined. In observe mode, bidgate shows which, and bids on them all the same.");
  return notes;
}

}  // namespace bidgate::config
