#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lab::toolchain {

// On the PATH, or else beside nvcc.
std::optional<std::string> find_program(std::string_view name);
std::vector<std::string> find_programs(std::string_view name);  // All of them, in that order.

}  // namespace lab::toolchain
