#pragma once

#include <vector>

#include "dial.h"
#include "judge.h"

namespace bidgate::advice {

// A profile's replica with another kind of something, and the same amounts.
using Swap = Service;

// One for each other installed model, the cheapest first. None for a replica without GPUs.
std::vector<Swap> other_cards(const Service& replica, const Judge& judge);

// One for each other class that a persistent volume could have, and that all of them could.
std::vector<Swap> other_storage_classes(const Service& replica, const Judge& judge);

Draft swapped(Draft draft, const Profile& profile, const Swap& swap);

}  // namespace bidgate::advice
