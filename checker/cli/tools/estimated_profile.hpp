#pragma once

#include "cli/tools/commands.hpp"

namespace lab::cli {

// `profile` on the simulator. If it is `quiet`, only the JSON is written.
int estimate_profile(const ToolRequest& request, bool quiet);

}  // namespace lab::cli
