// The values of each kind of input.
#pragma once

#include "course/description.hpp"

namespace lab::course {

// What one scalar of an input may hold.
struct Domain {
  Scalar type;
  Number least;
  Number most;
  // Plain values are `step`, 2 `step` and so on above `origin`, in so many levels.
  Number origin = 0;
  Number step = 1;
  std::uint64_t levels = 1;
  std::uint64_t one_in = 1;  // The others are 0.

  // Where `sum_terms` floating-point terms are added up, plain values are coarse enough to keep
  // every sum exact. A tolerance would then be wide enough to hide a lost term.
  Domain(const Scalar& scalar, const Range& range, std::size_t count, std::size_t sum_terms,
         bool is_narrow);
};

// Sets `count` scalars that lie `stride` bytes apart.
void draw(Mix mix, const Domain& domain, std::byte* first, std::size_t stride, std::size_t count,
          std::mt19937_64& random);

// What sets the mix apart, and what goes wrong on it alone. Both are empty for plain values.
std::pair<std::string, std::string> account_of(Mix mix);

}  // namespace lab::course
