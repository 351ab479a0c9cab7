// Follows a bad address back through the PTX that computed it, to see why its index is negative.
#pragma once

#include <cstdint>
#include <optional>

#include "simulator/observer.hpp"

namespace lab::analyses {

// A value of 8 or 16 bits that was widened with its sign.
struct NarrowIndex {
  unsigned bits;
  std::int64_t value;
};
std::optional<NarrowIndex> negative_narrow_index(const sim::BadAccess& access);

// A 32-bit value that is negative because its true value is too large.
struct WrappedIndex {
  std::int64_t value;
  std::int64_t true_value;
};
std::optional<WrappedIndex> wrapped_index(const sim::BadAccess& access);

}  // namespace lab::analyses
