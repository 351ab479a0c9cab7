#include "runtime/launch_summary.hpp"

#include <numeric>

#include "timing/remedies.hpp"

namespace lab::runtime {
namespace {

protocol::Counters by_name(const protocol::Counts& counts, bool with_zeros) {
  protocol::Counters counters;
  for (const protocol::Counts::Field& field : protocol::Counts::fields())
    if (with_zeros || counts.*field.value != 0) counters.emplace(field.name, counts.*field.value);
  return counters;
}

std::vector<protocol::Limits> time_by_source(const sim::Program& program,
                                             const timing::Demand& demand,
                                             const timing::Estimate& estimate) {
  std::vector<protocol::Limits> times(program.sources.size());
  const timing::Blame blame(demand, estimate);
  for (const timing::Cost& cost : demand.costs) {
    protocol::Limits& sum = times[program.ops[cost.op].source];
    std::ranges::transform(blame.of(cost), sum, sum.begin(), std::plus{});
  }
  return times;
}

}  // namespace

protocol::Launch summary_of(const sim::Launch& launch, const analyses::Counters& counters,
                            const timing::Monitor& monitor, const Request& request) {
  const sim::Program& program = *launch.program;
  const protocol::CardModel& card = monitor.card();
  const timing::Occupancy occupancy = timing::occupancy(
      launch.threads(), program.registers, program.shared_bytes + launch.dynamic_shared, card);
  const timing::Demand demand = timing::demand_of(launch, monitor, request.options.magnify);
  const timing::Estimate estimate = timing::estimate_launch(demand.shape, demand.total, card);
  protocol::Launch summary{.kernel = program.name,
                           .blocks = launch.grid.volume(),
                           .threads = launch.threads(),
                           .sampled = launch.sampled,
                           .estimated_us = estimate.us,
                           .counters = by_name(counters.total(), true),
                           .site = {.addresses = launch.launched_at},
                           .registers = program.registers,
                           .spill_bytes = program.spill_bytes,
                           .occupancy = occupancy.share,
                           .limiter = std::string(occupancy.limiter),
                           .limits = estimate.limits,
                           .resident_blocks = occupancy.blocks,
                           .magnified = request.options.magnify,
                           .memory_bytes = demand.memory_bytes,
                           .flops = demand.flops};
  const bool with_lines = request.wants_lines();
  std::vector<protocol::Limits> times;
  if (with_lines) {
    times = time_by_source(program, demand, estimate);
    summary.remedies = timing::find_remedies(launch, demand, card);
  }
  for (std::size_t i = 0; i < counters.by_source().size(); ++i) {
    const protocol::Counts& counts = counters.by_source()[i];
    if (counts.warp_instructions == 0) continue;
    const sim::Source& source = program.sources[i];
    if (source.in_library && !summary.library_site)
      summary.library_site = {"", source.lines, launch.launched_at};
    if (with_lines)
      summary.lines.push_back({{.lines = source.lines},
                               by_name(counts, false),
                               std::accumulate(times[i].begin(), times[i].end(), 0.0),
                               protocol::tightest(times[i])});
  }
  return summary;
}

}  // namespace lab::runtime
