// What atomics and reductions do to a cell.
#pragma once

#include "simulator/instructions/decoder.hpp"

namespace lab::sim {

struct Updated {
  std::uint64_t before;
  std::uint64_t after;
};

// Only a compare-and-swap uses the second operand.
Updated apply_update(Update update, Type type, std::byte* cell,
                     std::array<std::uint64_t, 2> operands, bool global);

Update decode_update(Decoder& decoder);

}  // namespace lab::sim
