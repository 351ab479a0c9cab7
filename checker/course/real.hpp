// The number that a reference computes with. Beside its value, it keeps a bound on how far rounding
// can take the same sums and products in any order. That bound is the lesson's tolerance.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <compare>
#include <concepts>

#include "course/scalar.hpp"

namespace lab::course {

class Real {
 public:
  Real() = default;
  Real(double value) : value_(value), magnitude_(std::abs(value)), peak_(float(magnitude_)) {
    if (value == 0) return;
    const auto bits = std::bit_cast<std::uint64_t>(value);
    const int zeros = std::countr_zero(bits | std::uint64_t{1} << 52);
    grain_ = std::int16_t(int(bits >> 52 & 0x7FF) - 1075 + zeros);
    bits_ = std::int16_t(53 - zeros);
    terms_ = 1;
    if (bits_ > float_digits) error_ = peak_;  // A constant such as 0.1.
  }
  // A tolerance of the author's own, in place of the derived one.
  static Real about(double value, double tolerance);

  explicit operator double() const { return value_; }
  explicit operator float() const { return float(value_); }
  bool is_computed() const { return error_ != 0 || terms_ > 1; }
  // Infinite if some order of the arithmetic would overflow.
  double tolerance(const Scalar& arithmetic, const Scalar& output) const;

  Real& operator+=(const Real& other) {
    value_ += other.value_;
    magnitude_ += other.magnitude_;
    error_ += other.error_;
    peak_ = std::max(peak_, other.peak_);
    terms_ += other.terms_;
    grain_ = std::min(grain_, other.grain_);
    bits_ = std::max(bits_, other.bits_);
    return *this;
  }
  Real& operator-=(const Real& other) { return *this += -other; }
  // Nearly all products are of two inputs, which need less care.
  Real& operator*=(const Real& other) {
    const double product = value_ * other.value_;
    const double magnitude = std::abs(product);
    const bool is_ordinary = magnitude > 1e-30 && magnitude < 1e30;  // A NaN is not.
    // On copies, so that the usual case can keep both in registers.
    if (!is_input() || !other.is_input() || !is_ordinary) [[unlikely]]
      return *this = Real(*this).multiply(Real(other));
    const int exponent = int(std::bit_cast<std::uint64_t>(magnitude) >> 52) - 1023;
    value_ = product;
    magnitude_ = magnitude;
    peak_ = std::max({peak_, other.peak_, float(magnitude)});
    error_ = float(magnitude + underflow);
    grain_ = std::int16_t(grain_ + other.grain_);
    bits_ = std::int16_t(std::max<int>({bits_, other.bits_, exponent + 1 - grain_}));
    return *this;
  }
  Real& operator/=(const Real& other);
  Real operator-() const {
    Real negated = *this;
    negated.value_ = -value_;
    return negated;
  }
  friend Real operator+(Real a, const Real& b) { return a += b; }
  friend Real operator-(Real a, const Real& b) { return a -= b; }
  friend Real operator*(Real a, const Real& b) { return a *= b; }
  friend Real operator/(Real a, const Real& b) { return a /= b; }
  friend std::partial_ordering operator<=>(const Real& a, const Real& b) {
    if (!a.is_plain() || !b.is_plain()) note_comparison(a, b);
    return a.value_ <=> b.value_;
  }
  friend bool operator==(const Real& a, const Real& b) { return (a <=> b) == 0; }

  // The largest error in a comparison that rounding could have turned, since this was last called.
  static double take_doubt();

  friend Real abs(const Real& x) { return x.value_ < 0 ? -x : x; }
  friend Real max(const Real& a, const Real& b) {
    return a.value_ < b.value_ ? b.or_else(a) : a.or_else(b);
  }
  friend Real min(const Real& a, const Real& b) { return -max(-a, -b); }
  friend Real sqrt(const Real& x) {
    return x.through([](double v) { return std::sqrt(std::max(v, 0.0)); }, 0);
  }
  friend Real exp(const Real& x) {
    return x.through([](double v) { return std::exp(v); }, 0);
  }
  friend Real log(const Real& x) {
    return x.through([](double v) { return std::log(v); }, 1);
  }
  friend Real sin(const Real& x) {
    return x.through([](double v) { return std::sin(v); }, 1);
  }
  friend Real cos(const Real& x) {
    return x.through([](double v) { return std::cos(v); }, 1);
  }
  friend Real tanh(const Real& x) {
    return x.through([](double v) { return std::tanh(v); }, 1);
  }
  friend Real erf(const Real& x) {
    return x.through([](double v) { return std::erf(v); }, 1);
  }

 private:
  static constexpr int float_digits = 24;
  static constexpr double underflow =
      0x1p-102;  // The least normal float, in units of its roundoff.
  static constexpr std::int16_t inexact = 999;
  static constexpr std::int16_t stated = 1000;  // error_ is then the tolerance itself.

  bool is_plain() const { return terms_ <= 1 && bits_ <= float_digits; }
  bool is_input() const { return terms_ == 1 && error_ == 0 && bits_ <= float_digits; }
  Real& multiply(const Real& other);
  double error() const;  // With that of adding up the terms.
  int bits() const;      // Likewise.
  Real or_else(const Real& loser) const { return loser.is_plain() ? *this : with_error_of(loser); }
  Real with_error_of(const Real& other) const;
  // `floor` is 1 for a function whose error does not shrink with its result.
  Real through(double (*function)(double), double floor) const;
  Real& become(double value, double magnitude, double error, int bits, int grain);
  static void note_comparison(const Real& a, const Real& b);

  double value_ = 0;
  double magnitude_ = 0;       // Of the terms, added up.
  float error_ = 0;            // In the terms, in units of roundoff.
  float peak_ = 0;             // The largest magnitude on the way.
  std::uint32_t terms_ = 0;    // Of the sum so far, but for zeros.
  std::int16_t grain_ = 2000;  // Every term is a multiple of 2 to this power.
  std::int16_t bits_ = 0;      // A type with so many digits holds every term exactly.
};

template <std::floating_point Plain>
Plain& operator+=(Plain& sum, const Real& /*term*/) {
  static_assert(sizeof(Plain) == 0,
                "Add up in a Real, not a float or a double: the tolerance is derived from it.");
  return sum;
}

}  // namespace lab::course
