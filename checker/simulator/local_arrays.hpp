// nvcc lays a function's local arrays side by side, so an overrun of one lands in the next. Here
// a pointer also carries, in its upper half, which array of which frame it was made from.
#pragma once

#include <optional>

#include "ptx/body.hpp"
#include "simulator/program.hpp"

namespace lab::sim {

// By the instruction that takes the array's address. `offset` is that of the arrays in the frame.
std::map<const ptx::Instruction*, LocalArray> find_local_arrays(const ptx::Body& body,
                                                                std::size_t variable,
                                                                std::size_t offset);

// Marks the pointer in its one operand as made from Program::local_arrays[array].
Op mark_local_array_op(std::uint32_t array);

// A generic address as a card would have it.
inline Address without_mark(Address address) {
  return address / local_window == 1 ? local_window + std::int32_t(address) : address;
}

// What a local address may reach of its thread's stack.
struct LocalExtent {
  Address origin;  // The address of its first byte.
  std::size_t start;
  std::size_t size;
};
std::optional<LocalExtent> local_extent(const Program& program, Address address);

}  // namespace lab::sim
