#include "judge/timing.hpp"

#include <random>

#include "tests/support.hpp"

namespace lab::tests {
namespace {

using judge::Contender;
using judge::Row;

struct Outcome {
  Row row;
  std::size_t samples;
};

// The solution takes 100 µs, and the card could do it in 80. Noise only ever adds time.
Outcome race(double learner_us, double noise, unsigned seed = 1) {
  std::mt19937 random(seed);
  judge::Timing timing{.size = 1, .bytes = 80e6, .peak_gb_per_s = 1000};
  REQUIRE(measure(timing, [&](Contender who) {
    return (who == Contender::learner ? learner_us : 100) *
           (1 + noise * double(random() % 1000) / 1000);
  }));
  return {time_row(timing, {"too-slow", {}, {}, {}}), timing.samples.size()};
}

}  // namespace

TEST_CASE("a quiet card passes code up to 1.2 times the solution's time") {
  CHECK(race(100, 0.01).row.status == Row::passed);
  CHECK(race(100, 0.01).samples == 41);
  CHECK(race(119, 0.01).row.status == Row::passed);
  CHECK(race(121, 0.01).row.status == Row::failed);
  CHECK(race(300, 0.01).row.findings.at(0).kind == "too-slow");
}

TEST_CASE("noise brings more samples, then an unchecked row, and never a failure") {
  for (unsigned seed = 0; seed < 200; ++seed)
    for (const double noise : {0.15, 0.5, 5.0})
      CHECK(race(115, noise, seed).row.status != Row::failed);
  CHECK(race(115, 2).samples == 201);
  CHECK(race(115, 2).row.status == Row::unchecked);
  CHECK_SAYS(race(115, 2).row.summary, "too noisy");
}

TEST_CASE("noise does not let much slower code pass") {
  for (unsigned seed = 0; seed < 200; ++seed)
    for (const double noise : {0.15, 0.5, 5.0})
      CHECK(race(130, noise, seed).row.status != Row::passed);
}

TEST_CASE("a time under the bandwidth floor is refused") {
  CHECK(race(81, 0).row.status == Row::passed);
  CHECK(race(40, 0).row.findings.at(0).kind == "too-fast");
}

TEST_CASE("an estimate is called one, and fails only beyond twice the solution's") {
  const auto row = [](double us) {
    return time_row(judge::Timing{true, 1, 1e6, 1000, us, 100}, {"too-slow", {}, {}, {}});
  };
  CHECK(row(199).status == Row::passed);
  CHECK(row(201).status == Row::failed);
  CHECK(row(100).summary.starts_with("estimated"));
}

TEST_CASE("an estimate that passes, but is near or over a card's margin, brings a warning") {
  const auto warning = [](double us, std::optional<double> own_margin = {}) {
    judge::Timing timing{true, 1, 1e6, 1000, us, 100};
    timing.estimate_margin = own_margin;
    return warning_for(timing, {"too-slow", {}, {}, {}}).value_or(protocol::Finding{}).title;
  };
  CHECK(warning(113).empty());
  CHECK(warning(119) == "may be too slow on a GPU");
  CHECK(warning(125) == "may be too slow on a GPU");
  CHECK(warning(199) == "probably too slow on a GPU");
  CHECK(warning(201).empty());
  CHECK(warning(300, 3.2) == "probably too slow on a GPU");
}

}  // namespace lab::tests
