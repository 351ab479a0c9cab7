// The race detector against the oracle.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <random>

#include "analyses/races/detector.hpp"
#include "tests/kernels/oracle.hpp"
#include "tests/kernels/simulation.hpp"
#include "tests/support.hpp"

namespace lab::tests {
namespace {

using protocol::Schedule;

// Each place of `data` and `tile` has a few accesses, so one wrong edge changes its verdict.
class LitmusWriter {
 public:
  explicit LitmusWriter(unsigned seed) : random_(seed) {
    for (int i = 0; i < 3 + int(seed % 3); ++i)
      actors_.push_back(pick(
          {"b0t0", "b0t1", "b0t2", "b0t32", "b0t33", "b0t64", "b1t0", "b1t1", "b1t32", "b2t0"}));
  }

  Kernel kernel() {
    std::string body = "setp.lt.u32 %p, %t, 2;\n";
    for (int i = 0; i < 60; ++i)
      body += (chance(10) ? meeting() : "@%" + pick(actors_) + " " + step()) + "\n";
    return {.name = "generated", .body = body, .blocks = 3};
  }

 private:
  bool chance(unsigned percent) { return random_() % 100 < percent; }
  std::string pick(const Words& words) { return words[random_() % words.size()]; }
  std::string scope() { return pick({"cta", "gpu", "gpu", "sys"}); }
  std::string place(const char* global, const char* shared, unsigned words) {
    return fmt::format("[{}+{}]", chance(75) ? global : shared, random_() % words * 4);
  }

  std::string meeting() {
    return pick({"bar.sync 0;", "bar.warp.sync -1;", "@%p bar.warp.sync 3;",
                 "@!%p bar.warp.sync -4;", "@!%w2 bar.sync 1, 64;", "@!%w0 bar.sync 2, 64;",
                 "@%w0 bar.arrive 3, 64; @%w2 bar.sync 3, 64; bar.sync 4, 96;",
                 "@%w1 bar.arrive 5, 96; @!%w1 bar.sync 5, 96; @!%w2 bar.sync 1, 64;",
                 "vote.sync.any.pred %q, %p, -1;"});
  }

  std::string strong(const std::string& at) {
    const std::string test = " setp.eq.u32 %q, %v, 7;";
    switch (random_() % 4) {
      case 0:
        return fmt::format("ld.{}.{}.u32 %v, {};", pick({"relaxed", "acquire"}), scope(), at) +
               test;
      case 1: return fmt::format("st.{}.{}.u32 {}, 1;", pick({"relaxed", "release"}), scope(), at);
      case 2:
        return fmt::format("red.{}.{}.add.u32 {}, 1;", pick({"relaxed", "release"}), scope(), at);
      default:
        return fmt::format("atom.{}.{}.add.u32 %v, {}, 1;",
                           pick({"relaxed", "acquire", "release", "acq_rel"}), scope(), at) +
               test;
    }
  }

  std::string step() {
    if (chance(35)) return strong(place("flag", "ready", 2));
    if (chance(35))
      return fmt::format("fence.{}.{};", pick({"sc", "acq_rel", "acquire", "release"}), scope());
    const std::string at = place("data", "tile", 6);
    if (chance(15)) return strong(at);
    return chance(50) ? "ld.u32 %r1, " + at + ";" : "st.u32 " + at + ", 1;";
  }

  std::mt19937 random_;
  Words actors_;
};

// The detector forgets what a later access stands for, so it need not name every racing pair. But
// each that it names must be one, and it must miss no place that has one.
Oracle::Judgement compare(const Kernel& kernel, Schedule::Order order) {
  Simulation simulation(kernel);
  std::vector<Oracle::Race> reported;
  analyses::Diagnostics diagnostics(
      [&](const protocol::Diagnostic&, const analyses::RacingPair* pair) {
        const auto [later, earlier] = pair->sides;
        reported.push_back({pair->region->base + pair->offset,
                            {earlier.block, earlier.thread},
                            {later.block, later.thread}});
      });
  analyses::RaceDetector detector(diagnostics, analyses::RaceDetector::model_alone);
  Oracle oracle;
  simulation.machine.observers = {&detector, &oracle};
  simulation.launch.schedule.order = order;
  INFO(kernel.name, " in order ", int{order}, "\n", kernel.body);
  REQUIRE(simulation.run() == sim::Outcome::completed);

  Oracle::Judgement judgement = oracle.judge();
  std::set<sim::Address> missed;
  for (const Oracle::Race& race : judgement.races) missed.insert(race.place);
  for (const Oracle::Race& race : reported) {
    missed.erase(race.place);
    INFO(fmt::format("{:#x}: {} and {}", race.place, race.earlier, race.later));
    REQUIRE(judgement.races.contains(race));
  }
  REQUIRE_MESSAGE(missed.empty(), fmt::format("{:#x}", *missed.begin()));
  return judgement;
}

}  // namespace

TEST_CASE("the race detector agrees with the oracle on the litmus tests") {
  const std::vector<Kernel> kernels = kernels_in("litmus.ptx");
  REQUIRE(kernels.size() > 20);
  for (const Kernel& kernel : kernels)
    for (const auto order : {Schedule::ascending, Schedule::descending}) compare(kernel, order);
}

TEST_CASE("the race detector agrees with the oracle on generated kernels") {
  const std::string asked = support::variable("KERNEL_LAB_FUZZ_ROUNDS");
  const unsigned rounds = asked.empty() ? 400 : std::stoi(asked);
  std::size_t races = 0;
  std::size_t ordered = 0;
  for (unsigned seed = 0; seed < rounds; ++seed) {
    CAPTURE(seed);
    const Oracle::Judgement judgement =
        compare(LitmusWriter(seed).kernel(), Schedule::Order(seed / 3 % 3));
    races += judgement.races.size();
    ordered += judgement.ordered_by_patterns;
  }
  MESSAGE(races, " races, and ", ordered, " conflicts ordered by flags, in ", rounds, " kernels");
  CHECK(races > rounds);
  CHECK(ordered > rounds / 2);
}

}  // namespace lab::tests
