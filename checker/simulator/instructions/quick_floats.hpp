// Floating point for a whole warp at once. Each of these has no branch, so it is vectorised.
#pragma once

#include <cmath>

#include "simulator/instructions/lanewise.hpp"
#include "simulator/instructions/real.hpp"

namespace lab::sim {

inline float flushed_to_zero(float value) {
  const auto bits = std::bit_cast<u32>(value);
  return std::bit_cast<float>(bits & detail::infinity_bits ? bits : bits & 0x80000000);
}

// The two formats of 16 bits, rounded to the nearest.
template <bool brain>
float widened_half(u32 bits) {
  return std::bit_cast<float>(brain ? bits << 16 : float_of_half(bits));
}

template <bool brain>
u32 narrowed_to_half(float value) {
  const u32 bits = std::bit_cast<u32>(value) & INT32_MAX;
  const u32 sign = std::bit_cast<u32>(value) >> 16 & 0x8000;
  u32 magnitude = (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
  if constexpr (!brain) {
    // Adding a half leaves a subnormal result, rounded, in the lowest bits.
    const u32 subnormal =
        std::bit_cast<u32>(std::bit_cast<float>(bits) + 0.5F) - std::bit_cast<u32>(0.5F);
    const u32 normal = (bits - (112 << 23) + 0xfff + (bits >> 13 & 1)) >> 13;
    magnitude = bits < 113 << 23 ? subnormal : std::min<u32>(normal, 0x7c00);
  }
  return bits > detail::infinity_bits ? 0x7fff : sign | magnitude;
}

// Rounded to odd, so that a second rounding to a narrower type is the same as one.
inline float odd_float(double value) {
  const auto nearest = float(value);
  const auto bits = std::bit_cast<u32>(nearest);
  const bool is_even_and_inexact = (double{nearest} != value) & !(bits & 1) & (value == value);
  return std::bit_cast<float>(
      is_even_and_inexact ? bits + (std::abs(double{nearest}) > std::abs(value) ? -1 : 1) : bits);
}

// To within a double's precision, for any result that a float can hold.
inline double power_of_two(double exponent) {
  constexpr double shifter = 0x1.8p52;
  constexpr double ln2 = 0.693147180559945309417;
  exponent = exponent < -200 ? -200 : exponent > 200 ? 200 : exponent;
  const double shifted = exponent + shifter;
  const double x = (exponent - (shifted - shifter)) * ln2;
  constexpr std::array<double, 13> factorials{
      479001600, 39916800, 3628800, 362880, 40320, 5040, 720, 120, 24, 6, 2, 1, 1};
  constexpr auto terms = [&] {
    std::array<double, factorials.size()> inverses{};
    for (std::size_t i = 0; i < inverses.size(); ++i) inverses[i] = 1 / factorials[i];
    return inverses;
  }();
  double sum = 0;
#pragma GCC unroll 13
  for (const double term : terms) sum = sum * x + term;
  return sum * std::bit_cast<double>((std::bit_cast<u64>(shifted) + 1023) << 52);
}

}  // namespace lab::sim
