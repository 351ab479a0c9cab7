// Finds the answers to one lesson that are more alike than working apart explains.
#pragma once

#include <optional>

#include "classroom/similarity/features.hpp"

namespace lab::classroom::similarity {

inline constexpr std::size_t most_compared_bytes = 1 << 16;  // Of an answer with its headers.
inline constexpr std::size_t most_partners = 8;

struct Answer {
  std::string source;
  std::string ptx = {};
};

struct Pair {
  std::size_t first = 0;
  std::optional<std::size_t> second = {};  // Otherwise the stock solution.
  // Each is from 0 to 1, and leaves out what the starter has.
  double source = 0;
  std::optional<double> ptx = {};
  double comments = 0;
  std::size_t statements = 0;  // That both have.
  const char* why = "";
};

// The closest come first. A pair is left out if both answers have `most_partners` closer ones.
std::vector<Pair> similar_pairs(const std::vector<Answer>& answers, const Answer& starter,
                                const Answer& solution);

}  // namespace lab::classroom::similarity
