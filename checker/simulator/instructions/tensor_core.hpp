// The arithmetic of an H100's tensor cores, bit for bit.
#pragma once

#include "simulator/warp.hpp"

namespace lab::sim {

// The elements' bits, row by row, and a spare cell.
using Cells = std::array<std::uint64_t, std::size_t{2} * MatrixOp::most_cells + 1>;

struct Matrices {
  static Matrices& scratch();  // Too large to make for each instruction.
  Cells a;
  Cells b;
  Cells c;
};

void gather(const Warp& warp, const Op& op, const Fragment& fragment, Cells& cells);
void scatter(Warp& warp, const Op& op, const Fragment& fragment, const Cells& cells);

void multiply(const MatrixOp& op, Matrices& matrices);  // D takes C's place.

}  // namespace lab::sim
