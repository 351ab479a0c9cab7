#include "simulator/pattern.hpp"

#include <algorithm>

namespace lab::sim {

void Pattern::learn(Mask active, const Lanes& offsets, unsigned bytes) {
  const unsigned first = first_lane(active) % warp_size;
  const std::uint64_t origin = offsets[first];
  Lanes found;
  std::uint64_t bits = 0;
  std::int64_t least = 0;
  std::int64_t most = 0;
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    found[lane] = (offsets[lane] - origin) & lane_mask(active, lane);
    bits |= found[lane];
    least = std::min(least, std::int64_t(found[lane]));
    most = std::max(most, std::int64_t(found[lane]));
  }
  steps = found;
  lanes = active;
  lowest = least;
  highest = most;
  is_aligned = (bits & (bytes - 1)) == 0;
  banks = 0;

  one_to_one = true;
  run_count = 1;
  all_runs[0] = {0, bytes, first};
  for (const unsigned lane : each(active & (active - 1))) {
    const auto step = std::int64_t(found[lane]);
    Run& last = all_runs[run_count - 1];
    const std::int64_t end = last.start + last.bytes;
    if (step == end) {
      one_to_one &= (lane - last.first_lane) * bytes == last.bytes;
      last.bytes += bytes;
    } else if (step > end && run_count < most_runs) {
      all_runs[run_count++] = {step, bytes, lane};
    } else if (std::ranges::any_of(runs(), [&](const Run& run) {
                 return step >= run.start && step < run.start + run.bytes;
               })) {
      one_to_one = false;
    } else {
      one_to_one = false;
      run_count = 0;
      return;
    }
  }
}

}  // namespace lab::sim
