#include <fmt/format.h>

#include <climits>

#include "course/budgets.hpp"
#include "course/lesson.hpp"

namespace lab::course::lesson22 {

const Size count{"count", 3, 96};
const Size pixels{"pixels", 0, 1 << 26};
constexpr std::size_t timed_count = 24;
constexpr std::size_t timed_pixels = 1 << 21;

struct Readings {
  int sum = 0;
  int low = INT_MAX;
  int high = INT_MIN;

  int trimmed() const { return sum - low - high; }
};

Readings readings_of(std::size_t pixel, Array<int> frames, std::size_t count, std::size_t pixels) {
  Readings all;
  for (std::size_t f = 0; f < count; ++f) {
    const int reading = frames[f * pixels + pixel];
    all = {all.sum + reading, std::min(all.low, reading), std::max(all.high, reading)};
  }
  return all;
}

std::size_t source_of(std::size_t pixel, Array<unsigned char> dead) {
  return pixel > 0 && dead[pixel] != 0 ? pixel - 1 : pixel;
}

std::optional<Cause> explain(const Wrong& wrong, Array<int> frames, Array<unsigned char> dead,
                             std::size_t count, std::size_t pixels) {
  if (wrong.is_unwritten || wrong.mix != Mix::plain) return std::nullopt;
  const std::size_t source = source_of(wrong.at, dead);
  const Readings all = readings_of(source, frames, count, pixels);
  if (source != wrong.at && wrong.would_be(readings_of(wrong.at, frames, count, pixels).trimmed()))
    return Cause{
        fmt::format("Pixel {} is dead, and that is the sum of its own readings.", wrong.at),
        "A dead pixel takes the readings of the pixel before it."};
  if (wrong.would_be(all.sum - all.high))
    return Cause{fmt::format("That sum still has the lowest reading in it, {}.", all.low),
                 "A running minimum must start at the first reading, or above them all, and every "
                 "reading must be compared with both the minimum and the maximum."};
  return std::nullopt;
}

const auto stack =
    lesson<void(const int*, const unsigned char*, int*, std::size_t, std::size_t)>(
        "stack", input("frames", count* pixels, {.least = 0, .most = 1 << 24}),
        input("dead", pixels, {.least = 0, .most = 1}), output("out", pixels), count, pixels)
        .element([](std::size_t at, auto frames, auto dead, auto count, auto pixels) {
          return readings_of(source_of(at, dead), frames, count, pixels).trimmed();
        })
        .first(3, 100)
        .timed(timed_count, timed_pixels)
        .work(count * pixels, "readings")
        .titled("a wrong sum")
        .explain(explain)
        .benchmarked(
            {"", {{3, timed_pixels}, {timed_count, timed_pixels}, {96, timed_pixels / 2}}});

LAB_CASES("stack", stack)

void require_no_spills(const judge::Launch& launch) {
  if (launch.spill_bytes == 0) return;
  fail({.kind = "technique",
        .title = "registers spill",
        .message = fmt::format("A thread of {} gets {} registers and needs more, so it spills {} "
                               "bytes to local memory.",
                               launch.kernel, launch.registers, launch.spill_bytes),
        .advice = "A limit on registers does not make the values go away: it moves them to slower "
                  "memory. Keep fewer alive at once. A reading need not be kept once it has been "
                  "added and compared.",
        .locations = cases::line_of(launch.site)});
}

std::string advice_on_occupancy(const judge::Launch& launch) {
  if (launch.limiter == "shared memory")
    return "Shared memory is shared out too, so moving the readings there is no cure. A reading "
           "need not be kept once it has been added and compared.";
  if (launch.limiter == "registers" && launch.registers <= 64)
    return "Only whole blocks fit, and this size leaves many registers unused. Try 256 threads.";
  if (launch.limiter == "registers")
    return "Smaller blocks let such a kernel start, but no more of its threads fit. With at most "
           "64 registers, half of the places fill. Keep fewer values alive at once: a reading need "
           "not be kept once it has been added and compared.";
  return "Try blocks of 256 threads.";
}

void require_occupancy(const judge::Launch& launch) {
  if (launch.occupancy >= 0.5) return;
  fail({.kind = "technique",
        .title = "low occupancy",
        .message =
            fmt::format("With {} registers for each thread and blocks of {}, a "
                        "multiprocessor holds {:.0f}% of the warps that it could, for want "
                        "of {}. It needs at least 50%.",
                        launch.registers, launch.threads, 100 * launch.occupancy, launch.limiter),
        .advice = advice_on_occupancy(launch),
        .locations = cases::line_of(launch.site)});
}

// Divergence is judged by what it costs, since a branch round an instruction or two does no harm.
void require_one_pass(const judge::Call& call) {
  const Budget budget{
      .counters = {"global_load_requests"},
      .most = 1.5,
      .title = "a warp goes through the frames more than once",
      .advice = "Each reading should be loaded once, in one loop that all 32 lanes run together."};
  double divergent = 0;
  for (const judge::Launch& launch : call.launches)
    divergent += cases::sum_in(launch.counters, {"divergent_branches"});
  cases::require_within(
      budget, call, 32.0 / (timed_count * timed_pixels), "loads by a warp per 32 readings",
      [&](auto& finding) {
        if (divergent < timed_pixels / 32.0 / 4) return;
        finding.message += " The lanes of a warp part at this branch.";
        finding.advice +=
            " If there are loads on both sides of a branch, the warp makes both. Let "
            "the test choose only the pixel to read.";
        finding.locations = cases::costliest_line(call, {"divergent_branches"});
      });
}

TEST_SUITE("technique/stack") {
  TEST_CASE("nothing spills, half of the warps fit, and their lanes stay together") {
    const judge::Call& call = stack.timed_call();
    const judge::Launch& largest = cases::largest_launch(call);
    for (const judge::Launch& launch : call.launches) require_no_spills(launch);
    require_occupancy(largest);
    require_one_pass(call);
    grading().summarise(fmt::format("no spills; occupancy {:.0f}% (at least 50%); {}",
                                    100 * largest.occupancy,
                                    grading().outcome(grading().row()).summary));
  }
}

}  // namespace lab::course::lesson22
