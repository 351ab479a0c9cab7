// A folder that stands in for a lesson's solution where its source must not be: its figures on
// the simulator, and a stripped binary to time on a card.
#pragma once

#include "judge/launch.hpp"
#include "toolchain/program.hpp"

namespace lab::course {

inline constexpr const char* reference_name = ".reference";  // In a lesson's folder.

inline std::filesystem::path binary_in(const std::filesystem::path& reference) {
  return reference / "solution.so";
}
std::filesystem::path figures_file(const std::filesystem::path& reference);
judge::Counters read_figures(const std::filesystem::path& file);
inline judge::Counters figures_in(const std::filesystem::path& reference) {
  return read_figures(figures_file(reference));
}
void write_reference(const std::filesystem::path& reference, const judge::Counters& figures,
                     const std::optional<toolchain::Program>& binary);

}  // namespace lab::course
