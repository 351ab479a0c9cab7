#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "protocol/card.hpp"
#include "protocol/site.hpp"
#include "simulator/pages.hpp"
#include "simulator/shadow.hpp"

namespace lab::sim {

using Address = std::uint64_t;
using protocol::HostStack;
namespace card = protocol::card;

// Linux maps nothing at these addresses by itself, so the host faults on a device pointer.
inline constexpr Address device_window = Address{0x20} << 40;
inline constexpr Address shared_window = Address{0x40} << 40;
inline constexpr Address function_window = Address{0x42} << 40;
inline constexpr Address local_window = Address{1} << 62;  // Wide, for local_arrays.hpp.

// Each shared array sits alone in the middle of a slot, so that an overrun hits no neighbour.
inline constexpr unsigned shared_slot_bits = 20;
// Above these bits, the address of another block's shared memory has its rank, plus one.
inline constexpr unsigned shared_block_bits = 27;

constexpr std::size_t round_up(std::size_t size, std::size_t step) {
  return (size + step - 1) / step * step;
}

class Block;

struct Region {
  enum Kind : std::uint8_t { device, managed, pinned, variable, constant, shared, local };

  Kind kind = device;
  Address base = 0;
  std::size_t size = 0;
  std::byte* data = nullptr;
  std::string name;            // Empty for a buffer that is known only by where it was allocated.
  unsigned element_bytes = 0;  // Where the judge has said. Otherwise each access implies it.
  std::size_t pitch = 0;       // From one row to the next, if cudaMallocPitch made it,
  std::size_t row_bytes = 0;   // and how much of that was asked for.
  bool is_static = false;      // A variable of the program, which nobody frees.
  bool freed = false;
  const Block* owner = nullptr;  // Of shared memory.
  protocol::Argument argument;
  HostStack allocated_at;
  HostStack freed_at;
  ShadowState shadow;

  bool is_allocation() const { return kind <= pinned && !is_static; }
  bool is_global() const { return kind <= variable; }
  bool host_can_read() const { return kind == managed || kind == pinned; }
  bool holds(Address address, std::size_t bytes) const {
    return !freed && bytes <= size && address - base <= size - bytes;
  }
};

// The card's global memory. No address is used twice, so a stale pointer stays recognisable.
class Memory {
 public:
  Region& allocate(Region::Kind kind, std::size_t size, std::string name = {});
  void free(Region& region);
  // Memory that stays the host's own, as cudaHostRegister pins it. It has no gaps around it.
  Region& borrow(std::byte* start, std::size_t size);
  void give_back(Region& region);

  // The region, freed or not, that the address is in or close to.
  Region* near(Address address);

  std::size_t bytes_in_use() const { return bytes_in_use_; }

  template <class Visit>
  void for_each_live(Visit visit) {
    for (auto& [start, entry] : entries_)
      if (!entry.region.freed) visit(entry.region);
  }

  std::vector<const Region*> managed_variables;  // Any kernel may use these.

 private:
  struct Entry {
    Region region;
    Address end = 0;  // Of the gap after the region.
    Pages pages;
  };

  std::map<Address, Entry> entries_;  // By the start of the gap before the region.
  std::vector<std::map<Address, Entry>::node_type> given_back_;  // Others may still point at them.
  Address next_ = device_window;
  std::size_t bytes_in_use_ = 0;
};

}  // namespace lab::sim
