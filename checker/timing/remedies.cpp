#include "timing/remedies.hpp"

#include <algorithm>
#include <cmath>

namespace lab::timing {
namespace {

using protocol::Limit;
using protocol::Remedy;

constexpr double least_gain = 0.05;  // Less is within the model's own error.
constexpr std::size_t most_remedies = 4;

// A change that mends a plain flaw is surer of its gain than one that needs the code rethought. If
// the grid leaves room on the card, more threads are the plainer way to have more loads in flight.
double sureness(Remedy::Kind kind, bool has_room) {
  if (kind >= Remedy::first_open_ended) return 0.4;
  return kind == Remedy::loads_together && has_room ? 0.7 : 1;
}

}  // namespace

Blame::Blame(const Demand& demand, const Estimate& estimate)
    : waiting_op_(demand.shape.handoffs.op) {
  constexpr double sharpness = 4;
  protocol::Limits weights = estimate.limits;
  const double launch_us = std::exchange(weights[std::size_t(Limit::launch)], 0);
  double sum = 0;
  for (double& weight : weights) sum += weight = std::pow(weight, sharpness);
  for (double& weight : weights) weight *= sum > 0 ? (estimate.us - launch_us) / sum : 0;
  waits_us_ = weights[std::size_t(Limit::other_blocks)];

  protocol::Limits cycles{};
  for (std::size_t i = 0; i < resource_count; ++i)
    cycles[std::size_t(limit_of(Resource(i)))] += demand.total[i];
  for (std::size_t i = 0; i < resource_count; ++i)
    if (const auto limit = std::size_t(limit_of(Resource(i))); cycles[limit] > 0)
      us_per_cycle_[i] = weights[limit] / cycles[limit];
}

protocol::Limits Blame::of(const Cost& cost) const {
  protocol::Limits us{};
  for (std::size_t i = 0; i < resource_count; ++i)
    us[std::size_t(limit_of(Resource(i)))] += cost.usage[i] * us_per_cycle_[i];
  if (cost.op == waiting_op_) us[std::size_t(Limit::other_blocks)] = waits_us_;
  return us;
}

Trials::Trials(const sim::Launch& tried, const Demand& asked, const protocol::CardModel& model)
    : launch(tried),
      demand(asked),
      card(model),
      estimate(estimate_launch(asked.shape, asked.total, model)) {}

void Trials::add(Remedy remedy, const Shape& shape, const Usage& total) {
  const Estimate after = estimate_launch(shape, total, card);
  if (after.us > (1 - least_gain) * estimate.us) return;
  remedy.us = after.us;
  found.push_back(std::move(remedy));
}

protocol::Site Trials::site_of(std::uint32_t op) const {
  return {.lines = launch.program->sources[launch.program->ops[op].source].lines};
}

const sim::Op& Trials::op_of(const Cost& cost) const {
  return launch.program->ops[MachineCode::of(*launch.program).main_op(cost.op)];
}

std::vector<Remedy> find_remedies(const sim::Launch& launch, const Demand& demand,
                                  const protocol::CardModel& card) {
  Trials trials(launch, demand, card);
  if (protocol::tightest(trials.estimate.limits) == Limit::launch) return {};
  try_other_shapes(trials);
  try_other_lines(trials);
  const bool has_room = std::ranges::count(trials.found, Remedy::more_threads, &Remedy::kind) != 0;
  std::ranges::stable_sort(trials.found, {}, [&](const Remedy& remedy) {
    return sureness(remedy.kind, has_room) * std::log(remedy.us / trials.estimate.us);
  });
  trials.found.resize(std::min(trials.found.size(), most_remedies));
  return std::move(trials.found);
}

}  // namespace lab::timing
