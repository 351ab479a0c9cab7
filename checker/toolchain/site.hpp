#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace lab::toolchain {

// A place in device code (lines) or host code (addresses), innermost first, libraries included.
struct Site {
  std::string label;
  std::vector<std::pair<std::string, unsigned>> lines;  // Released lessons read them as pairs.
  std::vector<std::uint64_t> addresses;
};

}  // namespace lab::toolchain
