// What the simulator's debugger starts: a whole program, or one call of a lesson's check.
#pragma once

#include "cli/tools/commands.hpp"
#include "debugger/session.hpp"

namespace lab::cli {

struct DebugRequest : ToolRequest {
  std::optional<std::uint64_t> seed;
  std::optional<std::uint64_t> size;
};

debugger::Subject subject_to_debug(const DebugRequest& request);  // Throws UsageError.

}  // namespace lab::cli
