// The stock script is not ours to copy, so a small one of the same shape stands in for it.

#include "import/price_script.h"

#include "bidgate/text/base64.h"
#include "import/differences.h"
#include "support/catch.h"

namespace bidgate::config {
namespace {

// Edits go in at lines 2, 14 and 17.
std::string script_with(const std::string& top, const std::string& middle = "",
                        const std::string& end = "") {
  return "#!/bin/bash\n" + top + R"sh(
order=$(cat) # It's JSON.
admitted "$WHITELIST_URL" || exit 1
TARGET_CPU="${PRICE_TARGET_CPU:-1.60}"
TARGET_MEMORY="${PRICE_TARGET_MEMORY:-0.80}"
TARGET_HD_EPHEMERAL="${PRICE_TARGET_HD_EPHEMERAL:-0.02}"
TARGET_HD_PERS_HDD="${PRICE_TARGET_HD_PERS_HDD:-0.01}"
TARGET_HD_PERS_SSD="${PRICE_TARGET_HD_PERS_SSD:-0.03}"
TARGET_HD_PERS_NVME="${PRICE_TARGET_HD_PERS_NVME:-0.04}"
TARGET_ENDPOINT="${PRICE_TARGET_ENDPOINT:-0.05}"
TARGET_IP="${PRICE_TARGET_IP:-5}"
IFS=',' read -ra PAIRS <<< "${PRICE_TARGET_GPU_MAPPINGS}"
)sh" + middle +
         R"sh(
usd=$(sum $TARGET_CPU $TARGET_MEMORY $TARGET_HD_EPHEMERAL $TARGET_HD_PERS_HDD "${PAIRS[@]}" \
  $TARGET_HD_PERS_SSD $TARGET_HD_PERS_NVME $TARGET_ENDPOINT $TARGET_IP)
)sh" + end +
         R"sh(
bid "$usd" uakt
bid "$usd" uact
)sh";
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  return text.replace(text.find(from), from.size(), to);
}

struct Reading {
  explicit Reading(const std::string& text, const std::string& other_values = "") {
    // The second of two versions added the last line.
    std::vector<StockLine> lines;
    for (const auto& [number, digest] : code_lines(script_with(""))) {
      if (number < 5 || number > 13) lines.push_back({digest, 0, 1});
    }
    lines.back().first_version = 1;
    const std::array dates{2025'02'04, 2026'03'23};
    HelmValues values(other_values + "\nbidpricescript: " + text::base64_encode(text),
                      std::array{kScriptKey});
    script = read_price_script(values, {dates, lines});
    for (const std::string& warning : values.take_warnings()) warnings += warning + "\n";
  }

  std::string operator[](std::string_view key) const {
    return script.settings.contains(key) ? script.settings.at(key).text : "Helm's";
  }

  PriceScript script;
  std::string warnings;
};

TEST_CASE("a stock script is known however it is spaced, commented and saved") {
  const Reading reading("\xEF\xBB\xBF" + replaced(script_with("# TARGET_CPU=9\r"),
                                                  "bid \"$usd\" uakt",
                                                  "\tbid  \"$usd\" uakt # Ours\r"));
  CHECK(reading.warnings.empty());
  CHECK(reading.script.date == 2026'03'23);
  CHECK_FALSE(reading.script.declines_uact);

  const Reading older(replaced(script_with(""), "bid \"$usd\" uact", ""));
  CHECK(older.warnings.empty());
  CHECK(older.script.date == 2025'02'04);
  CHECK(older.script.declines_uact);
}

TEST_CASE("an assignment that always runs counts as it does in bash") {
  // At the top, after the rates, and the rate without and with a Helm value.
  const std::vector<std::array<std::string, 4>> rows{
      {"", "", "1.60", "Helm's"},
      {"PRICE_TARGET_CPU=4.00", "", "4.00", "4.00"},
      {"  export PRICE_TARGET_IP=1 PRICE_TARGET_CPU='4';", "", "4", "4"},
      {"ours=4; declare -x PRICE_TARGET_CPU=\"${ours}.5\"", "", "4.5", "4.5"},
      {"PRICE_TARGET_CPU=${PRICE_TARGET_CPU:-4}", "", "4", "Helm's"},
      {": \"${PRICE_TARGET_CPU:=4}\"", "", "4", "Helm's"},
      {"unset PRICE_TARGET_CPU", "", "1.60", "1.60"},
      {"readonly TARGET_CPU=4", "", "4", "4"},
      {"", "TARGET_CPU=4", "4", "4"},
      {"", "TARGET_CPU=$TARGET_MEMORY", "0.80", "0.80"}};
  for (const auto& [top, middle, alone, with_helm] : rows) {
    CAPTURE(top, middle);
    const Reading reading(script_with(top, middle));
    CHECK(reading["price_target_cpu"] == alone);
    CHECK(reading.warnings.empty());
    CHECK(Reading(script_with(top, middle), "price_target_cpu: 9")["price_target_cpu"] ==
          with_helm);
  }
  CHECK(Reading(script_with("export PRICE_TARGET_GPU_MAPPINGS+=\",a100=950\""),
                "price_target_gpu_mappings: t4=80")[kGpuMappingsKey] == "t4=80,a100=950");
}

