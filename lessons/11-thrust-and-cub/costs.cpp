// The technique and time rows, and the account of where the time goes.
#include <doctest/doctest.h>
#include <fmt/format.h>

#include <bit>

#include "judge/timing.hpp"
#include "sums.hpp"

namespace lab::cases::lesson11 {
namespace {

std::string account_line(const std::string& name, const Call& call) {
  double kernels = 0;
  for (const Launch& launch : call.launches) kernels += launch.estimated_us;
  // A cudaFree also waits for the card, which is not its own cost.
  double allocating = 0;
  double card_free_at = 0;
  for (const Event& event : call.timeline) {
    if (event.kind != Event::call)
      card_free_at = event.end_us;
    else if (allocates_or_frees(event))
      allocating += event.end_us - std::clamp(card_free_at, event.start_us, event.end_us);
  }
  return fmt::format("\n  {:<20}{:>10.0f}{:>10.0f}{:>18.0f}{:>8.0f}", name, allocating, kernels,
                     call.estimated_us - allocating - kernels, call.estimated_us);
}

void account_for_time() {
  std::string text = fmt::format(
      "Your time for a million floats, estimated for an H100, in µs:\n  "
      "{:<20}{:>10}{:>10}{:>18}{:>8}",
      "", "allocating", "kernels", "copying, waiting", "in all");
  for (std::size_t i = 0; i < ways.size(); ++i)
    text += account_line(ways[i].name + ", first call", learner_profiles()[i].first) +
            account_line(ways[i].name + ", again", learner_profiles()[i].warm);
  grading().remark(text +
                   "\nOn a card the first call also loads the kernels, which is not estimated.");
}

Finding too_slow() {
  return {"too-slow",
          "too slow",
          {},
          "Each sum needs one call of the library and one copy back. Look for other copies, waits "
          "and launches."};
}

Timing blank_timing(double peak_gb_per_s) {
  return {.size = million,
          .bytes = double(ways.size() * million * sizeof(float)),
          .peak_gb_per_s = peak_gb_per_s};
}

Counters warm_time(Worker& worker) {
  double us = 0;
  for (const Profile& way : profile(worker)) us += way.warm.estimated_us;
  return {{"estimated_us", us}};
}

// From the host's call until it has the sum, with one input changed just before.
std::optional<double> time_once(Input& input, const Way& way, const Program& contender,
                                std::mt19937_64& random) {
  const std::size_t at = random() % million;
  input.values[at] = quarters(random());
  const TimedCall timed{
      &contender,
      &grading().timing_helper(),
      million,
      {{input.in.address + at * sizeof(float), std::bit_cast<std::uint32_t>(input.values[at])}},
      input.sum.buffer(),
      true};
  const std::optional<Sample> sample = input.worker.time(way.entry, input.arguments(), timed);
  if (!sample) return std::nullopt;
  if (const auto found = std::bit_cast<float>(sample->result); found != input.expected())
    fail(Row::answers, {"wrong-answer",
                        "a wrong sum from " + way.name,
                        "This sum is right on the simulator, and wrong on the card.",
                        "Do all the work anew in every call.",
                        {},
                        million,
                        Mismatch{fmt::to_string(input.expected()), fmt::to_string(found)}});
  return sample->us;
}

void time_on_card(const Card& card) {
  Worker worker = grading().run_learner(Worker::card);
  Input input(worker, million);
  worker.upload(input.in, input.values);
  std::mt19937_64 random = random_for(million, 0);
  std::array<std::vector<double>, 2> own;
  const auto take = [&](Contender who) -> std::optional<double> {
    double both = 0;
    for (std::size_t i = 0; i < ways.size(); ++i) {
      const auto us =
          time_once(input, ways[i],
                    who == Contender::learner ? grading().learner() : grading().solution(), random);
      if (!us) return std::nullopt;
      if (who == Contender::learner) own[i].push_back(*us);
      both += *us;
    }
    return both;
  };
  Timing timing = blank_timing(card.peak_gb_per_s);
  if (!take(Contender::learner) || !measure(timing, take)) return;
  grading().report(timing, too_slow());
  grading().remark(
      fmt::format("Measured on the {}: Thrust {:.0f} µs at first and then {:.0f}, CUB {:.0f} µs "
                  "and then {:.0f}.",
                  card.name, own[0][0], quantile(own[0], 0.5), own[1][0], quantile(own[1], 0.5)));
}

}  // namespace

TEST_SUITE("technique/libraries") {
  TEST_CASE("each function uses its own library") {
    for (std::size_t i = 0; i < ways.size(); ++i) {
      const std::vector<Launch>& launches = learner_profiles()[i].warm.launches;
      if (std::ranges::none_of(launches, [&](const Launch& launch) {
            return grading().learner().library_called(launch.site) == ways[i].library;
          }))
        fail({"technique", "a sum that does not use " + ways[i].name,
              fmt::format("{}() launches no kernel through {}.", ways[i].function, ways[i].name),
              "The lesson is to write it both ways.",
              launches.empty() ? std::vector<Location>{} : line_of(launches[0].site)});
    }
  }

  TEST_CASE("a warm call allocates nothing") {
    account_for_time();
    for (std::size_t i = 0; i < ways.size(); ++i)
      if (const auto call = allocation_in(learner_profiles()[i].warm))
        fail({"technique", ways[i].name + " allocates in every call",
              fmt::format("The second call of {}(), with the same n, still reaches {} from here.",
                          ways[i].function, call->name),
              i == 0 ? "Thrust needs temporary storage. Give it an allocator that outlives the "
                       "call, and that keeps each block it gets back."
                     : "Keep the buffers from one call to the next, and replace the storage only "
                       "when it is too small.",
              line_of(call->site)});
    grading().show_launches(learner_profiles()[1].warm);
    grading().summarise("both libraries, and no allocation once warm");
  }
}

TEST_SUITE("time/libraries") {
  TEST_CASE("the two sums together are about as fast as the solution's") {
    grading().with_card(time_on_card);
    if (grading().card()) return;
    Timing estimate = blank_timing(simulated_peak_gb_per_s);
    for (const Profile& own : learner_profiles()) estimate.us += own.warm.estimated_us;
    estimate.solution_us =
        grading().solution_figures(warm_time, Worker::simulator).at("estimated_us");
    grading().report(estimate, too_slow());
  }
}

}  // namespace lab::cases::lesson11
