// Floating-point arithmetic. Approximate instructions give the correctly rounded result.
#include <cfenv>
#include <cmath>

#include "simulator/instructions/lanewise.hpp"
#include "simulator/instructions/quick_floats.hpp"

namespace lab::sim {
namespace {

// The card makes one single-precision NaN, whatever went in.
template <class T>
T canonical(T value, T a, T b, T c) {
  if constexpr (sizeof(T) == 4)
    return std::isnan(value) ? from_bits<float>(INT32_MAX) : value;
  else
    return with_nan_of(value, a, b, c);
}

// Division is a routine, not an instruction, and prefers the first.
struct Divide {
  auto operator()(auto a, auto b, auto /*unused*/) const { return a / (std::isnan(a) ? a : b); }
};

template <class F, class T>
T finished(T value, T a, T b, T c) {
  return std::is_same_v<F, Divide> && sizeof(T) == 8 ? value : canonical(value, a, b, c);
}

// For a narrower type the result is rounded twice. Rounding it "to odd" first, towards zero with
// the last bit set if anything was lost, makes that the same as rounding once.
template <class F>
double compute(const std::array<double, 3>& in, Type type, Rounding rounding) {
  const auto attempt = [&](Rounding how) {
    const RoundingScope scope(how);
    const volatile double a = in[0];  // Keeps the arithmetic inside the scope.
    const volatile double result = F{}(double(a), in[1], in[2]);
    return double(result);
  };
  if (type.size == 8) return finished<F>(attempt(rounding), in[0], in[1], in[2]);
  const double below = attempt(Rounding::down);
  const double above = attempt(Rounding::up);
  if (below == above) return rounding == Rounding::down ? below : above;  // Zero has two signs.
  return to_bits(below) & 1 ? below : above;
}

// Any width and any modifiers. With `exact` false, a double's own precision is ample.
template <class F, bool exact>
void run_general(Warp& warp, const Op& op, Mask lanes) {
  const FloatMode mode = FloatMode::of(op);
  const Type type = element_of(op.type);
  Lanes results{};
  for (const unsigned lane : each(lanes)) {
    for (unsigned shift = 0; shift < 8U * op.type.size; shift += 8 * type.size) {
      std::array<double, 3> in{};
      for (unsigned i = 0; i < op.in.size(); ++i)
        in[i] = real_value(warp.in(op, i)[lane] >> shift, type, mode.flush);
      const double value = exact ? compute<F>(in, type, mode.rounding) : F{}(in[0], in[1], in[2]);
      results[lane] |= real_bits(value, type, mode) << shift;
    }
  }
  check_finite(warp, op, results, lanes);
  assign(warp.out(op, 0), results, lanes);
}

// Single precision with any modifiers. Results next to the subnormal ones take the general way.
template <class F, bool exact>
void run_single(Warp& warp, const Op& op, Mask lanes) {
  const FloatMode mode = FloatMode::of(op);
  std::array<std::array<float, warp_size>, 3> in;
  for (unsigned i = 0; i < in.size(); ++i) {
    const Lanes& bits = warp.in(op, std::min<unsigned>(i, op.in.size() - 1));
    for (unsigned lane = 0; lane < warp_size; ++lane) in[i][lane] = from_bits<float>(bits[lane]);
    if (mode.flush)
      for (float& value : in[i]) value = flushed_to_zero(value);
  }
  std::array<float, warp_size> results;
  {
    const RoundingScope scope(mode.rounding);
    asm volatile("" : "+m"(in));  // These keep the arithmetic inside the scope.
    using Real = std::conditional_t<exact, float, double>;
    for (unsigned lane = 0; lane < warp_size; ++lane)
      results[lane] = float(F{}(Real{in[0][lane]}, Real{in[1][lane]}, Real{in[2][lane]}));
    asm volatile("" : "+m"(results));
  }
  std::array<u32, warp_size> bits;
  u32 tiny = 0;
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    const float value = results[lane];
    const float saturated = value > 0 ? (value < 1 ? value : 1) : 0;
    bits[lane] = std::bit_cast<u32>(
        mode.clamp != FloatMode::none ? saturated : canonical<float>(value, 0, 0, 0));
    tiny |= (bits[lane] & INT32_MAX) - 1 < 1 << 23;
  }
  if (mode.flush && tiny != 0) return run_general<F, exact>(warp, op, lanes);
  detail::deliver_floats(warp, op, lanes, bits);
}

// Double precision with a rounding mode.
template <class F>
void run_double(Warp& warp, const Op& op, Mask lanes) {
  std::array in{&warp.in(op, 0), &warp.in(op, 1), &warp.in(op, 2)};
  Lanes results;
  {
    const RoundingScope scope(FloatMode::of(op).rounding);
    asm volatile("" : "+m"(in));  // These keep the arithmetic inside the scope.
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      const auto value = [&](unsigned i) { return from_bits<double>((*in[i])[lane]); };
      results[lane] =
          to_bits(finished<F>(F{}(value(0), value(1), value(2)), value(0), value(1), value(2)));
    }
    asm volatile("" : "+m"(results));
  }
  check_finite(warp, op, results, lanes);
  assign(warp.out(op, 0), results, lanes);
}

