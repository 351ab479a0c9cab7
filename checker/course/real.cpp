#include "course/real.hpp"

#include <utility>

namespace lab::course {
namespace {

constexpr double float_roundoff = 0x1p-24;
constexpr double leeway = 2;          // For other ways to the same formula.
constexpr double function_error = 8;  // CUDA's fast functions lose a few places.

thread_local double doubt = 0;

// std::ilogb, without its call for the usual numbers.
int exponent_of(double magnitude) {
  return std::isnormal(magnitude) ? int(std::bit_cast<std::uint64_t>(magnitude) >> 52) - 1023
                                  : std::ilogb(magnitude);
}

}  // namespace

Real Real::about(double value, double tolerance) {
  Real result = value;
  result.error_ = float(tolerance);
  result.bits_ = stated;
  return result;
}

// In any order of adding, a term is rounded once for each other term at most.
double Real::error() const { return error_ + (terms_ > 1 ? (terms_ - 1) * magnitude_ : 0); }

int Real::bits() const {
  if (terms_ <= 1 || bits_ >= inexact || !std::isfinite(magnitude_)) return bits_;
  return std::max<int>(bits_, std::ilogb(magnitude_) + 1 - grain_);
}

Real& Real::become(double value, double magnitude, double error, int bits, int grain) {
  peak_ = std::max({peak_, float(magnitude_), float(magnitude)});
  value_ = value;
  magnitude_ = magnitude;
  terms_ = magnitude != 0 || error != 0;
  error_ = float(error + (terms_ != 0 ? underflow : 0));
  bits_ = std::int16_t(std::min<int>(bits, inexact));
  grain_ = std::int16_t(std::clamp(grain, -2000, 2000));
  return *this;
}

Real& Real::multiply(const Real& other) {
  const double product = value_ * other.value_;
  const double magnitude = magnitude_ * other.magnitude_;
  const int grain = grain_ + other.grain_;
  const int needed = magnitude == 0 ? 0 : exponent_of(std::min(magnitude, 1e300)) + 1 - grain;
  const double mine = error();
  const double theirs = other.error();
  peak_ = std::max({peak_, other.peak_, float(other.magnitude_)});
  return become(product, magnitude,
                (std::abs(value_) + mine * float_roundoff) * theirs +
                    std::abs(other.value_) * mine + std::abs(product),
                std::max({bits(), other.bits(), needed}), grain);
}

Real& Real::operator/=(const Real& other) {
  if (other.bits() == 1) return *this *= 1 / other.value_;  // A power of two.
  const double quotient = value_ / other.value_;
  // A divisor that rounding could take to 0 leaves nothing to check.
  const double divisor = std::max(0.0, std::abs(other.value_) - other.error() * float_roundoff);
  peak_ = std::max({peak_, other.peak_, float(other.magnitude_)});
  return become(quotient, magnitude_ / divisor,
                (error() + std::abs(quotient) * other.error()) / divisor + 4 * std::abs(quotient),
                inexact, 0);
}

Real Real::through(double (*function)(double), double floor) const {
  const double result = function(value_);
  // The fast functions scale their argument first, which rounds it again.
  const double reach = (error() + 2 * std::abs(value_)) * float_roundoff;
  const double moved = std::max(std::abs(function(value_ + reach) - result),
                                std::abs(function(value_ - reach) - result));
  return Real(*this).become(result, std::abs(result),
                            moved / float_roundoff + function_error * (std::abs(result) + floor),
                            inexact, 0);
}

Real Real::with_error_of(const Real& other) const {
  Real result = *this;
  result.peak_ = std::max({peak_, other.peak_, float(other.magnitude_)});
  return result.become(value_, magnitude_, std::max(error(), other.error()),
                       std::max(bits(), other.bits()), grain_);
}

void Real::note_comparison(const Real& a, const Real& b) {
  if (std::max(a.bits(), b.bits()) <= float_digits) return;
  const double reach = leeway * (a.error() + b.error()) * float_roundoff;
  if (std::abs(a.value_ - b.value_) <= reach) doubt = std::max(doubt, reach);
}

double Real::take_doubt() { return std::exchange(doubt, 0); }

double Real::tolerance(const Scalar& arithmetic, const Scalar& output) const {
  if (bits_ == stated) return error_;
  const bool is_exact = bits() <= arithmetic.digits;
  const bool is_copy = terms_ <= 1 && (error_ == 0 || (is_exact && peak_ == float(magnitude_)));
  // Far from both ends of every type, which is nearly always, their limits need not be worked out.
  const bool is_middling = std::max<double>(peak_, magnitude_) < 6e4 && grain_ >= -14;
  if (!is_middling && (!(std::abs(value_) <= output.highest()) ||
                       (!is_copy && std::max<double>(peak_, magnitude_) > arithmetic.highest())))
    return INFINITY;
  if (is_exact && (is_middling || error_ == 0 || std::ldexp(1, grain_) >= arithmetic.smallest()))
    return double(std::abs(output.rounded(value_) - value_));
  const double stored = std::ldexp(std::abs(value_) + double(output.smallest()), 1 - output.digits);
  // Some instructions take a result below the normal numbers for 0.
  const double bound = leeway * std::ldexp(error(), -arithmetic.digits) + stored +
                       (terms_ + 1) * double(arithmetic.smallest());
  return std::isnan(bound) ? INFINITY : bound;
}

}  // namespace lab::course
