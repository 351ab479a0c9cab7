#include "runtime/allocation.hpp"

#include "runtime/reporter.hpp"

namespace lab::runtime {

using sim::Region;

Region& reserve(Device& device, Region::Kind kind, std::size_t size) try {
  const std::size_t room = protocol::card::memory_bytes;
  if (size > room - std::min(room, device.bytes_in_use)) throw std::bad_alloc();
  Region& region = device.machine.memory.allocate(kind, size);
  region.allocated_at = host_stack();
  placement_of(region).device = device.ordinal;
  return region;
} catch (const std::bad_alloc&) {
  throw Refusal{cudaErrorMemoryAllocation,
                Id::out_of_memory,
                {{"bytes", std::to_string(size)}, {"in_use", std::to_string(device.bytes_in_use)}}};
}

void set_held(const Region& region, bool held) {
  Placement& placement = placement_of(region);
  if (std::exchange(placement.held, held) == held) return;
  Device& device = Process::get().device(placement.device);
  Usage* usage = placement.pool ? &placement.pool->usage : nullptr;
  if (placement.graph) usage = &device.graph_memory;
  if (held) {
    device.bytes_in_use += region.size;
    if (usage) usage->take(region.size);
  } else {
    device.bytes_in_use -= region.size;
    if (usage) usage->used -= region.size;
  }
}

Region& claim(Device& device, void* pointer, bool pinned) {
  Region* region = device.region_near(pointer);
  if (!region || !region->is_allocation())
    throw Refusal{cudaErrorInvalidValue, Id::not_an_allocation};
  const bool is_graphs = placement_of(*region).graph.has_value();
  if (!is_held(*region))
    throw Refusal{
        cudaErrorInvalidValue, is_graphs ? Id::graph_memory_absent : Id::double_free, {}, region};
  if (pointer_to(*region) != pointer)
    throw Refusal{cudaErrorInvalidValue, Id::interior_free, {}, region};
  if (pinned != (region->kind == Region::pinned))
    throw Refusal{cudaErrorInvalidValue, Id::mismatched_free, {}, region};
  if (!is_graphs) region->freed_at = host_stack();
  set_held(*region, false);
  return *region;
}

void release(Region& region, const sim::HostStack& where) {
  std::optional<GraphMemory>& memory = placement_of(region).graph;
  if (!memory) return Process::get().simulation().machine.memory.free(region);
  memory->exists = false;
  memory->freed_at = where;
  sim::fill_pages(region.data, region.size, 0);
}

int device_at(const cudaMemLocation& location) {
  if (location.type > cudaMemLocationTypeDevice) report_unsupported("memory pools on the host");
  require(location.type == cudaMemLocationTypeDevice,
          "the location's type must be cudaMemLocationTypeDevice");
  check_device(location.id, cudaErrorInvalidValue);
  return location.id;
}

int device_for(const cudaMemPoolProps& properties) {
  if (properties.allocType > cudaMemAllocationTypePinned)
    report_unsupported("pools of managed memory");
  require(properties.allocType == cudaMemAllocationTypePinned,
          "allocType must be cudaMemAllocationTypePinned");
#if CUDART_VERSION >= 12030
  if (properties.maxSize != 0) report_unsupported("a memory pool with a largest size");
#endif
  return device_at(properties.location);
}

Cards with_access(Cards cards, const cudaMemAccessDesc* changes, std::size_t count) {
  if (count != 0) result(changes);
  for (const cudaMemAccessDesc& change : std::span(changes, count))
    cards[device_at(change.location)] = change.flags != cudaMemAccessFlagsProtNone;
  return cards;
}

}  // namespace lab::runtime
