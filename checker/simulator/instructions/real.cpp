#include "simulator/instructions/real.hpp"

#include <algorithm>
#include <cfenv>
#include <cmath>

#include "simulator/instructions/lanewise.hpp"
#include "simulator/observer.hpp"

namespace lab::sim {
namespace {

struct Format {
  int fraction_bits;
  int bias;
  u64 infinity() const { return u64(2 * bias + 1) << fraction_bits; }
};

Format format_of(Type type) {
  if (type.size == 8) return {52, 1023};
  if (type.size == 4) return {23, 127};
  return type.kind == Type::brain_float ? Format{7, 127} : Format{10, 15};
}

u64 sign_bit(Type type) { return u64{1} << (8 * type.size - 1); }

u64 flushed(u64 bits, Type type) {
  return bits & format_of(type).infinity() ? bits : bits & sign_bit(type);
}

u64 round_magnitude(long double magnitude, bool negative, Format format, Rounding rounding) {
  if (magnitude == 0) return 0;
  if (std::isinf(magnitude)) return format.infinity();
  const bool away = rounding == (negative ? Rounding::down : Rounding::up);
  const int exponent = std::max(std::ilogb(magnitude), 1 - format.bias);
  if (exponent > format.bias) return format.infinity() - (!away && rounding != Rounding::nearest);
  const long double scaled = std::ldexp(magnitude, format.fraction_bits - exponent);
  u64 significand = u64(scaled);
  const long double rest = scaled - significand;
  if (rounding == Rounding::nearest)
    significand += rest > 0.5 || (rest == 0.5 && (significand & 1));
  else
    significand += away && rest > 0;
  // The hidden bit adds one to the exponent, and so does a carry out of the fraction.
  return (u64(exponent + format.bias - 1) << format.fraction_bits) + significand;
}

}  // namespace

FloatMode decode_float_mode(Decoder& decoder) {
  return {Rounding(decoder.which({"rn", "rz", "rm", "rp"}).value_or(0)), decoder.has("ftz"),
          FloatMode::Clamp(decoder.which({"", "sat", "relu"}).value_or(0))};
}

double real_value(u64 bits, Type type, bool flush) {
  if (type.size == 8) return from_bits<double>(bits);
  if (flush) bits = flushed(bits, type);
  if (type.size == 4) return from_bits<float>(bits);
  if (type.kind == Type::brain_float) return from_bits<float>(bits << 16);
  const int exponent = int(bits >> 10 & 31);
  const int fraction = int(bits & 1023);
  double magnitude = std::ldexp(exponent ? fraction + 1024 : fraction, std::max(exponent, 1) - 25);
  if (exponent == 31) magnitude = fraction ? NAN : INFINITY;
  return bits & 0x8000 ? -magnitude : magnitude;
}

u64 real_bits(long double value, Type type, FloatMode mode) {
  if (mode.clamp == FloatMode::saturate) value = value > 0 ? std::min(value, 1.0L) : 0;
  if (mode.clamp == FloatMode::relu && value <= 0) value = 0;
  if (std::isnan(value)) return type.size == 8 ? to_bits(double(value)) : sign_bit(type) - 1;
  const bool negative = std::signbit(value);
  const u64 sign = negative ? sign_bit(type) : 0;
  const Format format = format_of(type);
  // What is subnormal is decided as if the exponent had no lower limit.
  if (mode.flush && type.size != 8 &&
      round_magnitude(2 * std::abs(value), negative, format, mode.rounding) >>
          format.fraction_bits < 2)
    return sign;
  if (mode.rounding == Rounding::nearest && type.size >= 4)
    return type.size == 4 ? to_bits(float(value)) : to_bits(double(value));
  const u64 magnitude = round_magnitude(std::abs(value), negative, format, mode.rounding);
  return (magnitude - (mode.finite && magnitude == format.infinity())) | sign;
}

u64 converted_nan(u64 bits, Type from, Type to) {
  const int have = format_of(from).fraction_bits;
  const int want = format_of(to).fraction_bits;
  const u64 payload = bits << (64 - have) >> (64 - want);
  return (bits & sign_bit(from) ? sign_bit(to) : 0) | format_of(to).infinity() |
         u64{1} << (want - 1) | payload;
}

RoundingScope::RoundingScope(Rounding rounding) : changed_(rounding != Rounding::nearest) {
  constexpr std::array modes{FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
  if (changed_) std::fesetround(modes[unsigned(rounding)]);
}

RoundingScope::~RoundingScope() {
  if (changed_) std::fesetround(FE_TONEAREST);
}

double round_to_integer(double value, Rounding rounding) {
  if (rounding == Rounding::nearest) return std::nearbyint(value);
  if (rounding == Rounding::zero) return std::trunc(value);
  return rounding == Rounding::down ? std::floor(value) : std::ceil(value);
}

void check_finite(Warp& warp, const Op& op, const Lanes& results, Mask lanes) {
  // One more than the largest exponent carries into the sign.
  const Type type = element_of(op.type);
  const unsigned exponent_bits = type.size == 8 ? 11 : type == Type{Type::floating, 2} ? 5 : 8;
  const u64 signs = (op.type.pair ? u64{0x10001} : 1) << (8 * type.size - 1);
  const u64 ones = signs >> exponent_bits;
  const auto carries = [&](unsigned lane) {
    return ((results[lane] & (signs - ones)) + ones) & signs;
  };
  u64 any = 0;
  for (unsigned lane = 0; lane < warp_size; ++lane) any |= carries(lane);
  if (any == 0) return;
  Mask found = 0;
  for (const unsigned lane : each(lanes)) found |= Mask(carries(lane) != 0) << lane;
  if (found != 0) warp.machine().notify(&Observer::on_non_finite, warp, op, found, results);
}

}  // namespace lab::sim
