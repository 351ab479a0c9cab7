// Plants small mistakes in a solution's text, one at a time.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace lab::classroom {

struct Mutant {
  enum Kind : std::uint8_t {
    barrier,
    guard,
    off_by_one,
    narrower_type,
    shorter_loop,
    plain_atomic
  };
  static constexpr std::array<std::string_view, 6> kind_names{
      "a dropped barrier", "a dropped guard",  "an off-by-one",
      "a narrower type",   "a shortened loop", "an atomic made plain"};

  Kind kind;
  unsigned line;
  std::string before;  // The line, or the few lines, that it changes.
  std::string after;
  std::string source;  // The whole file.
};

// In the order of their lines. Only the bodies of functions change.
std::vector<Mutant> mutants_of(std::string_view source);

// At most this many, shared among the kinds and spread over the file. Every dropped barrier is
// kept, even if there are more of them.
std::vector<Mutant> sample_of(const std::vector<Mutant>& mutants, std::size_t most);

}  // namespace lab::classroom
