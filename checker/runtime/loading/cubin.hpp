#pragma once

#include <string_view>

#include "protocol/resources.hpp"

namespace lab::runtime {

// The registers and frames that ptxas has noted in machine code. It does not note spills.
protocol::Resources resources_in_cubin(std::string_view cubin);

}  // namespace lab::runtime
