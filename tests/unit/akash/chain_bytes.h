#pragma once

// Encoded by Akash's own library, @akashnetwork/chain-sdk 1.0.0-alpha.45, from inputs written for
// these tests. So they check our field numbers against the chain's. Answers are in base64.

#include <string_view>

namespace bidgate::akash::encoded {

// Leased, from height 4200. It requires region=us-west, signed by akash1all, and by akash1one or
// akash1two. Its two entries are spelled out in the test that reads it.
inline constexpr std::string_view kFullOrder =
    "CrsDCh0KDGFrYXNoMXRlbmFudBD///////////8BGAIgAxACGpQDCgFnEjYKIQoJYWthc2gxYWxsEglha2FzaDFvbmUS"
    "CWFrYXNoMXR3bxIRCgZyZWdpb24SB3VzLXdlc3QapgIKgwIIARIXCgYKBDE1MDASDQoEYXJjaBIFYXJtNjQaDgoMCgo0"
    "Mjk0OTY3Mjk2IhEKB2RlZmF1bHQSBgoEMTAwMCIyCgRkYXRhEgYKBDIwMDAaDgoFY2xhc3MSBWJldGEzGhIKCnBlcnNp"
    "c3RlbnQSBHRydWUqdwoDCgEyEhsKEmludGVyY29ubmVjdC9ncm91cBIFcGFpcjASNwovdmVuZG9yL252aWRpYS9tb2Rl"
    "bC9BMTAwL3JhbS84MEdpL2ludGVyZmFjZS9zeG0SBHRydWUSGgoSdmVuZG9yL2FtZC9tb2RlbC8qEgR0cnVlMgAyAggB"
    "MgQIAhABMgQIAhABMgQIAhACEAMaHAoEdWFjdBIUMTI1MDAwMDAwMDAwMDAwMDAwMDAaLgofCAESBwoFCgMxMDAaCwoJ"
    "CgcxMDQ4NTc2KgUKAwoBMBABGgkKBHVhY3QSATEg6CA=";

// Orders with one fault each.
inline constexpr std::string_view kPricePastDecimal =
    "CoEBCh0KDGFrYXNoMXRlbmFudBD///////////8BGAIgAxABGlsKAWcSABpUCh8IARIHCgUKAzEwMBoLCgkKBzEwNDg1"
    "NzYqBQoDCgEwEAEaLwoEdWFjdBInMTAwMDAwMDAwMDAwMDAwMDAwMDAwMDAwMDAwMDAwMDAwMDAwMDAwIOgg";
inline constexpr std::string_view kTotalPastDecimal =
    "CoABCh0KDGFrYXNoMXRlbmFudBD///////////8BGAIgAxABGloKAWcSABpTCh8IARIHCgUKAzEwMBoLCgkKBzEwNDg1"
    "NzYqBQoDCgEwEAIaLgoEdWFjdBImOTk5OTk5OTk5OTk5OTk5OTk5OTkwMDAwMDAwMDAwMDAwMDAwMDAg6CA=";
inline constexpr std::string_view kTwoDenominations =
    "CrABCh0KDGFrYXNoMXRlbmFudBD///////////8BGAIgAxABGokBCgFnEgAaQAofCAESBwoFCgMxMDAaCwoJCgcxMDQ4"
    "NTc2KgUKAwoBMBABGhsKBHVhY3QSEzEwMDAwMDAwMDAwMDAwMDAwMDAaQAofCAESBwoFCgMxMDAaCwoJCgcxMDQ4NTc2"
    "KgUKAwoBMBABGhsKBHVha3QSEzEwMDAwMDAwMDAwMDAwMDAwMDAg6CA=";
inline constexpr std::string_view kHugeCpu =
    "Cn4KHQoMYWthc2gxdGVuYW50EP///////////wEYAiADEAEaWAoBZxIAGlEKMAgBEhgKFgoUOTk5OTk5OTk5OTk5OTk5"
    "OTk5OTkaCwoJCgcxMDQ4NTc2KgUKAwoBMBABGhsKBHVhY3QSEzEwMDAwMDAwMDAwMDAwMDAwMDAg6CA=";
inline constexpr std::string_view kNegativeMemory =
    "CmgKHQoMYWthc2gxdGVuYW50EP///////////wEYAiADEAEaQgoBZxIAGjsKGggBEgcKBQoDMTAwGgYKBAoCLTEqBQoD"
    "CgEwEAEaGwoEdWFjdBITMTAwMDAwMDAwMDAwMDAwMDAwMCDoIA==";
inline constexpr std::string_view kNoReplicas =
    "CmsKHQoMYWthc2gxdGVuYW50EP///////////wEYAiADEAEaRQoBZxIAGj4KHwgBEgcKBQoDMTAwGgsKCQoHMTA0ODU3"
    "NioFCgMKATAaGwoEdWFjdBITMTAwMDAwMDAwMDAwMDAwMDAwMCDoIA==";
inline constexpr std::string_view kNoServices =
    "CisKHQoMYWthc2gxdGVuYW50EP///////////wEYAiADEAEaBQoBZxIAIOgg";
inline constexpr std::string_view kOddClass =
    "CoMBCh0KDGFrYXNoMXRlbmFudBD///////////8BGAIgAxABGl0KAWcSABpWCjUIARIHCgUKAzEwMBoLCgkKBzEwNDg1"
    "NzYiFBIDCgExGg0KBWNsYXNzEgQ8Yj4bKgUKAwoBMBABGhsKBHVhY3QSEzEwMDAwMDAwMDAwMDAwMDAwMDAg6CA=";
inline constexpr std::string_view kUnknownState =
    "Cm0KHQoMYWthc2gxdGVuYW50EP///////////wEYAiADEAkaRwoBZxIAGkAKHwgBEgcKBQoDMTAwGgsKCQoHMTA0ODU3"
    "NioFCgMKATAQARobCgR1YWN0EhMxMDAwMDAwMDAwMDAwMDAwMDAwIOgg";

// At 1234.5 uact, with an entry that has no GPU and one that has an h100 80Gi.
inline constexpr std::string_view kWonBid =
    "CsABCicKDGFrYXNoMXRlbmFudBD///////////8BGAIgAyoIYWthc2gxdXMQAhoeCgR1YWN0EhYxMjM0NTAwMDAwMDAw"
    "MDAwMDAwMDAwKiMKHwgBEgcKBQoDMTAwGgsKCQoHMTA0ODU3NioFCgMKATAQASpOCkoIARIHCgUKAzEwMBoLCgkKBzEw"
    "NDg1NzYqMAoDCgExEikKIXZlbmRvci9udmlkaWEvbW9kZWwvaDEwMC9yYW0vODBHaRIEdHJ1ZRAB";

// The records of akash1us.
inline constexpr std::string_view kProvider =
    "Cj4KCGFrYXNoMXVzEhFodHRwczovL3AuZXhhbXBsZRoMCgZyZWdpb24SAmV1GhEKBHRpZXISCWNvbW11bml0eQ==";
inline constexpr std::string_view kAudits =
    "CiMKCGFrYXNoMXVzEglha2FzaDFvbmUiDAoGcmVnaW9uEgJldQoVCghha2FzaDF1cxIJYWthc2gxdHdv";

// Queries about akash1tenant/18446744073709551615/2/3, and about the provider akash1us.
inline constexpr std::string_view kOrderQueryHex =
    "0a1d0a0c616b6173683174656e616e7410ffffffffffffffffff0118022003";
inline constexpr std::string_view kBidQueryHex =
    "0a270a0c616b6173683174656e616e7410ffffffffffffffffff01180220032a08616b617368317573";
inline constexpr std::string_view kProviderQueryHex = "0a08616b617368317573";
inline constexpr std::string_view kAuditsQueryHex = "0a08616b617368317573";

// Leases of akash1us at 12.5 uact from height 4200, with 1000 withdrawn, a balance of 0.75, and 7
// that the deposit did not cover.
inline constexpr std::string_view kLeaseOutOfFunds =
    "Ck8KJwoMYWthc2gxdGVuYW50EP///////////wEYAiADKghha2FzaDF1cxACGhwKBHVhY3QSFDEyNTAwMDAwMDAwMDAw"
    "MDAwMDAwIOggKLkhEnMScQoIYWthc2gxdXMQARocCgR1YWN0EhQxMjUwMDAwMDAwMDAwMDAwMDAwMCIaCgR1YWN0EhI3"
    "NTAwMDAwMDAwMDAwMDAwMDAqGwoEdWFjdBITNzAwMDAwMDAwMDAwMDAwMDAwMDIMCgR1YWN0EgQxMDAw";
inline constexpr std::string_view kLeasePaidInAkt =
    "CkwKJwoMYWthc2gxdGVuYW50EP///////////wEYAiADKghha2FzaDF1cxABGhwKBHVhY3QSFDEyNTAwMDAwMDAwMDAw"
    "MDAwMDAwIOggEnMScQoIYWthc2gxdXMQARocCgR1YWN0EhQxMjUwMDAwMDAwMDAwMDAwMDAwMCIaCgR1YWN0EhI3NTAw"
    "MDAwMDAwMDAwMDAwMDAqGwoEdWFjdBITNzAwMDAwMDAwMDAwMDAwMDAwMDIMCgR1YWt0EgQxMDAw";
inline constexpr std::string_view kLeaseClosedBeforeItBegan =
    "Ck8KJwoMYWthc2gxdGVuYW50EP///////////wEYAiADKghha2FzaDF1cxADGhwKBHVhY3QSFDEyNTAwMDAwMDAwMDAw"
    "MDAwMDAwIOggKOcg";
// A rival's at 10^21, then one that is being reclaimed from AKASH1TENANT. The next key is 00 ff.
inline constexpr std::string_view kLeasePage =
    "CmUKYwoqCgxha2FzaDF0ZW5hbnQQ////////////ARgCIAMqC2FrYXNoMXJpdmFsEAEaMAoEdWFjdBIoMTAwMDAwMDAw"
    "MDAwMDAwMDAwMDAwMDAwMDAwMDAwMDAwMDAwMDAwMCDoIArDAQpMCicKDEFLQVNIMVRFTkFOVBD///////////8BGAIg"
    "AyoIYWthc2gxdXMQBBocCgR1YWN0EhQxMjUwMDAwMDAwMDAwMDAwMDAwMCDoIBJzEnEKCGFrYXNoMXVzEAEaHAoEdWFj"
    "dBIUMTI1MDAwMDAwMDAwMDAwMDAwMDAiGgoEdWFjdBISNzUwMDAwMDAwMDAwMDAwMDAwKhsKBHVhY3QSEzcwMDAwMDAw"
    "MDAwMDAwMDAwMDAyDAoEdWFjdBIEMTAwMBIGCgIA/xAC";

// For 100 active leases, and for 100 that are being reclaimed from the key 00 ff.
inline constexpr std::string_view kFirstPageQueryHex = "0a08320661637469766512021864";
inline constexpr std::string_view kLaterPageQueryHex =
    "0a0c320a7265636c61696d696e6712060a0200ff1864";

}  // namespace bidgate::akash::encoded
