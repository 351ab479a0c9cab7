#include <doctest/doctest.h>
#include <fmt/format.h>

#include <cmath>

#include "common/cases.hpp"
#include "harness.hpp"

namespace lab::cases::lesson12 {
namespace {

// A host clock also sees the launch and the wait, which the simulator puts at 10 µs together.
constexpr double tolerance_us = 14;
constexpr double cache_bytes = 50 << 20;  // The simulated card's.
constexpr int many_samples = 9;

bool is_workload(const Event& event) {
  return event.kind == Event::kernel && event.name == "lab_workload";
}

// The last run of the workload, which is surely a timed one, and the readings around it.
struct Span {
  Event run;
  std::optional<Event> start;
  std::optional<Event> stop;

  std::vector<Location> lines() const {
    std::vector<Location> both = start ? line_of(start->site, "starts") : std::vector<Location>{};
    for (const Location& line : stop ? line_of(stop->site, "stops") : line_of(run.site))
      both.push_back(line);
    return both;
  }
};

struct Timed {
  LabTrial trial;
  Call call;
  std::vector<Event> runs;

  double truth() const {
    double least = HUGE_VAL;
    for (const Event& run : runs)
      if (const double us = run.end_us - run.start_us; us > 0.75 * trial.us)  // Not a lucky one.
        least = std::min(least, us);
    return std::min(least, trial.us + tolerance_us / 2);  // Every run may have been a slow one.
  }
  bool is_right() const { return std::abs(trial.result - truth()) <= tolerance_us; }

  Span span() const {
    Span found{runs.back(), {}, {}};
    for (const Event& event : call.events(Event::call)) {
      if (!event.name.ends_with(" clock") && event.name != "cudaEventRecord") continue;
      if (event.start_us < found.run.queued_us)
        found.start = event;
      else if (!found.stop)
        found.stop = event;
    }
    return found;
  }

