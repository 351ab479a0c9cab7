#pragma once

#include <cstdint>

#include "protocol/fields.hpp"

namespace lab::protocol {

// How many blocks to run, of a grid that would take long. A step is one instruction of one warp.
struct Sampling {
  std::uint64_t cheap_steps = 6'000'000;  // A grid that takes no more is run whole.
  std::uint64_t steps = 1'000'000;
  std::uint64_t fewest = 8;
  std::uint64_t most = 64;
  bool scattered = false;  // Even spacing could keep to one column of a grid.
  LAB_FIELDS(cheap_steps, steps, fewest, most, scattered)
};

// Which blocks of a grid run, and in what order.
struct Schedule {
  enum Order : std::uint8_t {
    ascending,
    descending,  // Each block is also held after an atomic, until the others have started.
    overtaking,  // Likewise, and then the held blocks go on, the newest first.
    paired,      // Ascending, but in a kernel that hands data on, the first two blocks take turns.
  };
  enum Extent : std::uint8_t {
    whole_grid,
    sample,          // Only if the whole grid would take long.
    minimal_sample,  // Even if it would not, and then as few blocks as will do.
  };

  Order order = ascending;
  Extent extent = whole_grid;
  Sampling sampling = {};
  // Races and bank conflicts there are half the time of a sample, which a smaller size has spent.
  bool skips_shared = false;
  bool warps_descend = false;  // Within a block, the last goes first.
  // Each warp stops after a global atomic, and they go on in the opposite order. So two atomics of
  // one thread get another's between them.
  bool warps_cross = false;
  LAB_FIELDS(order, extent, sampling, skips_shared, warps_descend, warps_cross)
};

struct StepLimits {
  std::uint64_t without_progress = 50'000'000;  // Since a block last finished.
  std::uint64_t total = UINT64_MAX;
  std::uint64_t foreseen = UINT64_MAX;  // For the whole grid, going by its first blocks.
  LAB_FIELDS(without_progress, total, foreseen)
};

}  // namespace lab::protocol
