// Integer arithmetic. Sums and low products are taken in 64 bits, whatever the type: the low bits
// come out the same, and readers ignore the rest.
#include <algorithm>
#include <limits>

#include "simulator/instructions/lanewise.hpp"
#include "simulator/linker.hpp"

namespace lab::sim {
namespace {

__extension__ using s128 = __int128;
__extension__ using u128 = unsigned __int128;

template <class T>
using Wide = std::conditional_t<sizeof(T) == 8, std::conditional_t<std::is_signed_v<T>, s128, u128>,
                                std::conditional_t<std::is_signed_v<T>, s64, u64>>;

template <class T>
u64 high_product(T a, T b) {
  return u64(Wide<T>(a) * b >> width<T>);
}

s32 saturate(s64 value) { return s32(std::clamp<s64>(value, INT32_MIN, INT32_MAX)); }

// With .cc, or as addc, subc and madc. The carry flag is the op's last input and output.
enum CarryMode : u8 { subtracts = 1, multiplies = 2, high = 4, takes_carry = 8 };

void run_with_carry(Warp& warp, const Op& op, Mask lanes) {
  const Type bits{Type::bits, op.type.size};
  const unsigned size = 8 * op.type.size;
  for (const unsigned lane : each(lanes)) {
    const auto in = [&](unsigned i) { return warp.in(op, i)[lane]; };
    const auto wide = [&](unsigned i) {
      return op.type.is_signed() ? u128(s64(extend(in(i), op.type))) : u128(extend(in(i), bits));
    };
    const u64 first =
        op.mode & multiplies ? u64(wide(0) * wide(1) >> (op.mode & high ? size : 0)) : in(0);
    // The card subtracts by adding the complement, so its flag is the opposite of a borrow.
    const u64 second = op.mode & subtracts ? ~in(op.in.size() - 2) : in(op.in.size() - 2);
    const u64 carry = op.mode & takes_carry ? in(op.in.size() - 1) & 1 : op.mode & subtracts;
    const u128 sum = u128(extend(first, bits)) + extend(second, bits) + carry;
    warp.out(op, 0)[lane] = u64(sum);
    if (op.out.size() == 2) warp.out(op, 1)[lane] = u64(sum >> size);
  }
}

void decode_with_carry(Decoder& d, u32 mode, bool sets_carry) {
  if (mode & multiplies) mode |= d.one_of({"lo", "hi"}) == 1 ? high : 0;
  d.plain(d.type(), run_with_carry, mode & multiplies ? 3 : 2);
  d.op.mode = mode;
  d.inputs.push_back(mode & takes_carry ? d.linker().carry_register() : d.inputs[0]);
  if (sets_carry) d.outputs.push_back(d.linker().carry_register());
}

void weigh(Decoder& d, float narrow, float wide) {
  d.op.weight = d.op.type.size == 8 ? wide : narrow;
}

// Two integers of 16 bits in one register. With .relu, a negative result is 0.
template <class F>
bool decode_halves(Decoder& d, F /*lambda*/) {
  const std::optional<unsigned> is_signed = d.which({"u16x2", "s16x2"});
  if (!is_signed) return false;
  d.op.mode = d.has("relu");
  d.plain({*is_signed != 0 ? Type::signed_int : Type::unsigned_int, 4},
          lanewise([](const Op& op, u32 a, u32 b) {
            const auto half = [&](unsigned shift) {
              const Type type{op.type.kind, 2};
              const s64 value = F{}(s64(extend(a >> shift, type)), s64(extend(b >> shift, type)));
              return u32(u16(op.mode != 0 && value < 0 ? 0 : value)) << shift;
            };
            return half(16) | half(0);
          }),
          2);
  return true;
}

template <bool subtract>
void decode_sum(Decoder& d) {
  if (!subtract && decode_halves(d, std::plus{})) return;
  if (d.has("cc")) return decode_with_carry(d, subtract ? subtracts : 0, true);
  const Handler handler =
      d.has("sat")
          ? lanewise([](s32 a, s32 b) { return saturate(subtract ? s64(a) - b : s64(a) + b); })
          : lanewise([](u64 a, u64 b) { return subtract ? a - b : a + b; });
  d.plain(d.type(), handler, 2);
  weigh(d, 1, 1.5);
}

// mul is mad with nothing to add.
template <bool adds>
void decode_product(Decoder& d) {
  if (adds && d.has("cc")) return decode_with_carry(d, multiplies, true);
  const unsigned part = d.one_of({"lo", "hi", "wide"});
  const Type type = d.type();
  Handler handler = by_integer(type, [&]<class T>() {
    if (part == 1) return lanewise([](T a, T b, u64 c) { return high_product(a, b) + c; });
    if (part == 2) return lanewise([](T a, T b, u64 c) { return u64(a) * u64(b) + c; });
    if (sizeof(T) == 8) return lanewise([](u64 a, u64 b, u64 c) { return a * b + c; });
    return lanewise([](u32 a, u32 b, u64 c) { return u64(a) * b + c; });
  });
  if (adds && part == 1 && d.has("sat"))
    handler = lanewise([](s32 a, s32 b, s32 c) { return saturate((s64(a) * b >> 32) + c); });
  d.plain(type, handler, adds ? 3 : 2);
  if (!adds) d.input_constant(0);
  if (part != 0) d.op.traits = part == 1 ? Op::high_half : Op::wide_result;
  weigh(d, 1, 3);
}

template <bool adds>
void decode_product24(Decoder& d) {
  d.op.mode = d.one_of({"lo", "hi"}) * 16;
  d.plain(d.type(), lanewise([](const Op& op, u64 a, u64 b, u64 c) {
            const Type narrow{op.type.kind, 3};
            return (extend(a, narrow) * extend(b, narrow) >> op.mode) + c;
          }),
          adds ? 3 : 2);
  if (!adds) d.input_constant(0);
}

// The card does not trap on a zero divisor: it gives all ones.
template <bool remainder>
void decode_division(Decoder& d) {
  const Type type = d.type();
  d.plain(type,
          by_integer(type,
                     []<class T>() {
                       return lanewise([](T a, T b) -> u64 {
                         if (b == 0) return ~u64{0};
                         if (std::is_signed_v<T> && b == T(-1)) return remainder ? 0 : -u64(a);
                         return u64(remainder ? a % b : a / b);
                       });
                     }),
          2);
  const bool by_constant = is_constant(d.inputs[1]);
  weigh(d, by_constant ? 4 : 17, by_constant ? 12 : 70);
}

template <bool greater>
void decode_extreme(Decoder& d) {
  if (decode_halves(d, [](s64 a, s64 b) { return greater ? std::max(a, b) : std::min(a, b); }))
    return;
  if (d.has("relu"))
    return d.plain(d.type(), lanewise([](s32 a, s32 b) {
                     return std::max(0, greater ? std::max(a, b) : std::min(a, b));
                   }),
                   2);
  const Type type = d.type();
  d.plain(type,
          by_integer(type,
                     []<class T>() {
                       return lanewise(
                           [](T a, T b) { return greater ? std::max(a, b) : std::min(a, b); });
                     }),
          2);
  weigh(d, 1, 4);
}

void decode_abs(Decoder& d) {
  d.plain(d.type(),
          lanewise([](const Op& op, u64 a) { return s64(extend(a, op.type)) < 0 ? -a : a; }), 1);
}

void decode_sad(Decoder& d) {
  const Type type = d.type();
  d.plain(type,
          by_integer(type,
                     []<class T>() {
                       return lanewise([](T a, T b, u64 c) {
                         return c + u64(std::max(a, b)) - std::min(a, b);
                       });
                     }),
          3);
}

// What __vabsdiffu4 and __vsadu4 become. The compiler emulates most other video instructions.
template <class Part>
void decode_differences(Decoder& d) {
  for (int i = 0; i < 3; ++i) d.require(d.has("u32"));
  d.op.mode = d.has("add");
  d.plain(b32_type, lanewise([](const Op& op, u32 a, u32 b, u32 sum) {
            u32 parts = 0;
            for (unsigned shift = 0; shift < 32; shift += width<Part>) {
              const u32 difference = std::abs(int(Part(a >> shift)) - int(Part(b >> shift)));
              parts |= difference << shift;
              sum += difference;
            }
            return op.mode ? sum : parts;
          }),
          3);
}

// dp4a and dp2a: c plus the dot product of a's bytes or halves with b's bytes.
template <unsigned terms>
void decode_dot(Decoder& d) {
  const unsigned first_byte = terms == 2 ? 2 * d.one_of({"lo", "hi"}) : 0;
  const Type a_type = d.type();
  d.op.mode = first_byte << 8 | d.type().kind;
  d.plain(a_type, lanewise([](const Op& op, u32 a, u32 b, u64 sum) {
            for (unsigned i = 0; i < terms; ++i)
              sum += extend(a >> (32 / terms * i), {op.type.kind, 4 / terms}) *
                     extend(b >> (8 * ((op.mode >> 8) + i)), {Type::Kind(op.mode), 1});
            return sum;
          }),
          3);
}

}  // namespace

Opcodes integer_opcodes() {
  return {
      {"add", decode_sum<false>},
      {"sub", decode_sum<true>},
      {"addc", [](Decoder& d) { decode_with_carry(d, takes_carry, d.has("cc")); }},
      {"subc", [](Decoder& d) { decode_with_carry(d, takes_carry | subtracts, d.has("cc")); }},
      {"madc", [](Decoder& d) { decode_with_carry(d, takes_carry | multiplies, d.has("cc")); }},
      {"mul", decode_product<false>},
      {"mad", decode_product<true>},
      {"mul24", decode_product24<false>},
      {"mad24", decode_product24<true>},
      {"div", decode_division<false>},
      {"rem", decode_division<true>},
      {"min", decode_extreme<false>},
      {"max", decode_extreme<true>},
      {"abs", decode_abs},
      {"neg", [](Decoder& d) { d.plain(d.type(), lanewise([](u64 a) { return -a; }), 1); }},
      {"sad", decode_sad},
      {"vabsdiff2", decode_differences<u16>},
      {"vabsdiff4", decode_differences<u8>},
      {"dp4a", decode_dot<4>},
      {"dp2a", decode_dot<2>},
  };
}

}  // namespace lab::sim