  [[noreturn]] void reject(std::string title, std::string message, std::string advice,
                           std::vector<Location> lines = {}) const {
    fail(Row::answers, {"wrong-answer",
                        std::move(title),
                        std::move(message),
                        std::move(advice),
                        lines.empty() ? span().lines() : std::move(lines),
                        {},
                        Mismatch{fmt::format("{:.0f} µs, give or take {}", truth(), tolerance_us),
                                 fmt::format("{:.4g} µs", trial.result)}});
  }
};

Timed time_it(Worker::Target target, const LabTrial& trial, double wall_clock_step_us = 0) {
  Worker worker = grading().run_learner(target);
  const Shared<LabTrial> shared(worker, trial);
  // Only the technique counts what a kernel that clears the cache moves.
  Call call = worker.call(in_harness("lab_time"), {shared.address()},
                          {.timeline = true,
                           .simulated_clock = true,
                           .wall_clock_step_us = wall_clock_step_us,
                           .hurried = grading().row() != Row::technique});
  Timed timed{shared.read(), std::move(call), {}};
  require_alive(worker);
  std::ranges::copy_if(timed.call.timeline, std::back_inserter(timed.runs), is_workload);
  if (target != Worker::card && timed.runs.empty())
    fail({"wrong-answer", "the work is never run", "time_us() does not call work().",
          "Call work(buffer, bytes) between two readings of a clock."});
  return timed;
}

// The sampler, since a kernel that clears the cache need not be run in full.
Timed time_it(const LabTrial& trial, double wall_clock_step_us = 0) {
  return time_it(Worker::sampler, trial, wall_clock_step_us);
}

unsigned some_duration(unsigned round) { return 200 + random_for(0, round)() % 700; }

void require_nothing_allocated(const Timed& timed) {
  const Span span = timed.span();
  if (!span.start || !span.stop) return;
  for (const Event& call : timed.call.events(Event::call))
    if (allocates_or_frees(call) && call.start_us > span.start->start_us &&
        call.start_us < span.stop->start_us)
      fail({"wrong-answer", "allocation inside the timed span",
            fmt::format("This {} is timed along with the work.", call.name),
            "It can take longer than the work itself. Allocate before the first sample, and free "
            "after the last.",
            line_of(call.site)});
}

[[noreturn]] void explain_plain(const Timed& timed) {
  const Span span = timed.span();
  const double result = timed.trial.result;
  for (const auto& [factor, unit] :
       {std::pair{1e3, "milliseconds"}, {1e6, "seconds"}, {1e-3, "nanoseconds"}})
    if (std::abs(result * factor - timed.truth()) <= tolerance_us)
      timed.reject("a time in the wrong unit", fmt::format("This is the right time, in {}.", unit),
                   "Return microseconds. cudaEventElapsedTime gives milliseconds.");
  const bool waits_before_stop = span.stop && span.run.awaited_us <= span.stop->start_us;
  if (result < timed.truth() && span.stop && !waits_before_stop &&
      span.stop->name.ends_with(" clock"))
    timed.reject("a timer that does not wait",
                 "The clock is read before the work is done, so this is the time that it takes to "
                 "ask for it.",
                 "A launch only joins a queue. Wait with cudaDeviceSynchronize() before the second "
                 "reading, or time with events.");
  if (result < timed.truth() && span.stop && !waits_before_stop)
    timed.reject("a time that is too short", "The workload takes longer than this.",
                 "Record one event before work() and one after it, and wait with "
                 "cudaEventSynchronize before asking for the time: until then, "
                 "cudaEventElapsedTime only returns cudaErrorNotReady.");
  require_nothing_allocated(timed);
  if (span.start && span.stop && result > timed.truth()) {
    const bool on_host = span.start->name.ends_with(" clock");
    for (const Event& work : timed.call.timeline)
      if (work.kind != Event::call && work.queued_us != span.run.queued_us &&
          work.queued_us < span.stop->start_us &&
          (on_host ? work.end_us : work.queued_us) > span.start->start_us)
        timed.reject("other work inside the timed span",
                     "The GPU is also busy with this, between the two readings.",
                     on_host ? "It only joins a queue, too. Do it before the first reading, and "
                               "wait for it there."
                             : "Queue it before the first event.",
                     line_of(work.site));
  }
  timed.reject("a wrong time", "Every run of this workload takes the same time.",
               "Time one run of work(), with nothing else between the two readings.");
}

}  // namespace

TEST_SUITE("answers/timer") {
  TEST_CASE("a steady workload is timed right") {
    for (const int samples : {1, 4}) {
      const Timed timed = time_it({.us = some_duration(samples), .samples = samples});
      if (!timed.is_right()) explain_plain(timed);
      require_nothing_allocated(timed);
      require_no_leak(timed.call, "Call cudaFree after the last sample.");
    }
  }

  TEST_CASE("a slow first run is left out") {
    if (const Timed timed = time_it({.us = some_duration(2), .slow_first = true});
        !timed.is_right())
      timed.reject("no warm-up",
                   "The lab asked for one sample, and made the very first run slow, as loading a "
                   "kernel does.",
                   "Run work() once before the first sample.");
  }

  TEST_CASE("outliers do not move the result") {
    for (int phase = 0; phase < int{LabTrial::outlier_period}; ++phase) {
      const Timed timed =
          time_it({.us = some_duration(3), .samples = many_samples, .outlier_phase = phase});
      if (timed.runs.size() < many_samples)
        fail({"wrong-answer", "too few samples",
              fmt::format("The lab asked for {} samples, and work() is run only {} time{}.",
                          many_samples, timed.runs.size(), timed.runs.size() == 1 ? "" : "s"),
              "Any one run may be disturbed. Time each of `samples` runs, and return the median.",
              timed.span().lines()});
      if (!timed.is_right())
        timed.reject("outliers spoil the result",
                     fmt::format("The lab made every third run {} times as slow, as another "
                                 "program on the card would.",
                                 LabTrial::slow_factor),
                     "A mean follows its outliers. Time each run by itself, sort the times, and "
                     "take the middle one.");
    }
  }

  TEST_CASE("nor do runs that are faster than the rest") {
    const Timed timed = time_it(
        {.us = some_duration(6), .samples = many_samples, .outlier_phase = 1, .lucky = true});
    if (!timed.is_right())
      timed.reject("the best time, not the median",
                   "The lab made every third run twice as fast, as a burst of clock speed might.",
                   "The shortest time says what can happen, and the median what usually does. Sort "
                   "the times, and take the middle one.");
  }

  TEST_CASE("setting the time of day changes nothing") {
    if (const Timed timed = time_it({.us = some_duration(4)}, -2000); !timed.is_right())
      timed.reject("a clock that can jump",
                   "The lab set the time of day back by 2 ms during the run, as a time server may.",
                   "With g++, high_resolution_clock is another name for system_clock, the time of "
                   "day. Use steady_clock, or events.");
    grading().summarise("known times, with a slow first run, outliers and a clock that jumps");
  }
}

TEST_SUITE("technique/timer") {
  TEST_CASE("each sample starts with a cold cache") {
    constexpr std::size_t samples = 3;
    const Timed timed = time_it({.us = some_duration(5), .samples = samples});
    const std::size_t runs = std::min<std::size_t>(timed.runs.size(), LabTrial::runs_noted);
    for (std::size_t run = runs - std::min(runs, samples); run < runs; ++run) {
      // Taking turns with many buffers clears the cache too.
      double since_us = 0;
      for (std::size_t earlier = 0; earlier < run; ++earlier)
        if (timed.trial.buffers[earlier] == timed.trial.buffers[run])
          since_us = timed.runs[earlier].end_us;
      double moved = 0;
      for (const Event& work : timed.call.timeline)
        if (work.start_us >= since_us && work.end_us <= timed.runs[run].start_us)
          moved += is_workload(work) ? double(timed.trial.bytes) : work.bytes;
      if (moved < 0.95 * cache_bytes)
        fail({"technique", "a warm cache",
              fmt::format("The L2 cache holds {:.0f} MB, and only {:.0f} MB pass through it "
                          "between one use of the buffer and the next. So this run finds its data "
                          "there, and seems faster than it would be in a real program.",
                          cache_bytes / (1 << 20), moved / (1 << 20)),
              "Before each sample, cudaMemset a spare buffer as large as cudaDevAttrL2CacheSize.",
              line_of(timed.runs[run].site)});
    }
    grading().summarise("the cache is cleared before each sample");
  }

  // A card's own noise would decide a verdict here, so the figure is only shown.
  TEST_CASE("it runs on a card") {
    grading().with_card([](const Card& card) {
      const LabTrial trial =
          time_it(Worker::card, {.us = 1000, .samples = many_samples, .slow_first = true}).trial;
      grading().remark(
          fmt::format("On the {}, your timer gives {:.1f} µs for a kernel that waits {} µs.",
                      card.name, trial.result, trial.us));
    });
  }
}

}  // namespace lab::cases::lesson12
