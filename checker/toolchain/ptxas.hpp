// Reads what `ptxas -v` says of each kernel.
#pragma once

#include <string>
#include <string_view>

#include "protocol/resources.hpp"

namespace lab::toolchain {

// ptxas compiles a device function anew for each kernel that calls it. With -G it compiles each
// once, for all kernels, and does not say which call it.
enum class Callees : std::uint8_t { per_kernel, shared };

// Of the machine code for one architecture, such as 90.
protocol::Resources read_resources(std::string_view output, unsigned architecture, Callees callees);

std::size_t most_static_shared_bytes(std::string_view output);  // Of any kernel.

std::string without_resources(std::string_view output);  // All else that nvcc said.

}  // namespace lab::toolchain
