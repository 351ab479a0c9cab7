// Changes a project's own compiler commands, so that what they build runs on the simulator.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "protocol/project.hpp"

namespace lab::toolchain {

using Arguments = std::vector<std::string>;

Arguments split_arguments(std::string_view text);  // As in a response file.

// Asks for PTX with lines, for the simulated card. Nothing is returned for a command that makes no
// part of a program, and it is left alone.
std::optional<protocol::Compiling> adapt_nvcc(Arguments& arguments, const protocol::Target& target);
// Asks for lines, and links the shared runtime in place of the static one.
void adapt_host_compiler(Arguments& arguments, bool is_clang);

}  // namespace lab::toolchain
