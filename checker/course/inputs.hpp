// Draws the arguments of one call, on the host.
#pragma once

#include "course/shapes.hpp"

namespace lab::course {

// Primes, so that no slip in an index is hidden by an input that repeats.
inline constexpr std::size_t long_period = 2'097'169;
inline constexpr std::size_t short_period = 65'521;
inline constexpr std::size_t longest_adjusted = std::size_t{1}
                                                << 26;  // Such an input cannot repeat.

using Element = std::vector<std::byte>;

std::string element_text(const Layout& layout, const std::byte* element);

class Inputs {
 public:
  Inputs(const Shape& shape, Mix mix, unsigned round, std::size_t period = long_period);
  Inputs(const Inputs&) = delete;  // An Answer points into it.
  Inputs& operator=(const Inputs&) = delete;

  const Shape& shape() const { return shape_; }
  Mix mix() const { return mix_; }
  unsigned round() const { return round_; }
  const Operands& operands() const { return operands_; }
  std::size_t terms() const { return terms_; }  // About how many go into one element of the answer.
  // The longest input whose elements may be set freely, if there is one.
  std::optional<std::size_t> free_input() const;

  // So many steps above all that the input holds, or below, as far as its range allows.
  Element spike(std::size_t parameter, int steps) const;
  // One element at a time differs from what was drawn. An empty one puts it back.
  void change(std::size_t parameter, std::size_t at, Element element);
  Answer solve() const { return shape_.lesson().solve(operands_); }
  Reads reads_for(std::size_t output, std::size_t at) const;  // Empty unless it is per element.

 private:
  Shape shape_;
  Mix mix_;
  unsigned round_;
  std::size_t terms_ = 1;
  Operands operands_;
};

// Sizes, settings and values, with no element in any buffer.
Operands bare_operands(const Shape& shape);

// +1 if the answer goes by the largest element and ignores the rest, as a maximum does; -1 if by
// the smallest; otherwise 0.
int extreme_sought(const Description& lesson);

}  // namespace lab::course
