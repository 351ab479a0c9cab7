#include "sums.hpp"

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "common/elementwise.hpp"

namespace lab::cases::lesson11 {
namespace {

Finding wrong_sum(const Way& way, const std::vector<float>& values, float expected, float found,
                  const Call& call) {
  Finding finding{
      "wrong-answer",
      fmt::format("a wrong sum from {}", way.name),
      fmt::format("{}() adds up numbers such as 0.25 and 1.75.", way.function),
      "Check what the library's call returns, and that the result is copied back after it.",
      {},
      values.size(),
      Mismatch{fmt::to_string(expected), fmt::to_string(found)}};
  if (call.launches.empty()) {
    finding.message = fmt::format("{}() launches no kernel in this call.", way.function);
    finding.advice =
        "CUB does nothing if its storage is null, and returns an error if it is too small. The "
        "size that it needs "
        "grows with n, so ask every time.";
    return finding;
  }
  finding.locations = line_of(call.launches[0].site);
  if (found == std::trunc(found) && found < expected && found >= expected / 3) {
    finding.title = "a sum that has lost its fractions";
    finding.advice =
        "The sum is kept in the type of its initial value. `0` is an int, so every fraction is cut "
        "off.";
  }
  return finding;
}

// A fault's own advice is about indices, and the learner has written none here.
void blame_storage() {
  struct Said {};
  grading().shared<Said>([] {
    grading().remark(
        "When a library's kernel overruns a buffer, it was given too little storage. Was that "
        "allocated for an earlier, smaller call? Remember each block's size, and use it again only "
        "if it is large enough.");
    return Said{};
  });
}

}  // namespace

float quarters(std::uint64_t random) { return float(1 + random % 7) / 4; }

Input::Input(Worker& worker, std::size_t n)
    : worker(worker), values(n), in(worker.allocate("in", n * sizeof(float))), sum(worker) {}

float Input::expected() const { return std::accumulate(values.begin(), values.end(), 0.0F); }

Call Input::require_sum(const Way& way) {
  std::mt19937_64 random = random_for(values.size(), ++round_);
  for (float& value : values) value = quarters(random());
  worker.upload(in, values);
  Call call = worker.call(way.entry, arguments(),
                          {.size = values.size(), .inputs = {in}, .timeline = true});
  const float found = sum.read();
  if (std::ranges::count(call.faults, "out-of-bounds", &Finding::kind) != 0) blame_storage();
  require_alive(worker, values.size());
  if (found != expected()) fail(Row::answers, wrong_sum(way, values, expected(), found, call));
  require_read_by_kernels("in", call);
  return call;
}

Profiles profile(Worker& worker) {
  Input input(worker, million);
  Profiles profiles;
  for (std::size_t i = 0; i < ways.size(); ++i) {
    profiles[i].first = input.require_sum(ways[i]);
    profiles[i].warm = input.require_sum(ways[i]);
  }
  return profiles;
}

const Profiles& learner_profiles() {
  return grading().shared<Profiles>([] {
    Worker worker = grading().run_learner(Worker::simulator);
    return profile(worker);
  });
}

TEST_SUITE("answers/libraries") {
  TEST_CASE("both sums are right, as n grows and shrinks") {
    Worker worker = grading().run_learner(Worker::simulator);
    for (const std::size_t n : {100, 1, 0, 5000, 100'003, 300'000, 100}) {
      Input input(worker, n);
      for (const Way& way : ways) input.require_sum(way);
    }
    learner_profiles();
    grading().summarise("both ways, at 7 lengths from 0 to 1,000,000");
  }
}

}  // namespace lab::cases::lesson11
