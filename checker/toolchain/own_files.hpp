#pragma once

#include <algorithm>
#include <array>
#include <filesystem>

#include "config.hpp"
#include "support/files.hpp"

namespace lab::toolchain {

// A header of the toolkit's or the system's, and so not the user's own.
inline bool is_in_toolchain(const std::filesystem::path& file) {
  namespace fs = std::filesystem;
  std::error_code missing;
  static const fs::path toolkit = fs::canonical(config::nvcc, missing).parent_path().parent_path();
  const fs::path real = fs::weakly_canonical(file, missing);
  const auto is_within = [&](const fs::path& folder) {
    return !folder.empty() && support::lies_in(real, folder);
  };
  return (toolkit != "/usr" && is_within(toolkit)) ||
         std::ranges::any_of(std::array{"/usr/include", "/usr/lib", "/usr/local/include"},
                             is_within);
}

}  // namespace lab::toolchain
