#include "sums.hpp"

#include <fmt/format.h>

#include <numeric>

namespace lab::cases::lesson11 {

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
  require_alive(worker, values.size());
  if (found != expected())
    fail(Row::answers,
         {.kind = "wrong-answer",
          .title = "a wrong sum from " + way.name,
          .message = "This sum is right by itself, and wrong when the two functions take turns.",
          .advice = "Look for storage that they share.",
          .size = values.size(),
          .mismatch = Mismatch{fmt::to_string(expected()), fmt::to_string(found)}});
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

}  // namespace lab::cases::lesson11
