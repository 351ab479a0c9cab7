// How matrices lie in a warp's registers.
#pragma once

#include <cstdint>
#include <vector>

#include "simulator/lanes.hpp"

namespace lab::sim {

enum class Number : std::uint8_t { f16, bf16, tf32, e4m3, e5m2, s8, u8, s32, f32, f64 };

constexpr unsigned bits_of(Number number) {
  constexpr std::array<unsigned, 10> bits{16, 16, 32, 8, 8, 8, 8, 32, 32, 64};
  return bits[unsigned(number)];
}

// Some of an op's inputs or outputs, which hold a matrix between them.
struct Fragment {
  Number number = Number::f32;
  unsigned first = 0;  // Of the op's operands.
  unsigned registers = 0;
  unsigned per_register = 1;
  // For each register, each element in it and each lane: its place in the matrix, row by row. One
  // past the end stands for none. Where an input has a cell twice, the first counts.
  std::vector<std::uint16_t> cells = {};

  const std::uint16_t* cells_of(unsigned reg, unsigned element) const {
    return &cells[std::size_t{reg * per_register + element} * warp_size];
  }
};

// D = A B + C. With no depth it only moves C to D. An operand in shared memory has no registers.
struct MatrixOp {
  static constexpr unsigned most_cells = 16 * 256;

  unsigned rows = 0;
  unsigned columns = 0;
  unsigned depth = 0;
  Fragment a = {};
  Fragment b = {};
  Fragment c = {};
  Fragment d = {};

  bool saturates = false;
  std::uint8_t rounding = 0;         // For doubles.
  bool by_warpgroup = false;         // The input before C's then says whether C is added.
  std::array<bool, 2> negated = {};  // A and B.
  std::array<bool, 2> transposed = {};
};

}  // namespace lab::sim
