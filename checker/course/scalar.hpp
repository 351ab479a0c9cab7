// The numbers that buffers and arguments are made of.
#pragma once

#include <bit>
#include <cstdint>
#include <string>

namespace lab::course {

using Number = long double;  // Holds every scalar exactly.

struct Scalar {
  enum Kind : std::uint8_t { signed_integer, unsigned_integer, real };

  Kind kind = real;
  unsigned bytes = 4;
  int digits = 24;  // Binary ones, as in std::numeric_limits.

  bool is_real() const { return kind == real; }
  Number read(const void* from) const;
  void write(void* to, Number value) const;  // A real is rounded to the nearest; an integer wraps.
  Number rounded(Number value) const;
  Number lowest() const;
  Number highest() const;
  Number smallest() const;  // Above 0, and normal.
  std::string text(Number value) const;
  std::string name() const;  // "float"
};

// Cases see no CUDA header, so these stand for __half and __nv_bfloat16.
template <int Digits>
class Narrow {
 public:
  static constexpr Scalar type{Scalar::real, 2, Digits};

  Narrow() = default;
  explicit Narrow(double value) { type.write(&bits_, value); }
  explicit operator double() const {
    if constexpr (Digits == 8) return std::bit_cast<float>(std::uint32_t{bits_} << 16);
    return double(type.read(&bits_));
  }

 private:
  std::uint16_t bits_ = 0;
};
using half = Narrow<11>;
using bfloat16 = Narrow<8>;

}  // namespace lab::course
