// From the addresses that a warp names to the regions that they lie in.
#pragma once

#include <span>

#include "simulator/instructions/decoder.hpp"
#include "simulator/observer.hpp"

namespace lab::sim {

// Some lanes of an access, all in one region. Lanes whose address is bad have no region.
struct Target {
  Region* region = nullptr;
  Mask lanes = 0;
  bool contiguous = false;
  const Pattern* pattern = nullptr;
  Lanes offsets;

  std::byte* at(unsigned lane) const { return region->data + offsets[lane]; }
  static Address address_mask(const Op& op) {
    return op.space == ptx::Space::shared ? UINT32_MAX : UINT64_MAX;
  }
  void find(Warp& warp, const Op& op, Mask wanted, const Lanes& bases, Pattern& known);

  // Takes all the pattern's lanes, if they fit.
  bool follow(const Pattern& known, Region& within, Address bytes) {
    const Address start = offsets[first_lane(known.lanes) % warp_size];
    const Address last = within.size - bytes;
    if (!known.is_aligned || ((known.origin + start) & (bytes - 1)) != 0 || start > last ||
        -Address(known.lowest) > start || Address(known.highest) > last - start)
      return false;
    region = &within;
    lanes = known.lanes;
    pattern = &known;
    contiguous = lanes == all_lanes && known.one_to_one && known.run_count == 1;
    return true;
  }

  void announce(Warp& warp, const Op& op, const std::byte* stored = nullptr) const {
    warp.machine().notify(
        Access{warp, op, *region, lanes, offsets, contiguous, stored, nullptr, pattern});
  }
};

// Finds the region of the first of these lanes, and the other lanes that share it. A bad address
// is reported; one that would fault on a card also ends the launch.
[[gnu::always_inline]] inline Target find_target(Warp& warp, const Op& op, Mask lanes,
                                                 const Lanes& bases) {
  Target target;
  Pattern& known = warp.block().cluster().pattern(warp.pc(op));
  if (known.region && known.lanes == lanes && !known.region->freed) {
    const Address keep = Target::address_mask(op);
    const auto shift = Address(op.offset);
    const Address origin = known.origin;
    set_lanes(target.offsets, all_lanes,
              [&](unsigned lane) { return ((bases[lane] + shift) & keep) - origin; });
    if (known.matches(lanes, target.offsets) && target.follow(known, *known.region, op.bytes()))
      return target;
  }
  target.find(warp, op, lanes, bases, known);
  return target;
}

[[gnu::always_inline]] inline Target find_target(Warp& warp, const Op& op, Mask lanes) {
  return find_target(warp, op, lanes, warp.in(op, 0));
}

// Tells the warp what a volatile or atomic read saw, in case it is waiting for that to change.
void note_poll(Warp& warp, const Op& op, const Target& target);

// Reads the modifiers and the address that loads, stores and atomics have in common.
void decode_access(Decoder& decoder, Op::Kind kind, std::size_t address_operand);
Order decode_order(Decoder& decoder, Order otherwise);
void ignore_cache_hints(Decoder& decoder);
Scope decode_scope(Decoder& decoder);

// What one lane's generic address means: a region if one is near, and a part of it that the lane
// may reach. The offset is relative to that part, and may lie outside it.
struct Reached {
  const Region* region = nullptr;
  std::size_t start = 0;
  std::size_t size = 0;
  Address offset = 0;
};
Reached reach(Warp& warp, unsigned lane, Address address);

// The memory from one lane's generic address to the end of its region; empty if there is none.
std::span<const std::byte> peek(Warp& warp, unsigned lane, Address address);

}  // namespace lab::sim
