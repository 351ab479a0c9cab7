// How nvcc is started, and whether it works on this machine.
#pragma once

#include <array>
#include <filesystem>
#include <string>
#include <vector>

#include "support/process.hpp"

namespace lab::toolchain {

inline constexpr support::Limits compile_limits{.seconds = 120};
inline constexpr std::size_t compile_memory = std::size_t{4} << 30;

// They change what nvcc makes of a file.
inline constexpr std::array nvcc_variables{"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN",
                                           "CPATH", "CPLUS_INCLUDE_PATH"};

support::Command nvcc(std::vector<std::string> arguments, const std::filesystem::path& folder);

std::filesystem::path probe_file();  // A small program that is known to be right.
// Compiles it afresh, with the libraries that `source` includes. If that fails, it throws
// CannotJudge with the cause and the cure.
void require_working_nvcc(std::string_view source);

}  // namespace lab::toolchain
