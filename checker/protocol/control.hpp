// How the lab tells the simulator's runtime what to do.
#pragma once

#include <variant>

#include "protocol/call.hpp"

namespace lab::protocol {

// Holds the Options of a whole program.
inline constexpr const char* program_variable = "KERNEL_LAB_PROGRAM";

// For findings. With no `element_bytes`, they count in whatever an access reads or writes.
struct NameBuffer {
  std::uint64_t address = 0;
  std::string name;
  unsigned element_bytes = 0;
  LAB_MESSAGE("name", address, name, element_bytes)
};

// It counts as uninitialised again.
struct ForgetBuffer {
  std::uint64_t address = 0;
  LAB_MESSAGE("forget", address)
};

// Calls may then ask for a sample of each large grid, and the two requests below may be made.
struct PrepareSampling {
  LAB_MESSAGE("sample")
};

struct FillBuffer {
  std::uint64_t address = 0;
  std::uint32_t word = 0;
  LAB_MESSAGE("fill", address, word)
};

// Fills it with copies of its first bytes, or with zeros if the period is 0.
struct RepeatBuffer {
  std::uint64_t address = 0;
  std::size_t period = 0;
  LAB_MESSAGE("repeat", address, period)
};

struct BeginCall {
  Options options;
  LAB_MESSAGE("begin", options)
};

// Waits for all work. This alone has a reply: a CallSummary.
struct EndCall {
  LAB_MESSAGE("end")
};

using Control = std::variant<NameBuffer, ForgetBuffer, PrepareSampling, FillBuffer, RepeatBuffer,
                             BeginCall, EndCall>;

// Takes a Control as JSON. The reply lasts until the next call.
inline constexpr const char* control_symbol = "labControl";
using ControlFunction = const char*(const char* request);

// Reads the simulated wall clock, or the steady one. False if the real one is to be read.
inline constexpr const char* clock_symbol = "labClock";
using ClockFunction = bool(bool wall, long long* nanoseconds);

}  // namespace lab::protocol
