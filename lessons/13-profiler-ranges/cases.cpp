#include <doctest/doctest.h>
#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "common/elementwise.hpp"
#include "harness.hpp"

namespace lab::cases::lesson13 {
namespace {

constexpr std::size_t length = 3000;

// The kernels of one call of advance().
struct Step {
  Event first;
  Event last;

  bool begins_in(double from, double to) const {
    return first.queued_us > from && first.queued_us <= to;
  }
  bool is_launched_in(double from, double to) const {
    return begins_in(from, to) && last.queued_us <= to;
  }
};

struct Played {
  LabRun run;
  Call call;

  int steps_taken() const {
    return run.warm_ups + (run.ending == LabRun::completes ? run.steps : run.last_step + 1);
  }
  // Completes "left open" and "left running".
  std::string by() const {
    return std::array{"", " by an early return", " by an exception"}.at(run.ending);
  }
  std::string story() const {
    if (run.ending == LabRun::completes) return "";
    return fmt::format("The lab made keep_going({}) {}. ", run.last_step,
                       run.ending == LabRun::throws ? "throw" : "return false");
  }
};

Played play(const LabRun& run, Worker::Target target) {
  std::mt19937_64 random = random_for(length, run.ending);
  std::vector<int> expected(length);
  for (int& value : expected) value = int(random() % 1000);
  Worker worker = grading().run_learner(target);
  const Buffer values = worker.allocate("values", length * sizeof(int));
  worker.upload(values, expected);
  const Shared<LabRun> shared(worker, run);
  Call call = worker.call(in_harness("lab_run"), {values.address, length, shared.address()},
                          {.size = length, .timeline = true});
  const Played played{shared.read(), std::move(call)};
  const std::vector<int> found = worker.download<int>(values);
  require_alive(worker);

  for (int step = 0; step < played.steps_taken(); ++step) {
    std::partial_sum(expected.begin(), expected.end(), expected.begin());
    for (int& value : expected) value %= 1000;
  }
  require_elements("values", expected, found, played.call, [&](std::size_t) {
    return Finding{
        "wrong-answer", "the wrong number of steps",
        fmt::format("{}The values should have been through {} steps, of which {} warm up.",
                    played.story(), played.steps_taken(), run.warm_ups),
        "Leave the loops and advance() as they were: only what the profiler is told should "
        "change."};
  });
  if (run.ending == LabRun::throws && !played.run.caught)
    fail({"wrong-answer", "an exception is swallowed",
          played.story() + "The exception never reaches the caller of run_steps().",
          "Tidy up in a destructor, which lets it pass."});
  return played;
}

std::vector<LabRun> runs() {
  const int more = int(random_for(0, 0)() % 2);
  return {
      {2, 3 + more}, {0, 2}, {1, 4, LabRun::says_no, 1 + more}, {1, 4, LabRun::throws, 2 - more}};
}

const std::vector<Played>& all_played() {
  return grading().shared<std::vector<Played>>([] {
    std::vector<Played> all;
    for (const LabRun& run : runs()) all.push_back(play(run, Worker::simulator));
    return all;
  });
}

// A step begins wherever the scan's first kernel is launched.
std::vector<Step> steps_of(const Played& played) {
  const std::vector<Launch>& launches = played.call.launches;
  const auto scan = std::ranges::find_if(
      launches, [](const Launch& launch) { return launch.library_site.has_value(); });
  std::vector<Step> steps;
  for (const Event& kernel : played.call.events(Event::kernel)) {
    if (scan != launches.end() && kernel.name == scan->kernel) steps.push_back({kernel, kernel});
    if (!steps.empty()) steps.back().last = kernel;
  }
  if (std::ssize(steps) != played.steps_taken())
    fail(
        {"technique", "steps that are not one scan each",
         fmt::format("The timeline has {} scans for {} steps.", steps.size(), played.steps_taken()),
         "Leave advance() as the starter has it."});
  return steps;
}

[[noreturn]] void reject(const Played& played, std::string title, const std::string& message,
                         std::string advice, std::vector<Location> lines) {
  fail({"technique", std::move(title), played.story() + message, std::move(advice),
        std::move(lines)});
}

struct Spell {
  Event start;
  double end_us = HUGE_VAL;
};

std::vector<Spell> spells_of_profiling(const Call& call) {
  std::vector<Spell> spells;
  for (const Event& event : call.timeline) {
    const bool running = !spells.empty() && std::isinf(spells.back().end_us);
    if (event.name == "cudaProfilerStart" && !running) spells.push_back({event});
    if (event.name == "cudaProfilerStop" && running) spells.back().end_us = event.start_us;
  }
  return spells;
}

void require_profile(const Played& played) {
  const std::vector<Step> steps = steps_of(played);
  const std::vector<Spell> spells = spells_of_profiling(played.call);
  for (int i = 0; i < std::ssize(steps); ++i) {
    const Step& step = steps[i];
    const bool warms_up = i < played.run.warm_ups;
    const auto spell = std::ranges::find_if(spells, [&](const Spell& which) {
      return warms_up ? step.last.queued_us > which.start.start_us &&
                            step.first.queued_us <= which.end_us
                      : step.is_launched_in(which.start.start_us, which.end_us);
    });
    if (warms_up && spell != spells.end())
      reject(played, "the warm-up is in the profile",
             fmt::format("The profiler is running during warm-up step {} of {}.", i + 1,
                         played.run.warm_ups),
             "First calls load kernels and fill caches, so they would distort every average. Start "
             "it after them.",
             line_of(spell->start.site));
    if (!warms_up && spell == spells.end())
      reject(played, "a step is missing from the profile",
             fmt::format("The profiler is not running during step {}.", i - played.run.warm_ups),
             "Start it before the second loop, and stop it after. A guard needs a name: `Guard{};` "
             "is destroyed at its own semicolon.",
             line_of(step.first.site));
  }
  if (std::isinf(spells.back().end_us))
    reject(played, "a profiler left running" + played.by(),
           "Nothing stops the profiler that this line starts, so it records whatever the program "
           "does next.",
           "Call cudaProfilerStop() in a destructor, which runs on every way out.",
           line_of(spells.back().start.site));
}

void require_ranges_balanced(const Played& played) {
  for (const Range& range : played.call.ranges) {
    if (range.name == LabRun::outer_range && range.closed)
      reject(played, "a range closed twice",
             "run_steps() pops more ranges than it pushes, and so closes one of its caller's.",
             "With a guard, remove the old nvtxRangePop(). A guard that is copied pops twice, too.",
             {});
    if (range.name != LabRun::outer_range && !range.closed)
      reject(played, "a range left open" + played.by(),
             "Nothing closes the range that this line opens, so all that follows seems to be part "
             "of it.",
             "Pop it in a destructor, which runs on every way out of the scope.",
             line_of(range.site));
  }
}

void require_range_for_each_step(const Played& played) {
  const std::vector<Step> steps = steps_of(played);
  for (int i = played.run.warm_ups; i < std::ssize(steps); ++i) {
    const Step& step = steps[i];
    const Range* own = nullptr;
    for (const Range& range : played.call.ranges) {
      const auto begins_here = [&](const Step& other) {
        return other.begins_in(range.start_us, range.end_us);
      };
      if (range.closed && begins_here(step) && std::ranges::count_if(steps, begins_here) == 1 &&
          (!own || range.end_us > own->end_us))
        own = &range;
    }
    if (!own)
      reject(played, "a step without a range of its own",
             fmt::format("No range holds step {} alone.", i - played.run.warm_ups),
             "Open one inside the loop, before advance(). A guard needs a name: `Range{\"step\"};` "
             "is destroyed at its own semicolon.",
             line_of(step.first.site));
    if (step.last.awaited_us > own->end_us) {
      std::vector<Location> lines = line_of(own->site, "opened");
      for (const Location& line : line_of(step.last.site, "not finished")) lines.push_back(line);
      reject(played, "a range that closes before its work is done",
             fmt::format("The range \"{}\" closes before anything has waited for {}.", own->name,
                         step.last.name),
             "A range measures the host, and a launch returns at once. Call "
             "cudaDeviceSynchronize() before closing it.",
             lines);
    }
  }
}

}  // namespace

TEST_SUITE("answers/ranges") {
  TEST_CASE("the values are right, however the loop ends") {
    all_played();
    if (!grading().has_faults())
      grading().with_card([](const Card&) { play(runs().back(), Worker::card); });
    grading().summarise("a loop that completes, one that returns early, one that throws");
  }
}

TEST_SUITE("technique/ranges") {
  TEST_CASE("the timeline shows the steady steps, each in its range") {
    for (const Played& played : all_played()) {
      require_ranges_balanced(played);
      require_profile(played);
      require_range_for_each_step(played);
    }
    grading().show_launches(all_played().front().call);
    grading().summarise("the steady steps alone are profiled, each in a whole range");
  }
}

}  // namespace lab::cases::lesson13
