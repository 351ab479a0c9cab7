// A tensor core adds a row's exact products and the accumulator all at once. It first shifts each
// to the largest exponent among them, and drops the bits that then lie too far behind the point.
// Khattak and Mikaitis describe this in "Accurate Models of NVIDIA Tensor Cores".
#include "simulator/instructions/tensor_core.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "simulator/instructions/fragments.hpp"
#include "simulator/instructions/lanewise.hpp"
#include "simulator/instructions/quick_floats.hpp"

namespace lab::sim {
namespace {

constexpr unsigned strip = 8;  // Columns that are computed together.
using Floats = float __attribute__((vector_size(4 * strip)));
using Ints = s32 __attribute__((vector_size(4 * strip)));
using Doubles = double __attribute__((vector_size(8 * strip)));
using Words = u64 __attribute__((vector_size(8 * strip)));

constexpr s32 exponent_of_zero = -1000;
constexpr s32 exponent_of_special = 4000;

// A subnormal number has the least exponent of its own format.
struct Terms {
  std::array<float, std::tuple_size_v<Cells>> values;
  std::array<s32, std::tuple_size_v<Cells>> exponents;
};

template <class Widen>
void unpack_as(const u64* cells, unsigned count, s32 least, bool negated, Terms& terms,
               Widen widen) {
  for (unsigned i = 0; i < count; ++i) {
    const u32 bits = widen(u32(cells[i]));
    const s32 exponent = s32(bits >> 23 & 255) - 127;
    terms.values[i] = std::bit_cast<float>(bits ^ u32{negated} << 31);
    terms.exponents[i] = bits << 1 == 0    ? exponent_of_zero
                         : exponent == 128 ? exponent_of_special
                                           : std::max(exponent, least);
  }
}

void unpack_terms(const u64* cells, unsigned count, Number number, bool negated, bool as_half,
                  Terms& terms) {
  const auto with = [&](s32 least, auto widen) {
    unpack_as(cells, count, least, negated, terms, widen);
  };
  switch (number) {
    case Number::f16: return with(-14, [](u32 bits) { return float_of_half(bits); });
    case Number::bf16: return with(-126, [](u32 bits) { return bits << 16; });
    case Number::tf32: return with(-126, [](u32 bits) { return bits & ~0x1fffU; });
    case Number::e5m2: return with(-14, [](u32 bits) { return float_of_half(bits << 8); });
    case Number::e4m3:
      return with(as_half ? -14 : -6, [](u32 bits) { return float_of_half(half_of_e4m3(bits)); });
    default: return with(-126, [](u32 bits) { return bits; });
  }
}

// The sums of one instruction, or of one of the parts that the assembler makes of it.
class Sums {
 public:
  Sums(const MatrixOp& op, const Terms& a, const Terms& b, const Terms& c, Number result, s32 kept)
      : op_(op), a_(a), b_(b), c_(c), is_half_(result == Number::f16), kept_(kept) {}

  void add(std::span<const u8> depths, u64* results) const {
    for (unsigned row = 0; row < op_.rows; ++row)
      for (unsigned column = 0; column < op_.columns; column += strip)
        add_strip(depths, row, column, results + std::size_t{row} * op_.columns + column);
  }

 private:
  template <class Vector, class T>
  static void load(Vector& vector, const T& first) {
    std::memcpy(&vector, &first, sizeof vector);
  }

