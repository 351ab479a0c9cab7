// The programs whose arguments `lab exec` changes.
#pragma once

#include <cstdint>
#include <string_view>

namespace lab::toolchain {

// Holds the id of a process whose arguments have been changed already.
inline constexpr const char* wrapped_variable = "KERNEL_LAB_WRAPPED";

// Where CMake builds and runs its probes of the machine, which are no part of the project.
inline bool is_cmakes_own(std::string_view path) {
  return path.find("/CMakeFiles/") != std::string_view::npos;
}

enum class Compiler : std::uint8_t { none, nvcc, host };

// A host compiler's file may be named for its machine and its version: x86_64-linux-gnu-g++-12.
inline Compiler compiler_named(std::string_view name) {
  if (name == "nvcc") return Compiler::nvcc;
  name = name.substr(0, name.find_last_not_of("0123456789.-") + 1);
  name.remove_prefix(name.rfind('-') + 1);
  for (const std::string_view known : {"gcc", "g++", "cc", "c++", "clang", "clang++", "gfortran"})
    if (name == known) return Compiler::host;
  return Compiler::none;
}

}  // namespace lab::toolchain
