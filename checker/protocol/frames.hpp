// Where the local variables of the program's own host functions lie.
#pragma once

#include <cstdint>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace lab::protocol {

struct LocalVariable {
  std::string name;
  std::int64_t offset = 0;  // From the top of the frame: DWARF's canonical frame address.
  std::size_t size = 0;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LocalVariable, name, offset, size)

struct HostFrame {
  std::uint64_t code_start = 0;  // Offsets into the program.
  std::uint64_t code_end = 0;
  std::vector<LocalVariable> variables = {};
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(HostFrame, code_start, code_end, variables)

// In a whole program's file, this is followed by a line of JSON with its HostFrames.
inline constexpr std::string_view frames_marker = "\nkernel-lab frames\n";

}  // namespace lab::protocol
