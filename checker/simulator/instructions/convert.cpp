// cvt, between any two types.
#include <algorithm>
#include <cmath>

#include "simulator/instructions/lanewise.hpp"
#include "simulator/instructions/quick_floats.hpp"

namespace lab::sim {
namespace {

// The source type travels as a constant input, after the value.
u64 pack(Type type) { return type.kind << 8 | type.size; }
Type unpack(u64 packed) { return {Type::Kind(packed >> 8), u8(packed)}; }

long double integer_value(u64 bits, Type type) {
  bits = extend(bits, type);
  return type.is_signed() ? static_cast<long double>(s64(bits)) : static_cast<long double>(bits);
}

u64 saturated(long double value, Type type) {
  const u64 highest = ~u64{0} >> (64 - 8 * type.size + type.is_signed());
  if (value >= highest) return highest;
  if (!type.is_signed()) return value > 0 ? u64(value) : 0;
  return u64(s64(std::max<long double>(value, s64(~highest))));
}

// .ftz applies to single precision only.
double source_value(const Op& op, u64 bits, Type from) {
  return real_value(bits, from, FloatMode::of(op).flush && from.size == 4);
}

u64 result_bits(const Op& op, long double value) {
  FloatMode mode = FloatMode::of(op);
  mode.flush &= op.type.size == 4;
  return real_bits(value, element_of(op.type), mode);
}

u64 float_to_integer(const Op& op, u64 bits, Type from) {
  const double value = source_value(op, bits, from);
  if (!std::isnan(value))
    return saturated(round_to_integer(value, FloatMode::of(op).rounding), op.type);
  if (from.size != 8 && op.type.size != 8) return 0;
  return extend(u64{1} << (8 * op.type.size - 1), op.type);
}

u64 float_to_float(const Op& op, u64 bits, Type from) {
  const FloatMode mode = FloatMode::of(op);
  const double value = source_value(op, bits, from);
  if (std::isnan(value) && mode.clamp == FloatMode::none) {
    // Only the unit for doubles keeps payloads; and these two conversions are mere moves.
    if (from.size == 8 || op.type.size == 8)
      return converted_nan(mode.flush && from.size == 4 ? INT32_MAX : bits, from, op.type);
    if (op.mode == 0 && op.type.size == 4 && !op.type.pair && from.kind == Type::brain_float)
      return bits << 16;
    if (op.mode == 0 && op.type == from) return bits;
  }
  return result_bits(op, mode.to_integer ? round_to_integer(value, mode.rounding) : value);
}

Handler between_integers(Type to, Type from, bool saturate) {
  if (saturate)
    return lanewise([](const Op& op, u64 a, u64 type) {
      return saturated(integer_value(a, unpack(type)), op.type);
    });
  if (from.size == 4 && to.size == 8)
    return from.is_signed() ? lanewise([](s32 a) { return s64(a); })
                            : lanewise([](u32 a) { return a; });
  return lanewise(
      [](const Op& op, u64 a, u64 type) { return extend(extend(a, unpack(type)), op.type); });
}

template <bool brain>
Handler quick_half_conversion(Type to, Type from) {
  if (to.pair)
    return lanewise([](float high, float low) {
      return narrowed_to_half<brain>(high) << 16 | narrowed_to_half<brain>(low);
    });
  if (from.size == 4) return lanewise([](float a) { return narrowed_to_half<brain>(a); });
  return lanewise([](u32 a) {
    const float wide = widened_half<brain>(a);
    return !brain && std::isnan(wide) ? from_bits<float>(INT32_MAX) : wide;
  });
}

template <class Real>
Handler quick_from_integer(Type from) {
  return from.is_signed() ? lanewise([](s32 a) { return Real(a); })
                          : lanewise([](u32 a) { return Real(a); });
}

// The usual ones, which need no general rounding. None for any other.
Handler quick_conversion(Type to, Type from, FloatMode mode) {
  constexpr Type single{Type::floating, 4};
  constexpr Type wide{Type::floating, 8};
  if (from == single && to == Type{Type::signed_int, 4} && mode.rounding == Rounding::zero)
    return lanewise([](float a) {
      return a >= 0x1p31F ? INT32_MAX : s32(a >= -0x1p31F ? a : a < 0 ? -0x1p31F : 0);
    });
  if (from == single && to == single &&
      mode.packed() == FloatMode{.clamp = FloatMode::saturate}.packed())
    return lanewise([](float a) { return a > 0 ? (a < 1 ? a : 1) : 0; });
  if (mode.packed() != 0 || !to.is_float()) return nullptr;
  if (!from.is_float() && from.size == 4 && (to == single || to == wide))
    return to == single ? quick_from_integer<float>(from) : quick_from_integer<double>(from);
  if (from == single && to == wide) return lanewise([](float a) { return double{a}; });
  if (from == wide && to == single) return lanewise([](double a) { return float(a); });
  const Type narrow = from == single ? element_of(to) : to == single ? from : Type{};
  if (!narrow.is_float() || narrow.size != 2) return nullptr;
  return narrow.kind == Type::brain_float ? quick_half_conversion<true>(to, from)
                                          : quick_half_conversion<false>(to, from);
}

Handler handler_for(Type to, Type from, FloatMode mode) {
  if (const Handler quick = quick_conversion(to, from, mode)) return quick;
  if (to.pair)
    return lanewise([](const Op& op, u64 high, u64 low, u64 type) {
      return float_to_float(op, high, unpack(type)) << 16 | float_to_float(op, low, unpack(type));
    });
  if (from.is_float() && to.is_float())
    return lanewise(
        [](const Op& op, u64 a, u64 type) { return float_to_float(op, a, unpack(type)); });
  if (from.is_float())
    return lanewise(
        [](const Op& op, u64 a, u64 type) { return float_to_integer(op, a, unpack(type)); });
  if (to.is_float())
    return lanewise([](const Op& op, u64 a, u64 type) {
      return result_bits(op, integer_value(a, unpack(type)));
    });
  return between_integers(to, from, mode.clamp == FloatMode::saturate);
}

// cvt.pack: two saturated integers side by side, below what is left of a third.
void decode_pack(Decoder& d) {
  d.require(d.has("sat"));
  const Type part = d.type();
  d.type();
  if (part.size == 1) d.type();
  d.plain(b32_type, lanewise([](s32 high, s32 low, u64 rest, u64 packed) {
            const Type type = unpack(packed);
            for (const s32 value : {high, low})
              rest =
                  rest << 8 * type.size | extend(saturated(value, type), {Type::bits, type.size});
            return rest;
          }),
          part.size == 1 ? 3 : 2);
  if (part.size != 1) d.input_constant(0);
  d.input_constant(pack(part));
}

void decode_cvt(Decoder& d) {
  if (d.has("pack")) return decode_pack(d);
  if (decode_small_float_conversion(d)) return;
  const Type to = d.type();
  const Type from = d.type();
  FloatMode mode = decode_float_mode(d);
  if (const auto rounding = d.which({"rni", "rzi", "rmi", "rpi"})) {
    mode.rounding = Rounding(*rounding);
    mode.to_integer = true;
  }
  mode.finite = d.has("satfinite");
  d.require(!from.pair);
  d.plain(from, handler_for(to, from, mode), to.pair ? 2 : 1);
  d.input_constant(pack(from));
  d.op.type = to;
  if (to.is_float()) d.op.traits = Op::real_result;
  d.op.source_type = from;
  d.op.mode = mode.packed();
  d.op.weight = to.is_float() || from.is_float() ? 2 : 0.25;
}

}  // namespace

Opcodes convert_opcodes() { return {{"cvt", decode_cvt}}; }

}  // namespace lab::sim