// A double holds a sum or a product of halves closely enough to round from. Their fma it may not,
// but only where a float's 24 bits show no difference.
template <class F, bool brain>
void run_halves(Warp& warp, const Op& op, Mask lanes) {
  Lanes results{};
  const std::array in{&warp.in(op, 0), &warp.in(op, std::min<unsigned>(1, op.in.size() - 1)),
                      &warp.in(op, op.in.size() - 1)};
  u32 is_close = 0;
  for (unsigned shift = 0; shift < 8U * op.type.size; shift += 16) {
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      const auto value = [&](unsigned i) {
        return double{widened_half<brain>(u32((*in[i])[lane]) >> shift)};
      };
      const double exact = F{}(value(0), value(1), value(2));
      const double product = value(0) * value(1);
      is_close |= (product != 0) & (value(2) != 0) & ((exact == product) | (exact == value(2)));
      results[lane] |= u64{narrowed_to_half<brain>(odd_float(exact))} << shift;
    }
  }
  if (is_close != 0 && op.opcode == "fma") return run_general<F, true>(warp, op, lanes);
  check_finite(warp, op, results, lanes);
  assign(warp.out(op, 0), results, lanes);
}

template <class F, bool exact>
Handler handler_by_type(Type type, u32 mode) {
  const auto modifiers = std::bit_cast<FloatMode>(mode);
  if (type == Type{Type::floating, 4} && modifiers.clamp != FloatMode::relu)
    return run_single<F, exact>;
  if constexpr (exact)
    if (type == Type{Type::floating, 8} && !modifiers.flush && modifiers.clamp == FloatMode::none)
      return run_double<F>;
  if (element_of(type).size != 2 || mode != 0) return run_general<F, exact>;
  return type.kind == Type::brain_float ? run_halves<F, true> : run_halves<F, false>;
}

using Floats [[gnu::vector_size(32), gnu::aligned(8), gnu::may_alias]] = float;
using Words [[gnu::vector_size(32), gnu::aligned(8), gnu::may_alias]] = u64;

template <class F, class T>
Handler native() {
  return lanewise([](T a, T b, T c) { return finished<F, T>(F{}(a, b, c), a, b, c); });
}

template <class F>
[[gnu::noinline]] void run_packed(Warp& warp, const Op& op, Mask lanes) {
  native<F, float>()(warp, op, lanes);
}

