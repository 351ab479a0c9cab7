// atom and red.
#include <algorithm>
#include <cmath>

#include "simulator/instructions/addressing.hpp"
#include "simulator/instructions/lanewise.hpp"
#include "simulator/instructions/real.hpp"

namespace lab::sim {
namespace {

u64 float_sum(Type whole, u64 a, u64 b, bool global) {
  if (whole.size == 8) {
    // The memory's own adder passes a NaN on untouched.
    for (const u64 operand : {global ? b : a, global ? a : b})
      if (std::isnan(from_bits<double>(operand)))
        return global ? operand : converted_nan(operand, whole, whole);
    return to_bits(from_bits<double>(a) + from_bits<double>(b));
  }
  const Type type = element_of(whole);
  const FloatMode mode{.flush = global && type.size == 4};
  u64 sum = 0;
  for (unsigned shift = 0; shift < 8U * whole.size; shift += 8 * type.size)
    sum |= real_bits(
               real_value(a >> shift, type, mode.flush) + real_value(b >> shift, type, mode.flush),
               type, mode)
           << shift;
  return sum;
}

u64 updated(const Op& op, u64 old, u64 b, u64 c) {
  const bool b_less = op.type.is_signed() ? s64(b) < s64(old) : b < old;
  using enum Update;
  switch (op.update) {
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
void run_atomic(Warp& warp, const Op& op, Mask lanes) {
  while (lanes != 0) {
    const Target target = find_target(warp, op, lanes);
    lanes &= ~target.lanes;
    if (!target.region) {
      if (!op.out.empty()) broadcast(warp.out(op, 0), 0, target.lanes);
      continue;
    }
    warp.machine().notify(&Observer::on_access, Access{warp, op, *target.region, target.lanes,
                                                       target.offsets, target.contiguous, nullptr});
    bool changed = false;
    for (const unsigned lane : each(target.lanes)) {
      Stored found = 0;
      std::memcpy(&found, target.at(lane), sizeof found);
      const u64 old = extend(found, op.type);
      const u64 b = extend(warp.in(op, 1)[lane], op.type);
      const u64 value = op.type.is_float()
                            ? float_sum(op.type, old, b, target.region->is_global())
                            : updated(op, old, b, warp.in(op, op.in.size() - 1)[lane]);
      std::memcpy(target.at(lane), &value, sizeof found);
      changed |= extend(value, op.type) != old;
      if (!op.out.empty()) warp.out(op, 0)[lane] = old;
    }
    if (lanes != 0 || op.out.empty()) continue;
    if (!changed)
      note_poll(warp, op, target);
    else if ((warp.launch().yields_after_atomics || warp.launch().yields_after_polls) &&
             target.region->is_global())
      warp.yield();
  }
}

template <bool returns>
void decode_atomic(Decoder& d) {
  constexpr std::size_t address = returns ? 1 : 0;
  decode_access(d, Op::atomic, address);
  d.op.update =
      Update(d.one_of({"add", "min", "max", "inc", "dec", "and", "or", "xor", "exch", "cas"}));
  d.has("noftz");
  d.require(d.op.elements == 1 && (d.op.update == Update::add || !d.op.type.is_float()));
  const unsigned size = d.op.type.size;
  d.require(size == 2 || size == 4 || size == 8);
  d.op.run = size == 2 ? run_atomic<u16> : size == 4 ? run_atomic<u32> : run_atomic<u64>;
  if (returns) d.output(d.operand(0));
  d.input(address + 1, d.op.type);
  if (d.op.update == Update::compare_and_swap) d.input(address + 2, d.op.type);
}

}  // namespace

Opcodes atomic_opcodes() { return {{"atom", decode_atomic<true>}, {"red", decode_atomic<false>}}; }

}  // namespace lab::sim
