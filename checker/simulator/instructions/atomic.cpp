// atom and red.
#include <algorithm>
#include <cmath>

#include "simulator/instructions/addressing.hpp"
#include "simulator/instructions/lanewise.hpp"
#include "simulator/instructions/update.hpp"

namespace lab::sim {
namespace {

void run_atomic(Warp& warp, const Op& op, Mask lanes) {
  while (lanes != 0) {
    const Target target = find_target(warp, op, lanes);
    lanes &= ~target.lanes;
    if (!target.region) {
      for (unsigned i = 0; i < op.out.size(); ++i) broadcast(warp.out(op, i), 0, target.lanes);
      continue;
    }
    target.announce(warp, op);
    if (target.region->is_global()) wait_for_earlier_blocks();
    bool changed = false;
    for (const unsigned lane : each(target.lanes)) {
      for (unsigned i = 0; i < op.elements; ++i) {
        const auto [old, value] =
            apply_update(op.update, op.type, target.at(lane) + std::size_t{i} * op.type.size,
                         {warp.in(op, 1 + i)[lane], warp.in(op, op.in.size() - 1)[lane]},
                         target.region->is_global());
        changed |= value != old;
        if (!op.out.empty()) warp.out(op, i)[lane] = old;
      }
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
  if (!returns && d.has("async")) return decode_async_store(d, true);
  constexpr std::size_t address = returns ? 1 : 0;
  decode_access(d, Op::atomic, address);
  d.op.update = decode_update(d);
  d.require(d.op.type.size >= 2 && (d.op.update <= Update::maximum || !d.op.type.is_float()));
  d.op.run = run_atomic;
  if (returns)
    for (const ptx::Operand& result : d.items(0)) d.output(result);
  for (const ptx::Operand& value : d.items(address + 1)) d.input(value, d.op.type);
  d.require(d.inputs.size() == 1U + d.op.elements &&
            d.outputs.size() == (returns ? d.op.elements : 0U));
  if (d.op.update == Update::compare_and_swap) d.input(address + 2, d.op.type);
}

}  // namespace

Opcodes atomic_opcodes() { return {{"atom", decode_atomic<true>}, {"red", decode_atomic<false>}}; }

}  // namespace lab::sim