// Each lane is taken as two floats, of which the upper is dropped. That is twice the arithmetic,
// but it saves packing the lanes together, which costs more.
template <class F>
void run_in_place(Warp& warp, const Op& op, Mask lanes) {
  if (lanes != all_lanes) return run_packed<F>(warp, op, lanes);
  constexpr unsigned step = sizeof(Floats) / sizeof(u64);
  const auto* a = reinterpret_cast<const Floats*>(warp.in(op, 0).data());
  const auto* b = reinterpret_cast<const Floats*>(warp.in(op, 1).data());
  const auto* c = reinterpret_cast<const Floats*>(warp.in(op, 2).data());
  Words results[warp_size / step];
  Words not_finite{};
#pragma GCC unroll 8
  for (unsigned i = 0; i < warp_size / step; ++i) {
    const Floats x = a[i];
    const Floats y = b[i];
    const Floats z = c[i];
    Floats result;
    for (unsigned j = 0; j < 2 * step; ++j) result[j] = F{}(x[j], y[j], z[j]);
    results[i] = Words(result) & UINT32_MAX;
    not_finite |=
        Words(Floats(results[i]) - Floats(results[i]));  // NOLINT(misc-redundant-expression)
  }
  if ((not_finite[0] | not_finite[1] | not_finite[2] | not_finite[3]) != 0)
    return run_packed<F>(warp, op, lanes);
  auto* out = reinterpret_cast<Words*>(warp.out(op, 0).data());
#pragma GCC unroll 8
  for (unsigned i = 0; i < warp_size / step; ++i) out[i] = results[i];
}

// An operation that IEEE 754 defines, and so the host's own agrees with the card's.
template <class F>
void ieee(Decoder& d, std::size_t inputs, F /*lambda*/, float weight = 1) {
  const Type type = d.type();
  d.op.mode = decode_float_mode(d).packed();
  const bool quick = d.which({"approx", "full"}).has_value();
  Handler handler = handler_by_type<F, true>(type, d.op.mode);
  if (d.op.mode == 0 && !type.pair && type.size >= 4)
    handler = type.size == 4 ? native<F, float>() : native<F, double>();
  if (d.op.mode == 0 && type == Type{Type::floating, 4} && weight == 1) handler = run_in_place<F>;
  d.op.traits = Op::real_result;
  d.plain(type, handler, inputs);
  while (d.inputs.size() < 3) d.input_constant(0);
  d.op.weight = (quick ? 2 : weight) * (type.size == 8 ? 2.0F : 1.0F);
}

template <class F>
void other(Decoder& d, std::size_t inputs, F /*lambda*/) {
  d.op.mode = decode_float_mode(d).packed();
  d.op.weight = d.has("approx") ? 4 : 1;
  d.op.traits = Op::real_result;
  const Type type = d.type();
  d.plain(type, handler_by_type<F, false>(type, d.op.mode), inputs);
}

template <bool greater, bool keeps_nan>
void extreme(Decoder& d) {
  if (!d.has("xorsign") || !d.has("abs"))
    return other(d, 2,
                 [](double a, double b, double) { return extreme_of(a, b, greater, keeps_nan); });
  other(d, 2, [](double a, double b, double) {
    const double magnitude = extreme_of(std::abs(a), std::abs(b), greater, keeps_nan);
    return std::signbit(a) != std::signbit(b) ? -magnitude : magnitude;
  });
}

template <bool greater>
void decode_float_extreme(Decoder& d) {
  (d.has("NaN") ? extreme<greater, true> : extreme<greater, false>)(d);
}

void decode_div(Decoder& d) {
  // This one multiplies by a reciprocal, which is 0 where it would be subnormal.
  if (Decoder(d).has("approx"))
    ieee(d, 2, [](auto a, auto b, auto) {
      return std::abs(b) > 0x1p126F && std::isfinite(b) ? a * std::copysign(decltype(a){0}, b)
                                                        : a / b;
    });
  else
    ieee(d, 2, Divide{}, 9);
}

