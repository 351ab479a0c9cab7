// Turns what nvcc prints into a few findings at the user's own lines.
#pragma once

#include <string_view>
#include <vector>

#include "protocol/finding.hpp"
#include "toolchain/program.hpp"

namespace lab::toolchain {

// Empty if nothing in the output blames the file.
std::vector<protocol::Finding> read_diagnostics(std::string_view output, const Staging& staging);

// Throws Unsupported if the errors come from what the lab lacks, not from a mistake.
void refuse_missing_features(const std::vector<protocol::Finding>& errors);
bool needs_newer_architecture(std::string_view output);
bool machine_failed(std::string_view output);
bool ran_out_of_disk(std::string_view output);
bool ran_out_of_memory(std::string_view output);

}  // namespace lab::toolchain
