#pragma once

#include <optional>

#include "simulator/observer.hpp"

namespace lab::analyses {

// The arguments and variables from which the addresses of a launch's global writes are computed.
// Nothing if one may come from memory.
std::optional<std::vector<sim::Address>> written_pointers(const sim::Launch& launch);

}  // namespace lab::analyses