// rcp and rsqrt .approx.ftz.f64 work on the upper half of their operand alone.
template <bool root>
bool decode_coarse_double(Decoder& d) {
  Decoder trial = d;
  if (!trial.has("approx") || !trial.has("ftz") || trial.type().size != 8) return false;
  d.has("approx");
  d.has("ftz");
  d.plain(d.type(), lanewise([](u64 bits) {
            constexpr u64 upper = 0xFFFFFFFF00000000;
            const auto flush = [](double x) {
              return std::isnormal(x) || !std::isfinite(x) ? x : x * 0;
            };
            const double a = flush(from_bits<double>(bits & upper));
            const double result = flush(1 / (root ? std::sqrt(a) : a));
            return std::isnan(result) ? INT64_MAX & upper : to_bits(result) & upper;
          }),
          1);
  return true;
}

void decode_rcp(Decoder& d) {
  if (!decode_coarse_double<false>(d)) ieee(d, 1, [](auto a, auto, auto) { return 1 / a; }, 8);
}

void decode_rsqrt(Decoder& d) {
  if (!decode_coarse_double<true>(d))
    other(d, 1, [](double a, double, double) { return 1 / std::sqrt(a); });
}

void decode_fma(Decoder& d) {
  ieee(d, 3, [](auto a, auto b, auto c) { return std::fma(a, b, c); });
}

void decode_copysign(Decoder& d) {
  d.plain(d.type(), lanewise([](const Op& op, u64 sign, u64 magnitude) {
            const u64 bit = u64{1} << (8 * op.type.size - 1);
            return (sign & bit) | (magnitude & ~bit);
          }),
          2);
}

void decode_testp(Decoder& d) {
  d.op.mode = d.one_of({"finite", "infinite", "number", "notanumber", "normal", "subnormal"});
  d.plain(d.type(), lanewise([](const Op& op, u64 bits) {
            const int kind = op.type.size == 4 ? std::fpclassify(from_bits<float>(bits))
                                               : std::fpclassify(from_bits<double>(bits));
            return std::array{kind != FP_NAN && kind != FP_INFINITE,
                              kind == FP_INFINITE,
                              kind != FP_NAN,
                              kind == FP_NAN,
                              kind == FP_NORMAL || kind == FP_ZERO,
                              kind == FP_SUBNORMAL}[op.mode];
          }),
          1);
}

template <double (*function)(double)>
void decode_function(Decoder& d) {
  other(d, 1, [](double a, double, double) { return function(a); });
}

}  // namespace

Opcodes float_opcodes() {
  return {
      {"add", [](Decoder& d) { ieee(d, 2, [](auto a, auto b, auto) { return a + b; }); }},
      {"sub", [](Decoder& d) { ieee(d, 2, [](auto a, auto b, auto) { return a - b; }); }},
      {"mul", [](Decoder& d) { ieee(d, 2, [](auto a, auto b, auto) { return a * b; }); }},
      {"div", decode_div},
      {"sqrt", [](Decoder& d) { ieee(d, 1, [](auto a, auto, auto) { return std::sqrt(a); }, 8); }},
      {"neg", [](Decoder& d) { ieee(d, 1, [](auto a, auto, auto) { return -a; }, 0); }},
      {"abs", [](Decoder& d) { ieee(d, 1, [](auto a, auto, auto) { return std::abs(a); }, 0); }},
      {"fma", decode_fma},
      {"mad", decode_fma},
      {"rcp", decode_rcp},
      {"rsqrt", decode_rsqrt},
      {"min", decode_float_extreme<false>},
      {"max", decode_float_extreme<true>},
      {"sin", decode_function<::sin>},
      {"cos", decode_function<::cos>},
      {"lg2", decode_function<::log2>},
      {"ex2", decode_function<power_of_two>},
      {"tanh", decode_function<::tanh>},
      {"copysign", decode_copysign},
      {"testp", decode_testp},
  };
}

}  // namespace lab::sim
