#include "timing/estimate.hpp"

#include <algorithm>
#include <cmath>

namespace lab::timing {
namespace {

using protocol::CardModel;
using protocol::Limit;
using protocol::Limits;

// Limits that are close together overlap imperfectly, so they add as a norm of this order. These
// are fitted, to the corpus's kernels that are not held out.
constexpr double parts_overlap = 2.5;
constexpr double path_overlap = 6;
constexpr double waits_overlap = 2.4;

constexpr double peer_bytes_per_us = 450e3;  // NVLink's published rate, one way. Not measured.

double norm(double a, double b, double order) {
  const double larger = std::max(a, b);
  return larger == 0 ? 0
                     : larger * std::pow(1 + std::pow(std::min(a, b) / larger, order), 1 / order);
}

double& at(Limits& limits, Limit limit) { return limits[std::size_t(limit)]; }

// Blocks that are on the card together, in cycles.
struct Wave {
  double cycles = 0;
  double lifetime = 0;  // Of a block that has the card to itself.
  Limits limits{};
};

Wave time_wave(const Shape& shape, const Usage& block, double on_busiest, double on_card,
               const CardModel& card) {
  Wave wave;
  for (std::size_t i = 0; i < own_work; ++i) {
    double& limit = at(wave.limits, limit_of(Resource(i)));
    limit = std::max(limit, block[i] * (i < l2_requests ? on_busiest * shape.crowding : on_card));
  }
  at(wave.limits, Limit::block_starts) = on_busiest * card.block_start;

  // The float units keep pace with the schedulers, and so do not get in their way.
  double computing = std::max(block[issue_slots], block[fp32_pipe]);
  for (const double cycles :
       {std::max(block[integer_pipe], block[multiply_pipe]), block[fp64_pipe], block[special_pipe],
        block[tensor_pipe], block[l1_data], block[constant_cache]})
    computing = norm(computing, cycles, parts_overlap);
  const double moving = norm(std::max(at(wave.limits, Limit::l2), at(wave.limits, Limit::atomics)),
                             at(wave.limits, Limit::memory), path_overlap);
  const double busiest = norm(computing * on_busiest * shape.crowding, moving, parts_overlap);

  // With barriers, a block's warps keep in step: they all load, all wait for the slowest load, and
  // all compute. Only other blocks can overlap with that.
  constexpr double rounds_to_drift_apart = 8;
  const double in_step =
      shape.barriers > 0 ? std::min(1.0, rounds_to_drift_apart / shape.rounds_in_step) : 0;
  const double own_moving = in_step * moving / on_busiest;
  const double own_use = std::min(in_step * computing + own_moving, busiest);
  const double waits = block[memory_waits] *
                       (1 + card.latency_spread * std::log2(shape.warps) / shape.rounds_in_step);
  wave.lifetime = std::max(block[own_work], in_step * computing) + own_moving + waits;
  const double turn =
      std::max(wave.lifetime + card.block_turnaround, at(wave.limits, Limit::block_starts));
  at(wave.limits, Limit::latency) = block[own_work] + waits + card.block_turnaround;
  const auto with_turn = [&](double cycles) {
    return own_use + norm(busiest - own_use, cycles - own_use, waits_overlap);
  };
  wave.cycles = with_turn(turn);

  // A block looks back over all those that have begun to since the last whole result came out.
  if (const Handoffs::Result& handoffs = shape.handoffs; handoffs.look_backs > 0) {
    const double step = handoffs.look_back_cycles / handoffs.look_backs;
    const double area = on_card * std::min(1.0, handoffs.look_backs / shape.blocks) *
                        (step + card.flag_latency) * step / handoffs.window;
    double& looking = at(wave.limits, Limit::other_blocks);
    for (int i = 0; i < 12; ++i) {
      looking = area / wave.cycles;
      wave.cycles = std::sqrt(wave.cycles * with_turn(turn + looking));
    }
  }
  return wave;
}

double chain_cycles(const Shape& shape, const CardModel& card) {
  const Handoffs::Result& word = shape.handoffs;
  // On average, half of the competitors are still trying.
  const double trying = std::min(0.5, card.multiprocessors * shape.resident / shape.blocks);
  const double queue = (word.turns + word.turns_nearby) *
                       (word.held_cycles > 0 ? card.lock_per_rival : card.retry_per_rival);
  return std::max(word.chain_cycles,
                  word.held_cycles + word.turns * (card.flag_latency + trying * queue));
}

}  // namespace

Limit limit_of(Resource resource) {
  constexpr std::array<Limit, resource_count> limits{
      Limit::issue,  Limit::fp32,   Limit::integer,   Limit::integer, Limit::fp64,   Limit::special,
      Limit::tensor, Limit::l1,     Limit::constants, Limit::l2,      Limit::l2,     Limit::l2,
      Limit::l2,     Limit::memory, Limit::atomics,   Limit::latency, Limit::latency};
  return limits[resource];
}

Estimate estimate_launch(const Shape& shape, const Usage& total, const CardModel& card) {
  const Usage block = total * (1 / shape.blocks);
  const double capacity = shape.resident * card.multiprocessors;
  const double full_waves = std::floor(shape.blocks / capacity);
  const double rest = shape.blocks - full_waves * capacity;
  Estimate estimate;
  double cycles = 0;
  double lifetime = 0;
  for (const auto& [count, blocks] : {std::pair{full_waves, capacity}, {1.0, rest}}) {
    if (count * blocks == 0) continue;
    const Wave wave =
        time_wave(shape, block, std::ceil(blocks / card.multiprocessors), blocks, card);
    cycles += count * wave.cycles;
    lifetime = wave.lifetime;
    for (std::size_t i = 0; i < wave.limits.size(); ++i)
      estimate.limits[i] += count * wave.limits[i];
  }
  // The slowest block may start late.
  const double longest = shape.longest_share * lifetime;
  const double tail = full_waves > 0 ? (longest - lifetime) / 2 : 0;
  cycles = std::max(cycles + tail, longest);
  double& latency = at(estimate.limits, Limit::latency);
  latency = std::max(latency + tail, shape.longest_share * (block[own_work] + block[memory_waits]));
  latency = std::max(latency, shape.idle_cycles);

  const double chain = chain_cycles(shape, card);
  double& others = at(estimate.limits, Limit::other_blocks);
  const double meeting =
      shape.handoffs.meetings * (card.flag_latency / shape.blocks + 2 * card.atomic_sector);
  cycles += meeting;
  others = std::max(others + meeting, chain);
  for (double& limit : estimate.limits) limit /= card.clock_mhz;
  at(estimate.limits, Limit::launch) = card.launch_us;
  // An empty kernel's time has one block's turnaround in it.
  cycles = std::max(std::max(cycles, chain) - card.block_turnaround, shape.idle_cycles);
  estimate.us = card.launch_us + cycles / card.clock_mhz;
  return estimate;
}

double estimate_device_copy(std::size_t bytes_moved, const CardModel& card) {
  return card.launch_us + double(bytes_moved) / card.copy_bytes_per_cycle / card.clock_mhz;
}

double estimate_host_copy(std::size_t bytes, bool pinned, const CardModel& card) {
  return card.launch_us +
         double(bytes) / (pinned ? card.pinned_bytes_per_us : card.pageable_bytes_per_us);
}

double estimate_peer_copy(std::size_t bytes, bool direct, const CardModel& card) {
  return direct ? card.launch_us + double(bytes) / peer_bytes_per_us
                : card.launch_us + estimate_host_copy(bytes, true, card);
}

}  // namespace lab::timing
