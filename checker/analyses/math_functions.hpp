// A math function becomes many ops, whose operands would mean nothing to its caller. PTX does not
// say which they are, so they are known by their looks.
#pragma once

#include <string>
#include <vector>

#include "simulator/observer.hpp"

namespace lab::analyses {

// The part that an op plays in the statement, or the library's routine, that it is in.
struct MathRole {
  enum Kind : std::uint8_t {
    plain,     // Arithmetic that the program wrote.
    inner,     // A step of a math function.
    special,   // One by which the function gives a ready-made infinity or NaN.
    constant,  // It only spells an infinity or a NaN, as 1.0f / 0.0f does.
  };
  Kind kind = plain;
  bool is_exponential = false;
  std::string function;  // Where it has not been inlined.
  // What that function was given, or else the floats that the statement starts from.
  std::vector<std::pair<sim::Reg, ptx::Type>> inputs;
};

const MathRole& math_role(const sim::Program& program, const sim::Op& op);

}  // namespace lab::analyses
