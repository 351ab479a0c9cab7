#include "timing/estimate.hpp"

#include <algorithm>
#include <cmath>

#include "protocol/card.hpp"
#include "timing/occupancy.hpp"

namespace lab::timing {
namespace {

constexpr double cycles_per_us = protocol::card::clock_khz / 1e3;

// Fitted to measured reductions; docs/figures.md sets the estimates beside the measurements.
constexpr double start_us = 2.5;
constexpr double memory_bytes_per_us = 3.05e6;
constexpr double block_start_us = 0.00048;
constexpr double block_cycles = 150;
constexpr double load_cycles = 790;
constexpr double barrier_cycles = 130;
constexpr double instruction_cycles = 3.6;
constexpr double issue_cycles = 1.3;
constexpr double shuffle_cycles = 2.8;
constexpr double line_cycles = 0.6;
constexpr double overlap = 3.9;

// Each from the one case that it holds back most: a reduction with bank conflicts, a transpose
// with no tile, a histogram in global memory, and copies both ways at once.
constexpr double conflict_wait_cycles = 30;
constexpr double store_line_us = 0.000019;
constexpr double atomic_line_us = 0.0009;
constexpr double pinned_bytes_per_us = 50e3;
constexpr double pageable_bytes_per_us = 10e3;

constexpr double peer_bytes_per_us = 450e3;  // NVLink's published rate, one way. Not measured.

}  // namespace

double estimate_launch(const sim::Launch& launch, protocol::Counts counts, double magnify) {
  for (const protocol::Counts::Field& field : protocol::Counts::fields())
    counts.*field.value *= magnify;
  const double blocks = magnify * double(launch.grid.volume());
  const double warps = blocks * std::ceil(double(launch.threads()) / sim::warp_size);
  const double multiprocessors = std::min<double>(blocks, protocol::card::multiprocessors);
  // Registers are left out, as they were in the fit: a kernel that has many mostly spends them on
  // independent work, whose hiding of latency the model cannot see either.
  const unsigned resident =
      occupancy(launch.threads(), 0, launch.program->shared_bytes + launch.dynamic_shared).blocks;
  const double waves = std::max(1.0, blocks / (multiprocessors * resident));
  const double conflicts = counts.shared_load_conflicts + counts.shared_store_conflicts;

  // Each is how long the launch would take if only one thing held it back.
  const double waiting =
      waves *
      (block_cycles +
       (load_cycles * counts.load_rounds + barrier_cycles * counts.barriers +
        conflict_wait_cycles * conflicts + instruction_cycles * counts.machine_instructions) /
           warps) /
      cycles_per_us;
  const double issuing = issue_cycles * counts.machine_instructions /
                         (protocol::card::schedulers * multiprocessors) / cycles_per_us;
  const double on_chip = (counts.shared_passes + shuffle_cycles * counts.shuffles +
                          line_cycles * counts.global_lines) /
                         multiprocessors / cycles_per_us;
  const double starting = block_start_us * blocks;
  const double memory = 32 * counts.distinct_sectors / memory_bytes_per_us;
  const double storing = store_line_us * counts.global_store_lines;
  const double atomics = atomic_line_us * counts.global_atomic_lines;

  // The largest dominates, but those near it overlap imperfectly.
  double sum = 0;
  for (const double limit : {waiting, issuing, on_chip, starting, memory, storing, atomics})
    sum += std::pow(limit, overlap);
  return start_us + std::pow(sum, 1 / overlap) + double(launch.longest_clock_wait) / cycles_per_us;
}

double estimate_device_copy(std::size_t bytes_moved) {
  return start_us + double(bytes_moved) / memory_bytes_per_us;
}

double estimate_host_copy(std::size_t bytes, bool pinned) {
  return start_us + double(bytes) / (pinned ? pinned_bytes_per_us : pageable_bytes_per_us);
}

double estimate_peer_copy(std::size_t bytes, bool direct) {
  return direct ? start_us + double(bytes) / peer_bytes_per_us
                : 2 * start_us + double(bytes) / pinned_bytes_per_us;
}

}  // namespace lab::timing
