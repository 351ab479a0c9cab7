// The sizes and settings of one call.
#pragma once

#include "course/description.hpp"

namespace lab::course {

// A value for each size, and a choice for each value.
class Shape {
 public:
  // Variant 0 has the first choice of everything, and each other is another combination.
  Shape(const Description& lesson, const Sides& sides, std::size_t variant = 0);

  const Description& lesson() const { return *lesson_; }
  const Sizes& sizes() const { return sizes_; }
  const Sides& sides() const { return sides_; }  // Without the settings.
  std::size_t choice(std::size_t parameter) const { return choices_[parameter]; }
  Shape with(const Sides& sides) const;  // The nearest that are in range.
  Shape with_settings(bool largest) const;
  Shape halved() const;  // On its longest side.

  bool is_allowed() const;  // By the contract, and by the card's memory.
  std::size_t count(const Parameter& buffer) const;
  double bytes(bool (Parameter::*counts)() const = &Parameter::is_buffer) const;
  double work() const;
  std::size_t size() const;       // The n of a finding.
  std::string label() const;      // "4096 × 4096"
  std::string in_words() const;   // "n = 1,000" or "1,000 × 3"
  std::string spelt_out() const;  // "2 × 3 (rows × columns)", or nothing for a single side.
  std::string settings() const;   // "radius = 3, gain = 0.5"

  bool operator==(const Shape&) const = default;

 private:
  const Description* lesson_;
  Sizes sizes_;
  Sides sides_;
  std::vector<std::size_t> choices_;
};

std::size_t side_count(const Description& lesson);
std::size_t variant_count(const Description& lesson);
// One side, and outputs that do not grow with it.
bool is_fold(const Description& lesson);

}  // namespace lab::course
