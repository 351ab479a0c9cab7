// nvcc's DWARF comes as text. This makes an ELF file of it, which libdw can read.
#pragma once

#include "ptx/module.hpp"

namespace lab::inspector {

// A label's address is its line in the PTX, or 0 if linking has dropped its function.
struct Assembled {
  static constexpr std::uint64_t first_symbol = std::uint64_t{1} << 40;

  std::string elf;
  std::vector<std::string> symbols;  // Their addresses count up from `first_symbol`.
};

Assembled assemble(const ptx::Module& module, const ptx::DebugSections& sections);

}  // namespace lab::inspector
