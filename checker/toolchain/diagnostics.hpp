// Turns what nvcc prints into a few findings at the user's own lines.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "protocol/finding.hpp"
#include "toolchain/program.hpp"

namespace lab::toolchain {

// Empty if nothing in the output blames the file.
std::vector<protocol::Finding> read_diagnostics(std::string_view output,
                                                std::span<const Staging> stagings,
                                                std::size_t most = 3);

// Throws Unsupported if the errors come from what the lab lacks, not from a mistake.
void refuse_missing_features(const std::vector<protocol::Finding>& errors);
std::optional<protocol::Finding> why_library_is_refused(std::string_view name);  // As -l names it.
// As a file does that refuses a newer one, or defines a function which that brings.
bool may_need_older_architecture(std::string_view output);
bool is_past_front_end(std::string_view output);  // Then the language was understood.
bool machine_failed(std::string_view output);
bool ran_out_of_disk(std::string_view output);
bool ran_out_of_memory(std::string_view output);

}  // namespace lab::toolchain
