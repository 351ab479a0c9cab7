// What the calls that allocate and free have in common.
#pragma once

#include "runtime/api.hpp"

namespace lab::runtime {

// Gives it an address and a card. It counts as allocated from set_held on.
sim::Region& reserve(Device& device, sim::Region::Kind kind, std::size_t size);
void set_held(const sim::Region& region, bool held);

// Checks that the pointer can be freed, and notes where that was asked for.
sim::Region& claim(Device& device, void* pointer, bool pinned);
void release(sim::Region& region, const sim::HostStack& where);

inline void* pointer_to(const sim::Region& region) {
  return reinterpret_cast<void*>(region.base);  // NOLINT(performance-no-int-to-ptr)
}

int device_at(const cudaMemLocation& location);  // Refuses what is not a device.
int device_for(const cudaMemPoolProps& properties);
Cards with_access(Cards cards, const cudaMemAccessDesc* changes, std::size_t count);

}  // namespace lab::runtime
