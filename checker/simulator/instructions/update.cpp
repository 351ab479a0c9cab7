#include "simulator/instructions/update.hpp"

#include <cmath>
#include <cstring>

#include "simulator/instructions/lanewise.hpp"
#include "simulator/instructions/real.hpp"

namespace lab::sim {
namespace {

u64 float_update(Update update, Type whole, u64 a, u64 b, bool global) {
  if (whole.size == 8) {
    // The memory's own adder passes a NaN on untouched.
    for (const u64 operand : {global ? b : a, global ? a : b})
      if (std::isnan(from_bits<double>(operand)))
        return global ? operand : converted_nan(operand, whole, whole);
    return to_bits(from_bits<double>(a) + from_bits<double>(b));
  }
  const Type type = element_of(whole);
  const FloatMode mode{.flush = global && type.size == 4};
  u64 result = 0;
  for (unsigned shift = 0; shift < 8U * whole.size; shift += 8 * type.size) {
    const double x = real_value(a >> shift, type, mode.flush);
    const double y = real_value(b >> shift, type, mode.flush);
    const double value =
        update == Update::add ? x + y : extreme_of(x, y, update == Update::maximum, false);
    result |= real_bits(value, type, mode) << shift;
  }
  return result;
}

u64 integer_update(Update update, Type type, u64 old, u64 b, u64 c) {
  const bool b_less = type.is_signed() ? s64(b) < s64(old) : b < old;
  using enum Update;
  switch (update) {
    case add: return old + b;
    case minimum: return b_less ? b : old;
    case maximum: return b_less ? old : b;
    case increment: return old >= b ? 0 : old + 1;
    case decrement: return old == 0 || old > b ? b : old - 1;
    case bit_and: return old & b;
    case bit_or: return old | b;
    case bit_xor: return old ^ b;
    case exchange: return b;
    case compare_and_swap: return old == b ? c : old;
    case none: break;
  }
  return old;
}

template <class Stored>
Updated update_cell(Update update, Type type, std::byte* cell, std::array<u64, 2> operands,
                    bool global) {
  Stored stored = 0;
  std::memcpy(&stored, cell, sizeof stored);
  const u64 old = extend(stored, type);
  const u64 b = extend(operands[0], type);
  stored = Stored(type.is_float() ? float_update(update, type, old, b, global)
                                  : integer_update(update, type, old, b, operands[1]));
  std::memcpy(cell, &stored, sizeof stored);
  return {old, extend(stored, type)};
}

}  // namespace

Updated apply_update(Update update, Type type, std::byte* cell, std::array<u64, 2> operands,
                     bool global) {
  const auto apply = type.size == 2   ? update_cell<u16>
                     : type.size == 4 ? update_cell<u32>
                                      : update_cell<u64>;
  return apply(update, type, cell, operands, global);
}

Update decode_update(Decoder& d) {
  d.has("noftz");
  return Update(d.one_of({"add", "min", "max", "inc", "dec", "and", "or", "xor", "exch", "cas"}));
}

}  // namespace lab::sim