TEST_CASE("an assignment that may not run changes no rate, and its lines are named") {
  const std::vector<std::pair<std::string, std::string>> rows{
      {"if [[ $AKASH_OWNER == @(a|b) ]]; then\nTARGET_CPU=0.10\nfi", "lines 14-16"},
      {"if a; then b; else TARGET_CPU=0.10; fi", "line 14"},
      {"[[ $AKASH_OWNER == a ]] &&\nTARGET_CPU=0.10", "lines 14-15"},
      {"case $AKASH_OWNER in\na)\nTARGET_CPU=0.10;;\nesac", "lines 14-17"},
      {"cheap()\n{\nTARGET_CPU=0.10\n}", "lines 14-17"},
      {"function cheap {\nTARGET_CPU=0.10\n}", "lines 14-16"},
      {"for a in b; do\necho done\nTARGET_CPU=0.10\ndone", "lines 14-17"},
      {"(\nTARGET_CPU=0.10\n)", "lines 14-16"},
      {": <<-'OLD'\nit's\nTARGET_CPU=0.10\n\tOLD", "lines 14-17"},
      {"note=\"$(echo \")\")\nTARGET_CPU=0.10\n\"", "lines 14-16"},
      {"TARGET_CPU=0.10 true", "line 14"},
      {"((a = 1 << 2)); echo a >&2", "line 14"}};
  for (const auto& [edit, lines] : rows) {
    CAPTURE(edit);
    const Reading reading(script_with("", edit + "\nTARGET_IP=7"));
    CHECK(reading["price_target_cpu"] == "1.60");
    CHECK(reading["price_target_ip"] == "7");
    CHECK_THAT(reading.warnings, ContainsSubstring("of March 2026 at " + lines + ". "));
  }
}

TEST_CASE("an assignment that the sum never sees is named") {
  const std::vector<std::pair<std::string, std::string>> rows{
      {script_with("TARGET_CPU=4"), "line 2 of the script, TARGET_CPU=4, is not"},
      {script_with("", "PRICE_TARGET_CPU=4"), "line 14 of the script, PRICE_TARGET_CPU=4, is not"},
      {script_with("", "TARGET_HD=\"0.25\""), "line 14 of the script, TARGET_HD=0.25, is not"},
      {script_with("", "", "TARGET_CPU=4; log $TARGET_CPU"),
       "line 17 of the script, TARGET_CPU=4"}};
  for (const auto& [script, warning] : rows) {
    const Reading reading(script);
    CHECK(reading["price_target_cpu"] == "1.60");
    CHECK_THAT(reading.warnings, ContainsSubstring(warning));
  }
}

TEST_CASE("a rate that the text alone does not give is not guessed") {
  std::string doubling = "a=1";
  for (int times = 0; times < 60; ++times) doubling += "; a=$a$a";
  for (const std::string& edit :
       {std::string("TARGET_CPU=$(fetch SECRET)"), std::string("TARGET_CPU=\"$TARGET_CPU*2\""),
        std::string("TARGET_CPU=${AKASH_OWNER:-2}"), doubling + "; TARGET_CPU=$a"}) {
    CAPTURE(edit);
    const Reading reading(script_with("", edit));
    CHECK(reading["price_target_cpu"] == "Helm's");
    CHECK_THAT(reading.warnings, ContainsSubstring("line 14 of the script, TARGET_CPU, is not") &&
                                     ContainsSubstring("charges for price_target_cpu. ") &&
                                     !ContainsSubstring("SECRET"));
  }
}

TEST_CASE("changed and missing lines are named") {
  CHECK_THAT(Reading(replaced(script_with(""), "$TARGET_IP)", "$TARGET_IP 2)")).warnings,
             ContainsSubstring("at line 16. "));
  CHECK_THAT(Reading(script_with("PRICE_TARGET_CPU=4; precision=2")).warnings,
             ContainsSubstring("at line 2. "));

  const Reading open(replaced(script_with(""), "admitted", "# admitted"), "whitelist_url: a");
  CHECK(open[kAllowListKey].empty());
  CHECK_THAT(open.warnings, ContainsSubstring("leaves out after line 3") &&
                                ContainsSubstring("the script does not read it"));
}

TEST_CASE("the notes are those of the script's own version") {
  const auto notes_of = [](int date) {
    const policy::Pricing pricing{.gpu = {{"a100", Decimal(950)}, {"a100.sxm", Decimal(990)}}};
    std::string notes;
    for (const std::string& note : differences_from({.date = date}, pricing, false)) notes += note;
    return notes;
  };
  CHECK_THAT(notes_of(2026'03'23),
             ContainsSubstring("skips a `model.interface`") && !ContainsSubstring("one replica"));
  CHECK_THAT(notes_of(2023'09'19), ContainsSubstring("September 2023 charges 100 for a card") &&
                                       ContainsSubstring("one replica") &&
                                       !ContainsSubstring("skips a `model.interface`"));
  CHECK_THAT(notes_of(2023'11'16), ContainsSubstring("every AMD card"));
  CHECK_THAT(notes_of(2024'02'28), !ContainsSubstring("every AMD card"));
  CHECK_THAT(notes_of(2023'06'25),
             ContainsSubstring("cannot read the orders") && !ContainsSubstring("`ram`"));
}

}  // namespace
}  // namespace bidgate::config
