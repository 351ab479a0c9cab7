// From a program's fat binaries to what the simulator runs.
#pragma once

#include "protocol/resources.hpp"
#include "ptx/module.hpp"

namespace lab::runtime {

// One fat binary of the program.
struct Binary {
  const void* wrapper = nullptr;
};

ptx::Module module_of(const Binary& binary);
protocol::Resources resources_of(const Binary& binary);
std::string cubin_of(const Binary& binary);  // Empty unless its lines are those of the module.

// Under `lab exec`, a program's first binary decides the cards' capability, unless the user has.
void adopt_architecture_of(const Binary& binary);

}  // namespace lab::runtime
