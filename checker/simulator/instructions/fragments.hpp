// Decoding what every matrix instruction has: its shape, its numbers and its registers.
#pragma once

#include "simulator/instructions/decoder.hpp"

namespace lab::sim {

MatrixOp decode_shape(Decoder& decoder);  // "m16n8k8", or "m8n8".
Number decode_number(Decoder& decoder);   // The next one.
Type type_of(Number number);

// How a fragment is spread over a warp. Each four lanes share one of eight *lines*, and each of
// them has a run of neighbours in it. Further elements are eight lines on, or further along.
struct Layout {
  unsigned lines;
  unsigned length;
  unsigned run;
  bool lines_are_columns = false;
  bool along_first = false;
};

// Registers beyond those that the layout needs repeat the first.
Fragment spread(Number number, Layout layout, unsigned registers);

enum class Role : std::uint8_t { a, b, accumulator };
Layout layout_of(const MatrixOp& shape, Role role, Number number);

// Takes an operand's registers as inputs, or as outputs.
Fragment take_inputs(Decoder& decoder, std::size_t operand, Number number, Layout layout);
Fragment take_outputs(Decoder& decoder, std::size_t operand, Number number, Layout layout);

void set_matrix(Decoder& decoder, MatrixOp matrix, Handler run);

}  // namespace lab::sim
