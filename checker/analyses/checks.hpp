#pragma once

#include <memory>
#include <vector>

#include "analyses/diagnostics.hpp"

namespace lab::analyses {

// The observers that look for mistakes in kernels. With `sampling`, those are left out that would
// take the results of skipped blocks for missing.
std::vector<std::unique_ptr<sim::Observer>> kernel_checks(Diagnostics& diagnostics, bool sampling);

// Only those that explain why a launch stops, or an access is refused.
std::vector<std::unique_ptr<sim::Observer>> fault_checks(Diagnostics& diagnostics);

}  // namespace lab::analyses