  void add_strip(std::span<const u8> depths, unsigned row, unsigned column, u64* results) const {
    const unsigned cell = row * op_.columns + column;
    const unsigned first = row * op_.depth;
    Ints top;
    load(top, c_.exponents[cell]);
    for (const unsigned k : depths) {
      Ints exponents;
      load(exponents, b_.exponents[k * op_.columns + column]);
      exponents += a_.exponents[first + k];
      top = exponents > top ? exponents : top;
    }
    // Within this range, floats hold all that matters. All terms are 0 far below it.
    const Ints is_usual = (top >= -100 && top <= 120) || top < exponent_of_zero / 2;
    const Ints safe_top = top >= -100 && top <= 120 ? top : 0;
    const Ints exponent = is_half_ ? (safe_top < least_half ? least_half : safe_top) : safe_top;
    const auto scale = Floats((127 + kept_ - exponent) << 23);

    Floats values;
    load(values, c_.values[cell]);
    std::array<Ints, 2> sums{__builtin_convertvector(values * scale, Ints), Ints{}};
    for (std::size_t i = 0; i < depths.size(); i += 2) {
      for (std::size_t half = 0; half < 2; ++half) {  // One sum of them all could overflow.
        load(values, b_.values[depths[i + half] * op_.columns + column]);
        sums[half] +=
            __builtin_convertvector(values * a_.values[first + depths[i + half]] * scale, Ints);
      }
    }
    const Doubles total =
        __builtin_convertvector(sums[0], Doubles) + __builtin_convertvector(sums[1], Doubles);
    const auto unit = Floats((127 - kept_ + exponent) << 23);
    if (is_half_) {
      for (unsigned i = 0; i < strip; ++i) {
        const u32 bits = narrowed_to_half<false>(odd_float(total[i] * unit[i]));
        results[i] = bits == 0x8000 ? 0 : bits;
      }
    } else {
      const auto cut = Doubles(Words(total) & ~dropped_bits());
      const Words bits =
          __builtin_convertvector(Ints(__builtin_convertvector(cut, Floats) * unit), Words);
      std::memcpy(results, &bits, sizeof bits);
    }
    for (unsigned i = 0; i < strip; ++i)
      if (!is_usual[i]) results[i] = unusual_sum(depths, row, column + i, top[i]);
  }

  u64 unusual_sum(std::span<const u8> depths, unsigned row, unsigned column, s32 top) const {
    const bool is_special = top > exponent_of_special / 2;
    const int shift = kept_ - std::max(top, is_half_ ? least_half : least_float);
    const auto aligned = [&](double term) {
      return is_special ? term : std::trunc(std::ldexp(term, shift));
    };
    double sum = aligned(c_.values[row * op_.columns + column]);
    for (const unsigned k : depths)
      sum += aligned(double{a_.values[row * op_.depth + k]} * b_.values[k * op_.columns + column]);
    return rounded(is_special ? sum : std::ldexp(sum, -shift));
  }

  u64 dropped_bits() const { return (u64{1} << (52 - std::min(kept_, 23))) - 1; }

  u64 rounded(double sum) const {
    const Type type{Type::floating, u8(is_half_ ? 2 : 4)};
    const bool overflows = std::abs(sum) >= 0x1p128;
    if (!is_half_ && std::isfinite(sum))
      sum = std::bit_cast<double>(std::bit_cast<u64>(sum) & ~dropped_bits());
    const u64 bits =
        real_bits(sum, type, {is_half_ || overflows ? Rounding::nearest : Rounding::zero});
    return bits << (65 - 8 * type.size) == 0 ? 0 : bits;
  }

  static constexpr s32 least_half = -21;
  static constexpr s32 least_float = -133;

