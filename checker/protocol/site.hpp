#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace lab::protocol {

struct SourceLine {
  std::string file;
  unsigned line = 0;
  auto operator<=>(const SourceLine&) const = default;
};

using HostStack = std::vector<std::uint64_t>;  // Offsets into the program, innermost first.

// A place in device code (lines) or host code (addresses), innermost first, libraries included.
struct Site {
  std::string label = {};  // Its part in a diagnostic, where that is not plain: "allocated here".
  std::vector<SourceLine> lines = {};
  HostStack addresses = {};
};

}  // namespace lab::protocol
