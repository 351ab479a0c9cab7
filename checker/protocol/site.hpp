#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "protocol/fields.hpp"

namespace lab::protocol {

// A file and a line. Instructors' lessons read it as a pair.
using SourceLine = std::pair<std::string, unsigned>;

// Offsets into the program, innermost first. Under `lab exec`, the top bits say into which file.
using HostStack = std::vector<std::uint64_t>;
inline constexpr unsigned file_shift = 48;

// The parameter of a kernel that a buffer was last passed as, if any.
struct Argument {
  std::string kernel = {};
  std::size_t index = 0;
  LAB_FIELDS(kernel, index)
};

// A place in device code (lines) or host code (addresses), innermost first, libraries included.
struct Site {
  std::string label = {};  // Its part in a diagnostic, where that is not plain: "allocated here".
  std::vector<SourceLine> lines = {};
  HostStack addresses = {};
  bool is_often_wrapped = false;  // In a function of one line, so its callers are shown too.
  LAB_FIELDS(label, lines, addresses, is_often_wrapped)
};

}  // namespace lab::protocol
