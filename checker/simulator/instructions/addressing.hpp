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
  Lanes offsets;

  std::byte* at(unsigned lane) const { return region->data + offsets[lane]; }
};

// Finds the region of the first of these lanes, and the other lanes that share it. A bad address
// is reported; one that would fault on a card also ends the launch.
Target find_target(Warp& warp, const Op& op, Mask lanes, const Lanes& bases);
inline Target find_target(Warp& warp, const Op& op, Mask lanes) {
  return find_target(warp, op, lanes, warp.in(op, 0));
}

// Tells the warp what a volatile or atomic read saw, in case it is waiting for that to change.
void note_poll(Warp& warp, const Op& op, const Target& target);

// Reads the modifiers and the address that loads, stores and atomics have in common.
void decode_access(Decoder& decoder, Op::Kind kind, std::size_t address_operand);
Order decode_order(Decoder& decoder, Order otherwise);
void ignore_cache_hints(Decoder& decoder);
Scope decode_scope(Decoder& decoder);

// The memory from one lane's generic address to the end of its region; empty if there is none.
std::span<const std::byte> peek(Warp& warp, unsigned lane, Address address);

}  // namespace lab::sim
