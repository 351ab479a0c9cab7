// Where the program's host code is, as offsets into its binary.
#pragma once

#include <optional>
#include <span>

#include "protocol/site.hpp"

namespace lab::runtime {

// Host addresses are reported only within the binary that holds this address.
void set_program(const void* address_within);
void follow_every_file();  // Or, after this, within any but the system's.
std::optional<std::uintptr_t> offset_in_program(std::uintptr_t address);

// In a signal handler, pass the instruction that the signal interrupted.
protocol::HostStack host_stack(std::uintptr_t interrupted_at = 0);
protocol::HostStack host_stack_of(std::span<void* const> frames, std::uintptr_t interrupted_at = 0);
inline protocol::Site calling_site() { return {.addresses = host_stack()}; }

// The same for equal stacks, so that what one line does again and again is reported once.
const void* place_of(const protocol::HostStack& stack);

}  // namespace lab::runtime
