#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "protocol/finding.hpp"
#include "toolchain/program.hpp"

namespace lab::toolchain {

inline constexpr unsigned base_architecture = 75;  // The oldest that CUDA 13 accepts.
inline constexpr std::size_t largest_source = std::size_t{1} << 20;

struct CompileOptions {
  unsigned card = 0;                                // Its architecture: 90 for an H100.
  unsigned least_architecture = base_architecture;  // A newer one is used if the file needs it.
  bool executable = false;    // Otherwise a shared library, for a worker to load.
  bool device_debug = false;  // -G
  bool native = false;        // For the card alone, with all of its instructions.
  bool fast_math = false;
  bool sealed = false;  // For other machines: stripped, with machine code for the usual cards.
  std::vector<std::string> defines = {};  // NAME or NAME=VALUE
  std::vector<std::filesystem::path> include_folders = {};
  std::vector<std::string> libraries = {};  // Names that are safe in a shell.
  std::vector<std::string> flags = {};      // Likewise.
  std::string epilogue =
      {};  // The lab's own code, compiled after the file. No finding names its lines.
};

struct Compiled {
  std::optional<Program> program;
  std::vector<protocol::Finding> errors;  // If there is no program.
};

// Compiles a file, or finds it in the cache. Throws Unsupported if it needs what the lab lacks.
Compiled compile(const std::filesystem::path& source, const CompileOptions& options);

}  // namespace lab::toolchain
