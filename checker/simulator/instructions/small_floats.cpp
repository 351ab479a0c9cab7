// Conversions to and from tf32, and the two 8-bit floats.
#include "simulator/instructions/lanewise.hpp"
#include "simulator/instructions/real.hpp"

namespace lab::sim {
namespace {

constexpr Type half_type{Type::floating, 2};
constexpr Type float_type{Type::floating, 4};

template <bool wide_range>  // e5m2, or else e4m3, which has no infinity.
u64 narrowed(double value, FloatMode mode) {
  constexpr int fraction_bits = wide_range ? 2 : 3;
  constexpr int bias = wide_range ? 15 : 7;
  if (std::isnan(value)) return 0x7f;
  if (mode.clamp == FloatMode::relu && value <= 0) return 0;
  const double magnitude = std::min(std::abs(value), wide_range ? 57344.0 : 448.0);
  const int exponent = magnitude == 0 ? 1 - bias : std::max(std::ilogb(magnitude), 1 - bias);
  const auto significand = u64(std::nearbyint(std::ldexp(magnitude, fraction_bits - exponent)));
  return (std::signbit(value) ? 0x80 : 0) |
         ((u64(exponent + bias - 1) << fraction_bits) + significand);
}

template <bool wide_range>
void decode_eight_bits(Decoder& d, bool is_result) {
  d.has("satfinite");
  const Type other = d.type();
  d.op.mode = decode_float_mode(d).packed();
  if (!is_result) {
    d.require(other == Type{Type::floating, 4, true});
    d.plain(other, lanewise([](const Op& op, u16 pair) {
              const auto widened = [&](u8 bits) {
                const double value =
                    real_value(wide_range ? bits << 8 : half_of_e4m3(bits), half_type, false);
                return real_bits(value, half_type, FloatMode::of(op));
              };
              return widened(pair >> 8) << 16 | widened(u8(pair));
            }),
            1);
  } else if (other.pair) {
    d.plain(
        other, lanewise([](const Op& op, u32 pair) {
          return narrowed<wide_range>(real_value(pair >> 16, half_type, false), FloatMode::of(op))
                     << 8 |
                 narrowed<wide_range>(real_value(pair, half_type, false), FloatMode::of(op));
        }),
        1);
  } else {
    d.require(other == float_type);
    d.plain(other, lanewise([](const Op& op, float high, float low) {
              return narrowed<wide_range>(high, FloatMode::of(op)) << 8 |
                     narrowed<wide_range>(low, FloatMode::of(op));
            }),
            2);
  }
}

void decode_tf32(Decoder& d) {
  const bool away = d.has("rna");
  FloatMode mode = decode_float_mode(d);
  mode.finite = d.has("satfinite");
  d.op.mode = mode.packed();
  d.plain(d.type(),
          away
              ? lanewise([](const Op& op, u32 bits) {
                  const u32 rounded =
                      (std::isfinite(from_bits<float>(bits)) ? bits + 0x1000 : bits) & ~0x1fffU;
                  const bool too_large =
                      FloatMode::of(op).finite && !std::isfinite(from_bits<float>(rounded));
                  return rounded - (too_large ? 0x2000 : 0);
                })
              : lanewise([](const Op& op, u32 bits) { return tf32_bits(bits, FloatMode::of(op)); }),
          1);
}

}  // namespace

std::uint32_t tf32_bits(std::uint32_t bits, FloatMode mode) {
  constexpr u32 dropped = 0x1fff;
  if (std::isnan(from_bits<float>(bits))) return INT32_MAX & ~dropped;
  if (mode.clamp == FloatMode::relu && s32(bits) < 0) return 0;
  if (mode.rounding == Rounding::nearest) bits += dropped / 2 + (bits >> 13 & 1);
  bits &= ~dropped;
  return bits - (mode.finite && std::isinf(from_bits<float>(bits)) ? dropped + 1 : 0);
}

bool decode_small_float_conversion(Decoder& d) {
  const bool from_pair = d.operands() == 2 && d.last_modifier().starts_with('e');
  if (d.has("tf32"))
    decode_tf32(d);
  else if (d.has("e4m3x2"))
    decode_eight_bits<false>(d, !from_pair);
  else if (d.has("e5m2x2"))
    decode_eight_bits<true>(d, !from_pair);
  else
    return false;
  d.op.source_type = d.op.type;
  d.op.weight = 2;
  return true;
}

}  // namespace lab::sim
