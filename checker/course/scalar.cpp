#include "course/scalar.hpp"

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <cstring>

namespace lab::course {
namespace {

template <class T>
T load(const void* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

int exponent_bias(const Scalar& type) { return (1 << (8 * int(type.bytes) - type.digits - 1)) - 1; }

double from_narrow(const Scalar& type, unsigned bits) {
  const int bias = exponent_bias(type);
  const unsigned one = 1U << (type.digits - 1);
  const int exponent = int((bits & 0x7FFF) >> (type.digits - 1));
  const unsigned fraction = bits & (one - 1);
  // A reference reads each element many times, and ldexp is slow.
  const auto unit = std::bit_cast<double>(
      std::uint64_t(std::max(exponent, 1) - bias - (type.digits - 1) + 1023) << 52);
  double value = (fraction + (exponent == 0 ? 0 : one)) * unit;
  if (exponent > 2 * bias) value = fraction == 0 ? INFINITY : NAN;
  return bits & 0x8000 ? -value : value;
}

std::uint16_t to_narrow(const Scalar& type, double value) {
  const int bias = exponent_bias(type);
  const unsigned one = 1U << (type.digits - 1);
  const unsigned infinity = (2 * bias + 1) * one;
  if (std::isnan(value)) return 0x7FFF;
  unsigned bits = infinity;
  if (!std::isinf(value)) {
    const int exponent = value == 0 ? 1 - bias : std::max(std::ilogb(value), 1 - bias);
    // A significand that rounds up carries into the exponent by itself.
    const double significand =
        std::nearbyint(std::ldexp(std::abs(value), type.digits - 1 - exponent));
    bits = std::min(infinity, (exponent + bias - 1) * one + unsigned(significand));
  }
  return bits | (std::signbit(value) ? 0x8000 : 0);
}

}  // namespace

Number Scalar::read(const void* from) const {
  if (is_real()) {
    if (bytes == 4) return load<float>(from);
    return bytes == 8 ? load<double>(from) : from_narrow(*this, load<std::uint16_t>(from));
  }
  const bool is_signed = kind == signed_integer;
  switch (bytes) {
    case 1: return is_signed ? Number(load<std::int8_t>(from)) : load<std::uint8_t>(from);
    case 2: return is_signed ? Number(load<std::int16_t>(from)) : load<std::uint16_t>(from);
    case 4: return is_signed ? Number(load<std::int32_t>(from)) : load<std::uint32_t>(from);
    default: return is_signed ? Number(load<std::int64_t>(from)) : load<std::uint64_t>(from);
  }
}

void Scalar::write(void* to, Number value) const {
  const auto store = [to](auto bits) { std::memcpy(to, &bits, sizeof bits); };
  if (is_real() && bytes == 2) return store(to_narrow(*this, double(value)));
  if (is_real()) return bytes == 4 ? store(float(value)) : store(double(value));
  // By way of a double where that is exact, since it is several times as fast.
  const std::uint64_t bits = std::abs(value) < 0x1p53 ? std::uint64_t(std::int64_t(double(value)))
                             : value < 0              ? std::uint64_t(std::int64_t(value))
                                                      : std::uint64_t(value);
  if (bytes == 4) return store(std::uint32_t(bits));
  std::memcpy(to, &bits, bytes);
}

Number Scalar::rounded(Number value) const {
  std::uint64_t bits = 0;
  write(&bits, value);
  return read(&bits);
}

Number Scalar::highest() const {
  if (!is_real()) return std::ldexp(Number(1), digits) - 1;
  return std::ldexp(2 - std::ldexp(Number(1), 1 - digits), exponent_bias(*this));
}

Number Scalar::lowest() const {
  return kind == unsigned_integer ? 0 : -highest() - (is_real() ? 0 : 1);
}

Number Scalar::smallest() const {
  return is_real() ? std::ldexp(Number(1), 1 - exponent_bias(*this)) : 1;
}

std::string Scalar::text(Number value) const {
  if (!is_real()) return fmt::format("{:.0f}", value);
  return bytes == 8 ? fmt::to_string(double(value)) : fmt::to_string(float(value));
}

std::string Scalar::name() const {
  if (!is_real()) return fmt::format("{}-bit integer", 8 * bytes);
  if (bytes == 2) return digits == half::type.digits ? "half" : "bfloat16";
  return bytes == 4 ? "float" : "double";
}

}  // namespace lab::course
