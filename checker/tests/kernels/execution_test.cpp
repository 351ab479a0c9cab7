// Long loops, and launches on several cores.
#include <cstring>

#include "analyses/checks.hpp"
#include "tests/kernels/simulation.hpp"
#include "tests/support.hpp"

namespace lab::tests {
namespace {

using protocol::Id;

// As under `run`, with limits that a test can afford. Gives what stopped it, if anything did.
std::optional<Id> end_of(const std::string& body, unsigned blocks = 1) {
  Simulation simulation({.name = "", .body = body, .blocks = blocks, .threads = 32});
  simulation.launch.budget = {.without_progress = 100'000, .foreseen = 8'000'000};
  simulation.add_all_checks();
  INFO(body);
  try {
    simulation.run();
  } catch (const sim::TooLarge& too_large) {
    CHECK(!too_large.loop.empty());
    return Id::loop_too_long;
  }
  return simulation.found.empty() ? std::nullopt : std::optional(simulation.found[0].id);
}

struct LaunchResult {
  sim::Outcome outcome;
  std::array<std::uint32_t, 256> data;
  std::vector<std::string> culprits;
  bool operator==(const LaunchResult&) const = default;
};

LaunchResult outcome_of(const std::string& body, bool is_fast) {
  Simulation simulation({.name = "", .body = body, .blocks = 200, .threads = 32});
  const auto checks = analyses::fault_checks(simulation.diagnostics);
  for (const auto& check : checks) simulation.machine.observers.push_back(check.get());
  simulation.launch.is_fast = is_fast;
  LaunchResult outcome{simulation.run(), {}, {}};
  std::memcpy(outcome.data.data(), simulation.image.variable("data")->data, sizeof outcome.data);
  for (const protocol::Diagnostic& finding : simulation.found)
    outcome.culprits.push_back(finding.arguments.at("who"));
  return outcome;
}

}  // namespace

// NOLINTBEGIN(bugprone-suspicious-missing-comma): some kernels take several lines.
TEST_CASE("a long loop that ends is never called endless") {
  for (const char* body : {
           "until eq 1000000: add.u32 %v, %v, 1;",
           "until ge 3000000: add.u32 %v, %v, 3;",
           // What decides it is in memory, or changes only once in a while.
           "until eq 300000: atom.global.add.u32 %v, [%own], 1;",
           "again: ld.global.u32 %r1, [%own]; add.u32 %r1, %r1, 1; st.global.u32 [%own], %r1; "
           "setp.lt.u32 %p, %r1, 300000; mov.u32 %r1, 0; @%p bra again;",
           "outer:\n until eq 100: add.u32 %v, %v, 1;\n mov.u32 %v, 0; add.u32 %r1, %r1, 1; "
           "setp.ne.u32 %p, %r1, 5000; @%p bra outer;",
           // It watches a flag while it works.
           "again: ld.volatile.global.u32 %r2, [flag]; add.u32 %r1, %r1, 1; add.u32 %r2, %r2, %r1; "
           "setp.lt.u32 %p, %r2, 50000; @%p bra again;",
       })
    CHECK(end_of(body) == std::nullopt);
}

TEST_CASE("a loop that cannot end is called so, and one that might is not") {
  for (const char* body : {
           "again: add.u32 %v, %v, 1; st.global.u32 [%own], %v; bra again;",
           "until eq 8: shl.b32 %v, %v, 1;",
           "until eq 1: ld.global.u32 %v, [%own];",
           "again: add.u32 %v, %v, 1; setp.lt.u32 %p, %v, 9; @%p bra again; bra again;",
           "until eq 101: add.u32 %v, %v, 2;",
           "again: st.shared.u32 [%cell], 0; ld.shared.u32 %v, [%cell]; bar.sync 0; setp.eq.u32 "
           "%p, %v, 0; @%p bra again;",
       })
    CHECK(end_of(body) == Id::endless_kernel);
  CHECK(end_of("until eq 1: ld.volatile.global.u32 %v, [flag];", 3) == Id::endless_wait);
  CHECK(end_of("until eq 4000000000: add.u32 %v, %v, 2;") == Id::loop_too_long);
}

TEST_CASE("a fast launch gives the bytes and the first fault of an ordinary one") {
  // Blocks take different times, so they end out of order.
  const std::string work =
      "mul.lo.u32 %r1, %b, 7919; rem.u32 %r1, %r1, 900; "
      "spin: add.u32 %v, %v, 1; setp.le.u32 %p, %v, %r1; @%p bra spin;\n";
  for (const char* end : {
           "cvt.rn.f32.u32 %f1, %v; rcp.rn.f32 %f1, %f1; red.global.add.f32 [%own], %f1;",
           "atom.global.exch.b32 %r2, [%own], %b;",
           "atom.global.add.u32 %r2, [flag], 1;\n until eq 6400: ld.volatile.global.u32 %v, "
           "[flag];\n st.global.u32 [%own], %r2;",
           "setp.gt.u32 %p, %b, 150; @%p st.global.u32 [%own+1024], 1;",
           "setp.gt.u32 %p, %b, 150; @%p trap;",
       }) {
    INFO(end);
    const std::string body = work + end;
    const LaunchResult ordinary = outcome_of(body, false);
    CHECK((ordinary.data[0] != 0 || !ordinary.culprits.empty()));
    CHECK(outcome_of(body, true) == ordinary);
  }
}
// NOLINTEND(bugprone-suspicious-missing-comma)

}  // namespace lab::tests