  const MatrixOp& op_;
  const Terms& a_;
  const Terms& b_;
  const Terms& c_;
  bool is_half_;
  s32 kept_;  // Bits behind the point.
};

void convert_cells(Cells& cells, unsigned count, Number from, Number to) {
  for (unsigned i = 0; i < count && from != to; ++i)
    cells[i] = real_bits(real_value(cells[i], type_of(from), false), type_of(to), {});
}

void multiply_floats(const MatrixOp& op, Matrices& m) {
  thread_local const auto terms = std::make_unique<std::array<Terms, 3>>();
  auto& [a, b, c] = *terms;
  const unsigned cells = op.rows * op.columns;
  const bool is_narrow = bits_of(op.a.number) == 8;
  const bool is_emulated = is_narrow && !op.by_warpgroup;
  unpack_terms(m.a.data(), op.rows * op.depth, op.a.number, op.negated[0], is_emulated, a);
  unpack_terms(m.b.data(), op.depth * op.columns, op.b.number, op.negated[1], is_emulated, b);
  const Number sum = op.c.number == op.d.number ? op.d.number : Number::f32;
  convert_cells(m.c, cells, op.c.number, sum);
  const auto add = [&](std::span<const u8> depths, u64* results) {
    unpack_terms(results, cells, sum, false, false, c);
    Sums(op, a, b, c, sum, is_narrow && op.by_warpgroup ? 13 : 25).add(depths, results);
  };

  std::array<u8, 32> depths;
  std::iota(depths.begin(), depths.end(), 0);
  if (is_emulated) {
    // mma has no 8-bit floats of its own. It widens them, multiplies each pair of a register in
    // turn, and adds C at the end.
    const std::span all = std::span(depths).first(op.depth);
    std::ranges::stable_partition(all, [](unsigned k) { return k % 4 < 2; });
    std::fill_n(m.a.begin(), cells, 0);
    add(all.first(op.depth / 2), m.a.data());
    add(all.last(op.depth / 2), m.a.data());
    const Type type = type_of(sum);
    for (unsigned i = 0; i < cells; ++i)
      m.c[i] =
          real_bits(real_value(m.c[i], type, false) + real_value(m.a[i], type, false), type, {});
  } else {
    const unsigned together =
        op.a.number == Number::tf32 && op.columns == 16 && !op.by_warpgroup ? 4 : op.depth;
    for (unsigned k = 0; k < op.depth; k += together)
      add(std::span(depths).subspan(k, together), m.c.data());
  }
  convert_cells(m.c, cells, sum, op.d.number);
}

void multiply_integers(const MatrixOp& op, Matrices& m) {
  const auto value = [](u64 bits, Number number) {
    return number == Number::s8 ? s32{s8(bits)} : s32{u8(bits)};
  };
  std::array<s32, std::tuple_size_v<Cells>> b;
  for (unsigned i = 0; i < op.depth * op.columns; ++i) b[i] = value(m.b[i], op.b.number);
  for (unsigned row = 0; row < op.rows; ++row) {
    std::array<s32, 256> sums{};
    for (unsigned k = 0; k < op.depth; ++k) {
      const s32 a = value(m.a[row * op.depth + k], op.a.number);
      for (unsigned column = 0; column < op.columns; ++column)
        sums[column] += a * b[k * op.columns + column];
    }
    for (unsigned column = 0; column < op.columns; ++column) {
      u64& cell = m.c[row * op.columns + column];
      const s64 sum = s64{s32(cell)} + sums[column];
      cell = u64(op.saturates ? std::clamp<s64>(sum, INT32_MIN, INT32_MAX) : sum);
    }
  }
}

// A chain of fused multiply-adds. A NaN is passed on as by fma.
void multiply_doubles(const MatrixOp& op, Matrices& m) {
  const RoundingScope scope{Rounding(op.rounding)};
  for (unsigned row = 0; row < op.rows; ++row) {
    for (unsigned k = 0; k < op.depth; ++k) {
      const auto a = from_bits<double>(m.a[row * op.depth + k]);
      for (unsigned column = 0; column < op.columns; ++column) {
        u64& cell = m.c[row * op.columns + column];
        const auto b = from_bits<double>(m.b[k * op.columns + column]);
        const auto c = from_bits<double>(cell);
        cell = to_bits(with_nan_of(std::fma(a, b, c), a, b, c));
      }
    }
  }
}

}  // namespace

Matrices& Matrices::scratch() {
  thread_local const auto matrices = std::make_unique<Matrices>();
  return *matrices;
}

void gather(const Warp& warp, const Op& op, const Fragment& fragment, Cells& cells) {
  const unsigned bits = bits_of(fragment.number);
  const u64 mask = ~u64{0} >> (64 - bits);
  for (unsigned reg = 0; reg < fragment.registers; ++reg) {
    const Lanes& values = warp.in(op, fragment.first + reg);
    for (unsigned element = 0; element < fragment.per_register; ++element) {
      const u16* places = fragment.cells_of(reg, element);
      for (unsigned lane = 0; lane < warp_size; ++lane)
        cells[places[lane]] = values[lane] >> (element * bits) & mask;
    }
  }
}

void scatter(Warp& warp, const Op& op, const Fragment& fragment, const Cells& cells) {
  const unsigned bits = bits_of(fragment.number);
  for (unsigned reg = 0; reg < fragment.registers; ++reg) {
    Lanes& values = warp.out(op, fragment.first + reg);
    const u16* places = fragment.cells_of(reg, 0);
    for (unsigned lane = 0; lane < warp_size; ++lane) values[lane] = cells[places[lane]];
    for (unsigned element = 1; element < fragment.per_register; ++element) {
      places = fragment.cells_of(reg, element);
      for (unsigned lane = 0; lane < warp_size; ++lane)
        values[lane] |= cells[places[lane]] << (element * bits);
    }
  }
}

void multiply(const MatrixOp& op, Matrices& matrices) {
  if (op.d.number == Number::s32) return multiply_integers(op, matrices);
  op.d.number == Number::f64 ? multiply_doubles(op, matrices) : multiply_floats(op, matrices);
}

}  // namespace lab::sim
