#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "protocol/finding.hpp"
#include "support/includes.hpp"
#include "support/process.hpp"
#include "toolchain/program.hpp"
#include "toolchain/targets.hpp"

namespace lab::toolchain {

inline constexpr std::size_t largest_source = std::size_t{1} << 20;

struct CompileOptions {
  unsigned card = 0;                                // Its architecture: 90 for an H100.
  unsigned least_architecture = base_architecture;  // An older card gets no code.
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
  // If none is given: the simulated card's, or the oldest for a file that compiles only so.
  std::optional<unsigned> architecture = {};
  bool specific = false;                  // 90a was asked for by name.
  std::optional<unsigned> standard = {};  // Of C++. If none is given: 20, or else 17.
  bool object = false;                    // One of several files, to be linked later.
  bool relocatable = false;               // -rdc
  std::filesystem::path tree = {};        // As a Staging's.

  bool is_for_card_alone() const { return native && card != 0; }
};

struct Compiled {
  std::optional<Program> program;
  std::vector<protocol::Finding> errors;  // If there is no program.
};

// Compiles a file, or finds it in the cache. Throws Unsupported if it needs what the lab lacks.
Compiled compile(const std::filesystem::path& source, const CompileOptions& options);

// For support::headers_of(). The path that it gives is canonical.
std::optional<support::SourceFile> header_beside(const std::filesystem::path& includer,
                                                 std::string_view name);

// The file, which is empty if it cannot be read, and then the headers that are found so.
std::vector<support::SourceFile> with_headers(const std::filesystem::path& file);

// For one who links.
void append_frames(const std::filesystem::path& binary);
// Throws CannotJudge unless the files are to blame.
std::vector<protocol::Finding> errors_in(support::Finished result,
                                         std::span<const Staging> stagings,
                                         const CompileOptions& options);

}  // namespace lab::toolchain
