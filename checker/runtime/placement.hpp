// Which card a buffer is on, and what it was taken from.
#pragma once

#include <algorithm>

#include "runtime/object.hpp"
#include "runtime/work.hpp"

namespace lab::runtime {

// The bytes in use of a pool, and those that it has taken from its card for them.
struct Usage {
  static constexpr std::size_t step = std::size_t{32} << 20;

  std::uint64_t used = 0;
  std::uint64_t most_used = 0;
  std::uint64_t reserved = 0;
  std::uint64_t most_reserved = 0;

  void reserve(std::uint64_t bytes) {
    reserved = std::max<std::uint64_t>(reserved, sim::round_up(bytes, step));
    most_reserved = std::max(most_reserved, reserved);
  }
  void take(std::uint64_t bytes) {
    most_used = std::max(most_used, used += bytes);
    reserve(used);
  }
  void trim(std::uint64_t keep) {
    if (keep < reserved) reserved = sim::round_up(std::max(used, keep), step);
  }
};

struct Pool : Object<Pool, cudaMemPool_t> {
  explicit Pool(int ordinal) : Object(), device(ordinal) { access.set(ordinal); }

  const int device;
  Cards access;
  Usage usage;
  std::uint64_t release_threshold = 0;
  std::map<cudaMemPoolAttr, int> reuse;  // Each policy is on until it is set.
};

// A graph's allocation keeps its address, and comes and goes as the graph is launched and freed.
struct GraphMemory {
  Cards access;
  bool exists = false;  // As far as the card has got.
  sim::HostStack freed_at = {};
};

struct Placement {
  static constexpr int anywhere = -1;

  int device = anywhere;  // For host and managed memory, the one that was current.
  bool held = false;      // Allocated and not yet freed, in the order of the host's calls.
  unsigned host_flags = 0;
  bool read_only = false;
  std::shared_ptr<Pool> pool;
  std::optional<GraphMemory> graph;
  bool has_free_node = false;
  // Of a variable with no initial value. The device is one on which the host has set it.
  bool is_set = false;
  int* set_on = nullptr;
};

inline Placement& placement_of(const sim::Region& region) { return region.shadow.get<Placement>(); }

// The card whose own memory it is.
inline int card_of(const sim::Region* region) {
  return region && !region->host_can_read() ? placement_of(*region).device : Placement::anywhere;
}

// From cudaHostRegister.
inline bool is_borrowed(const sim::Region& region) {
  return region.kind == sim::Region::pinned && region.is_static;
}

// Whether it is the program's to free.
inline bool is_held(const sim::Region& region) {
  return region.is_allocation() && placement_of(region).held;
}

}  // namespace lab::runtime
