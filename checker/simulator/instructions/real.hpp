// Floating-point values of every width, held exactly in a double.
#pragma once

#include <cmath>

#include <cstdint>

#include "simulator/instructions/decoder.hpp"

namespace lab::sim {

enum class Rounding : std::uint8_t { nearest, zero, down, up };

// An op's floating-point modifiers, which travel in Op::mode.
struct FloatMode {
  Rounding rounding = Rounding::nearest;
  bool flush = false;  // .ftz
  enum Clamp : std::uint8_t { none, saturate, relu } clamp = none;
  std::uint8_t to_integer : 4 = 0;
  std::uint8_t finite : 4 = 0;  // .satfinite

  static FloatMode of(const Op& op) { return std::bit_cast<FloatMode>(op.mode); }
  std::uint32_t packed() const { return std::bit_cast<std::uint32_t>(*this); }
};

FloatMode decode_float_mode(Decoder& decoder);

// Rounds to a type, then flushes and saturates. A long double holds any 64-bit integer.
std::uint64_t real_bits(long double value, Type type, FloatMode mode);

// A NaN that keeps its sign and as much of its payload as fits, and is quiet.
std::uint64_t converted_nan(std::uint64_t bits, Type from, Type to);

// Makes the host round as the instruction does, for a while.
class RoundingScope {
 public:
  explicit RoundingScope(Rounding rounding);
  ~RoundingScope();
  RoundingScope(const RoundingScope&) = delete;
  RoundingScope& operator=(const RoundingScope&) = delete;

 private:
  bool changed_;
};

// The larger or the smaller, as min and max have it.
inline double extreme_of(double a, double b, bool greater, bool keeps_nan) {
  const bool a_less = (a < b) | ((a == b) & (std::bit_cast<std::int64_t>(a) < 0));
  const bool takes_b = std::isunordered(a, b) ? std::isnan(a) != keeps_nan : a_less == greater;
  return takes_b ? b : a;
}

// In double precision the card passes a NaN on. It prefers the second operand, then the third.
inline double with_nan_of(double value, double a, double b, double c) {
  const double operand = std::isnan(b) ? b : std::isnan(c) ? c : a;
  const auto quiet =
      std::bit_cast<double>(std::bit_cast<std::uint64_t>(operand) | std::uint64_t{1} << 51);
  return std::isnan(operand) ? quiet : value;
}

// These three go from bits to bits. The first two are exact, and have no branch.
inline std::uint32_t float_of_half(std::uint32_t bits) {
  const std::uint32_t shifted = (bits & 0x7fff) << 13;
  const auto scaled = std::bit_cast<std::uint32_t>(std::bit_cast<float>(shifted) * 0x1p112F);
  return (bits & 0x8000) << 16 | scaled | (shifted >= 0x7c00 << 13 ? 0x7f800000 : 0);
}

inline std::uint32_t half_of_e4m3(std::uint32_t bits) {
  const std::uint32_t magnitude = bits & 0x7f;
  const std::uint32_t subnormal =
      (std::bit_cast<std::uint32_t>(float(int(magnitude))) >> 13) - ((112 + 9) << 10);
  const std::uint32_t half = magnitude >= 8   ? (magnitude << 7) + (8 << 10)
                             : magnitude != 0 ? subnormal
                                              : 0;
  return (bits & 0x80) << 8 | (magnitude == 0x7f ? 0x7fff : half);
}

std::uint32_t tf32_bits(std::uint32_t bits, FloatMode mode);

double round_to_integer(double value, Rounding rounding);

}  // namespace lab::sim
