#include "bidgate/daemon/metrics.h"

#include "support/catch.h"

namespace bidgate::daemon {

TEST_CASE("A scrape joins metrics of one name, escapes labels, and leaves out what is empty") {
  const auto of = [](const std::vector<Sample>& samples) { return [samples] { return samples; }; };
  Scrape scrape;
  scrape.read(
      {{"a", "First.", Metric::Type::Counter, of({{{}, 68719476736}})},
       {"empty", "Nothing.", Metric::Type::Gauge, of({})},
       {"a", "Second.", Metric::Type::Gauge, of({{{{"x", "\\\"\n"}, {"y", "z"}}, 0.0001}})}});
  CHECK(scrape.text() == R"(# HELP a First.
# TYPE a counter
a 68719476736
a{x="\\\"\n",y="z"} 0.0001
)");
}

}  // namespace bidgate::daemon
