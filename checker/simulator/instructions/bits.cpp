// Logic, shifts and bit fields.
#include <algorithm>

#include "simulator/instructions/lanewise.hpp"

namespace lab::sim {
namespace {

u64 ones(u64 count) { return count >= 64 ? ~u64{0} : (u64{1} << count) - 1; }
unsigned bits_of(const Op& op) { return 8 * op.type.size; }

template <class F>
void simple(Decoder& d, std::size_t inputs, F lambda) {
  d.plain(d.type(), lanewise(lambda), inputs);
}

void decode_shl(Decoder& d) {
  simple(d, 2, [](u64 a, u32 by) { return by < 64 ? a << by : 0; });
  d.op.weight = 0.5;  // Half of them fold into an address.
}

void decode_shr(Decoder& d) {
  const Type type = d.type();
  d.plain(type,
          by_integer(type,
                     []<class T>() {
                       return lanewise([](T a, u32 by) {
                         const T shifted = T(a >> std::min(by, width<T> - 1));
                         return std::is_signed_v<T> || by < width<T> ? shifted : T(0);
                       });
                     }),
          2);
}

void decode_funnel_shift(Decoder& d) {
  d.op.mode = d.one_of({"l", "r"});
  d.op.mode |= d.one_of({"wrap", "clamp"}) << 1;
  simple(d, 3, [](const Op& op, u32 low, u32 high, u32 by) {
    by = op.mode & 2 ? std::min(by, 32U) : by & 31;
    const u64 both = u64(high) << 32 | low;
    return op.mode & 1 ? both >> by : both << by >> 32;
  });
}

void decode_bfind(Decoder& d) {
  d.op.mode = d.has("shiftamt");
  simple(d, 1, [](const Op& op, u64 a) {
    a = extend(a, op.type);
    if (op.type.is_signed() && s64(a) < 0) a = ~a;
    const u32 position = std::bit_width(a) - 1;
    return a != 0 && op.mode ? bits_of(op) - 1 - position : position;
  });
}

// The manual takes a field's position and length modulo 256; for 64 bits the card does not.
u32 field_argument(const Op& op, u32 value) {
  return op.type.size == 8 ? std::min(value, 255U) : value & 255;
}

u64 extract_field(const Op& op, u64 a, u32 position, u32 length) {
  position = field_argument(op, position);
  length = field_argument(op, length);
  a = extend(a, op.type);
  if (!op.type.is_signed()) return position < 64 ? a >> position & ones(length) : 0;
  if (length == 0) return 0;
  const unsigned spare = 64 - std::min(length, 64U);
  return u64(s64(u64(s64(a) >> std::min(position, 63U)) << spare) >> spare);
}

u64 insert_field(const Op& op, u64 field, u64 base, u32 position, u32 length) {
  position = field_argument(op, position);
  if (position >= 64) return base;
  const u64 mask = ones(field_argument(op, length)) << position;
  return (base & ~mask) | (field << position & mask);
}

u32 permute(u32 a, u32 b, u32 selector) {
  const u64 bytes = u64(b) << 32 | a;
  u32 result = 0;
  for (unsigned i = 0; i < 4; ++i, selector >>= 4) {
    const u8 byte = u8(bytes >> (8 * (selector & 7)));
    result |= u32(selector & 8 ? u8(s8(byte) >> 7) : byte) << (8 * i);
  }
  return result;
}

// A mode makes two bits of the selector choose among four fixed ones.
void decode_prmt(Decoder& d) {
  d.op.mode = d.which({"f4e", "b4e", "rc8", "ecl", "ecr", "rc16"}).value_or(6);
  simple(d, 3, [](const Op& op, u32 a, u32 b, u32 selector) {
    constexpr std::array<u64, 6> modes{0x6543'5432'4321'3210, 0x0123'7012'6701'5670,
                                       0x3333'2222'1111'0000, 0x3333'3222'3211'3210,
                                       0x3210'2210'1110'0000, 0x3232'1010'3232'1010};
    return permute(a, b,
                   op.mode < modes.size() ? u32(modes[op.mode] >> 16 * (selector & 3)) : selector);
  });
}

u64 look_up_logic(u64 a, u64 b, u64 c, u32 table) {
  u64 result = 0;
  for (unsigned row = 0; row < 8; ++row)
    if (table >> row & 1) result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
  return result;
}

u32 find_nth_set(u32 mask, u32 base, s32 offset) {
  if (offset == 0) return base < 32 && has(mask, base) ? base : ~0U;
  s64 left = std::abs(s64(offset));
  for (u32 position = base; position < 32; position += offset > 0 ? 1 : -1)
    if (has(mask, position) && --left == 0) return position;
  return ~0U;
}

void decode_bmsk(Decoder& d) {
  d.op.mode = d.one_of({"wrap", "clamp"});
  simple(d, 2, [](const Op& op, u32 position, u32 length) {
    if (!op.mode) return ones(length & 31) << (position & 31);
    return position < 32 ? ones(length) << position : 0;
  });
}

void decode_szext(Decoder& d) {
  d.op.mode = d.one_of({"wrap", "clamp"});
  simple(d, 2, [](const Op& op, u64 a, u32 length) {
    return extract_field(op, a, 0, op.mode ? std::min(length, 32U) : length & 31);
  });
}

u64 reverse(const Op& op, u64 a) {
  u64 result = 0;
  for (unsigned i = 0; i < bits_of(op); ++i) result = result << 1 | (a >> i & 1);
  return result;
}

// A plain function as a lambda that lanewise() can take apart.
template <auto function>
struct Call;
template <class Result, class... Inputs, Result (*function)(Inputs...)>
struct Call<function> {
  Result operator()(Inputs... inputs) const { return function(inputs...); }
};

template <auto function, std::size_t inputs>
void decode_call(Decoder& d) {
  simple(d, inputs, Call<function>{});
}

u64 both(u64 a, u64 b) { return a & b; }
u64 either(u64 a, u64 b) { return a | b; }
u64 differ(u64 a, u64 b) { return a ^ b; }
u64 invert(u64 a) { return ~a; }
bool is_zero(const Op& op, u64 a) { return extend(a, op.type) == 0; }
int count_ones(const Op& op, u64 a) { return std::popcount(extend(a, op.type)); }
u64 leading_zeros(const Op& op, u64 a) { return bits_of(op) - std::bit_width(extend(a, op.type)); }

}  // namespace

Opcodes bit_opcodes() {
  return {
      {"and", decode_call<both, 2>},
      {"or", decode_call<either, 2>},
      {"xor", decode_call<differ, 2>},
      {"not", decode_call<invert, 1>},
      {"cnot", decode_call<is_zero, 1>},
      {"lop3", decode_call<look_up_logic, 4>},
      {"shl", decode_shl},
      {"shr", decode_shr},
      {"shf", decode_funnel_shift},
      {"popc", decode_call<count_ones, 1>},
      {"clz", decode_call<leading_zeros, 1>},
      {"bfind", decode_bfind},
      {"brev", decode_call<reverse, 1>},
      {"bfe", decode_call<extract_field, 3>},
      {"bfi", decode_call<insert_field, 4>},
      {"prmt", decode_prmt},
      {"fns", decode_call<find_nth_set, 3>},
      {"bmsk", decode_bmsk},
      {"szext", decode_szext},
  };
}

}  // namespace lab::sim
