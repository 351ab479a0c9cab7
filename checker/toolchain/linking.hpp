#pragma once

#include "toolchain/compiler.hpp"

namespace lab::toolchain {

// Compiles the files of a whole program, each as its extension says, and links them. If one's
// device code needs another's, all are compiled as relocatable.
Compiled compile_program(const std::vector<std::filesystem::path>& files, CompileOptions options);

}  // namespace lab::toolchain
