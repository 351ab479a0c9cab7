#pragma once

#include <span>

#include "simulator/lanes.hpp"

namespace lab::sim {

struct Region;

// How the addresses of an access lie relative to its first lane's. An op mostly keeps its pattern
// from one warp and one turn to the next, so this is worked out only when that changes.
struct Pattern {
  static constexpr unsigned most_runs = 4;

  // Bytes that lie side by side.
  struct Run {
    std::int64_t start;
    std::uint32_t bytes;
    unsigned first_lane;
  };

  bool matches(Mask active, const Lanes& offsets) const {
    const std::uint64_t origin = offsets[first_lane(active) % warp_size];
    std::uint64_t different = active ^ lanes;
    for (unsigned lane = 0; lane < warp_size; ++lane)
      different |= ((offsets[lane] - origin) & lane_mask(active, lane)) ^ steps[lane];
    return different == 0;
  }
  void learn(Mask active, const Lanes& offsets, unsigned bytes);

  // They cover each byte once, in rising order. There are none if it would take too many.
  std::span<const Run> runs() const { return {all_runs.data(), run_count}; }

  Lanes steps{};
  Region* region = nullptr;  // That it last reached,
  std::uint64_t origin = 0;  // and the address of its first byte.
  Mask lanes = 0;
  std::int64_t lowest = 0;
  std::int64_t highest = 0;
  bool is_aligned = false;  // If the first lane is.
  bool one_to_one = false;  // A run's lanes follow each other, as its elements do.
  std::size_t run_count = 0;
  std::array<Run, most_runs> all_runs{};
  mutable std::uint32_t banks = 0;  // What the bank counter has worked out from it, or 0.
};

}  // namespace lab::sim
