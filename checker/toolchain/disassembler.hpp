#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace lab::toolchain {

// One line for each instruction of the simulated card's machine code. Nothing, if the toolkit has
// no nvdisasm.
std::vector<std::string> disassemble(std::span<const std::uint64_t> words);

}  // namespace lab::toolchain
