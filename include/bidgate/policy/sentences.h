#pragma once

// All that a refusal can say. Tenants read these, so none names a node, an owner or a lease.

#include "bidgate/policy/refusal.h"

namespace bidgate::policy::says {

using enum ReasonCode;
using Number = std::int64_t;
using Text = std::string;

inline constexpr Sentence<> kPaused{Paused, "the provider has paused bidding"};
inline constexpr Sentence<Text> kViewInDoubt{InventoryStale, "{}"};

// Fit

inline constexpr Sentence<Counted, Replica, Lacks> kNoNodeFits{NoCapacity,
                                                               "0 of {} fit a replica of {}{}"};
inline constexpr Sentence<Number, Number, Replica, Counted, Lacks> kTooFewFit{
    NoCapacity, "only {} of {} replicas of {} fit on {}{}"};
inline constexpr Sentence<Number> kFitOnlyApart{
    NoCapacity, "each of the {} services fits by itself, but not all of them together"};
inline constexpr Sentence<> kGroupTakesDistinctNodes{
    NoCapacity, "; each replica of an interconnect group needs a node of its own"};
inline constexpr Sentence<> kFitOnlyOnMixedModels{
    NoCapacity,
    "the replicas fit only on a mix of GPU models, and a provider gives all the replicas of a "
    "service the same one"};
inline constexpr Sentence<> kSearchGaveUp{
    SearchLimit, "the order may fit, but the search for a placement reached its bound"};
inline constexpr Sentence<> kTooManyModels{
    SearchLimit, "there are too many choices of GPU model to try them all"};
inline constexpr Sentence<Bytes, Text, Bytes> kTooLittleStorage{
    NoCapacity, "{} of {} storage is more than the {} that is free"};
inline constexpr Sentence<Counted, Number> kTooFewIps{NoCapacity,
                                                      "the order needs {}, with {} free"};
inline constexpr Sentence<> kStorageUnknown{SourceStale,
                                            "the free persistent storage is not known"};
inline constexpr Sentence<> kIpsUnknown{SourceStale, "the number of free IPs is not known"};
inline constexpr Sentence<> kProviderSeesNoRoom{
    ProviderRefuses,
    "the order fits, but the provider would refuse it before the hook: its own count, which books "
    "each order on the first node that fits, has no room"};

// Room that is kept

inline constexpr Sentence<Amount, Bare, Amount, IdleGpus> kTakesGpuReserve{
    GpuReserve, "{} would leave {} of the {} reserved for {}"};
inline constexpr Sentence<> kBesideBids{GpuReserve, ", beside what bids on them hold"};
inline constexpr Sentence<Bare> kAfterHeadroom{GpuReserve, ", after {} of headroom"};
inline constexpr Sentence<Amount, Text> kEachKeeps{GpuReserve, ": each keeps {}, {}"};

inline constexpr Sentence<Amount, Amount, double, IdleGpus, Amount> kStrandsGpus{
    StrandsGpus, "{} with {} would strand {} more of {}, which need {} each"};
inline constexpr Sentence<> kIfBidsWin{StrandsGpus, ", if open bids win"};
inline constexpr Sentence<Text> kGuardedAs{StrandsGpus, ": {}"};

inline constexpr Sentence<Number, Amount, Card, Amount, Amount> kHidesGpus{
    HidesGpus,
    "the provider books open bids on the first node that fits: with this one and {} more, it would "
    "see no room for {} ({}) with {} and {}"};
inline constexpr Sentence<IdleGpus> kKeptForContract{
    KeptForContract, "the order needs room that is kept under contract for {}"};
inline constexpr Sentence<Amount, Bare, Amount> kTakesHeadroom{
    UpdateHeadroom, "{} would leave {} of the {} that a node keeps free for updates"};
inline constexpr Sentence<Amount, Amount> kLeavesNoSurgeRoom{
    UpdateHeadroom,
    "no node would be left with the {} and {} that the cluster keeps free for updates"};
inline constexpr Sentence<Amount, Amount, Amount, Bytes> kTakesStorageReserve{
    StorageReserve, "{} would leave {} of the {} reserved for {} of unleased storage"};
inline constexpr Sentence<Amount, Amount, Amount, Counted> kTakesIpReserve{
    IpReserve, "{} would leave {} of the {} reserved for {}"};

// Limits

inline constexpr Sentence<Amount, Amount, Amount> kOverMaxLeased{
    MaxLeased, "{} would bring the cluster's leases and bids to {}, above the limit of {}"};
inline constexpr Sentence<Amount, Amount, Amount> kOverOwnerLimit{
    OwnerLimit, "{} would bring the owner's leases and bids to {}, above the limit of {}"};
inline constexpr Sentence<Measured, Measured, Measured, Measured> kRatioTooLow{
    Ratio, "{} with {} is below the minimum of {} per {}"};
inline constexpr Sentence<Measured, Measured, Measured, Measured> kRatioTooHigh{
    Ratio, "{} with {} is above the maximum of {} per {}"};
inline constexpr Sentence<Amount, Amount> kReplicaTooSmall{
    ReplicaLimit, "a replica of {} is below the minimum of {}"};
inline constexpr Sentence<Amount, Amount> kReplicaTooLarge{
    ReplicaLimit, "a replica of {} is above the maximum of {}"};
inline constexpr Sentence<Text, Amount, Text, Amount> kBeyondTheChain{
    ReplicaLimit, "`{}` asks for {}, and Akash's own {} for a replica is {}"};
inline constexpr Sentence<Text, Bytes, Text, Bytes> kVolumeBeyondTheChain{
    ReplicaLimit,
    "`{}` asks for {} in a volume, and Akash's own {} for a replica is {} in a volume"};

// Terms

inline constexpr Sentence<> kOnDenyList{OwnerDenied, "the owner is on the deny list"};
inline constexpr Sentence<> kNotOnAllowList{OwnerDenied, "the owner is not on the allow list"};
inline constexpr Sentence<> kDenyListStale{SourceStale, "the deny list is missing or out of date"};
inline constexpr Sentence<> kAllowListStale{SourceStale,
                                            "the allow list is missing or out of date"};
inline constexpr Sentence<> kUnknownDenom{Denom, "the denomination is none of uact, uakt and USDC"};
inline constexpr Sentence<> kNoAktRate{Denom, "uakt needs an AKT rate, and none is configured"};
inline constexpr Sentence<> kAktRateStale{SourceStale, "the AKT price is missing or out of date"};
inline constexpr Sentence<Text, Text, Text> kMaximumTooLow{
    PriceTooLow, "the order's maximum of {} is below the price of {} {} a block"};

}  // namespace bidgate::policy::says
