// How a warp's access goes through the 32 banks of shared memory, which the L1 cache shares.
#pragma once

#include "simulator/observer.hpp"

namespace lab::sim {

// Moving every address by whole words changes neither figure, so a pattern keeps them.
struct Banks {
  std::uint8_t passes;
  std::uint8_t conflicts;
  std::uint16_t start;  // Within a word, plus one.
};

Banks banks_of(const Access& access);

}  // namespace lab::sim
