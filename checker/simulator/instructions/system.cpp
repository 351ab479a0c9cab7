// The functions that the card's driver supplies to kernels: assert, malloc and free.
#include "simulator/instructions/system.hpp"

namespace lab::sim {
namespace {

void run_assert(Warp& warp, const Op& op, Mask lanes) {
  Arguments call(warp, first_lane(lanes), outgoing(warp, op));
  warp.machine().notify(&Observer::on_hazard,
                        Hazard{Hazard::assertion, warp, op, lanes, 0, call.take_string()});
  throw Abort{Outcome::assertion_failed};
}

void run_malloc(Warp& warp, const Op& op, Mask lanes) {
  Machine& machine = warp.machine();
  for (const unsigned lane : each(lanes)) {
    Arguments call(warp, lane, outgoing(warp, op));
    call.take<Address>();  // The result's place.
    const auto size = call.take<u64>();
    Address address = 0;
    if (size <= machine.heap_limit - std::min(machine.heap_bytes, machine.heap_limit)) {
      Region& region = machine.memory.allocate(Region::device, size);
      region.is_static = true;  // The host cannot free it.
      machine.heap[address = region.base] = &region;
      machine.heap_bytes += size;
    } else {
      machine.notify(&Observer::on_hazard, Hazard{.kind = Hazard::heap_exhausted,
                                                  .warp = warp,
                                                  .op = op,
                                                  .lanes = bit(lane),
                                                  .bytes = size,
                                                  .limit = machine.heap_limit});
    }
    give_result(warp, op, lane, address);
  }
}

void run_free(Warp& warp, const Op& op, Mask lanes) {
  Machine& machine = warp.machine();
  for (const unsigned lane : each(lanes)) {
    const auto address = Arguments(warp, lane, outgoing(warp, op)).take<Address>();
    if (const auto block = machine.heap.extract(address)) {
      machine.heap_bytes -= block.mapped()->size;
      machine.memory.free(*block.mapped());
    } else if (address != 0) {
      machine.notify(&Observer::on_hazard, Hazard{Hazard::bad_free, warp, op, bit(lane)});
      throw Abort{Outcome::trapped};
    }
  }
}

}  // namespace

Handler system_call(std::string_view name) {
  if (name == "vprintf") return run_printf;
  if (name == "malloc") return run_malloc;
  if (name == "free") return run_free;
  return name == "__assertfail" ? run_assert : nullptr;
}

}  // namespace lab::sim
