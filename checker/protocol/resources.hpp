// What ptxas gives each kernel on the simulated card. PTX itself has no limit on registers.
#pragma once

#include <cstddef>
#include <map>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

namespace lab::protocol {

// For one thread.
struct KernelResources {
  unsigned registers = 0;
  std::size_t spill_store_bytes = 0;
  std::size_t spill_load_bytes = 0;
  std::size_t frame_bytes = 0;
  std::size_t stack_bytes = 0;  // With its callees' frames; 0 if ptxas does not say.
  std::map<std::string, std::size_t> callee_frame_bytes = {};  // By symbol.
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(KernelResources, registers, spill_store_bytes, spill_load_bytes,
                                   frame_bytes, stack_bytes, callee_frame_bytes)

using Resources = std::map<std::string, KernelResources>;  // By symbol.

// A compiled file ends with this and its Resources as JSON, so the two cannot be parted.
inline constexpr std::string_view resources_marker = "\nkernel-lab resources\n";

}  // namespace lab::protocol
