#pragma once

#include <string>

#include "simulator/observer.hpp"

namespace lab::analyses {

// PTX moves and shuffles mere bits. This is the type that the code around an access or a shuffle
// gives them, or `bits` if nothing computes with them.
ptx::Type value_type(const sim::Program& program, const sim::Op& op);

std::string value_text(std::uint64_t bits, ptx::Type type);

}  // namespace lab::analyses
