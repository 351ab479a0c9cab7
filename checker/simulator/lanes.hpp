#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

namespace lab::sim {

inline constexpr unsigned warp_size = 32;

using Mask = std::uint32_t;  // One bit a lane.
inline constexpr Mask all_lanes = ~Mask{0};

// One register of a whole warp. A narrow value sits in the low bits; readers ignore the rest.
struct alignas(64) Lanes : std::array<std::uint64_t, warp_size> {};

constexpr Mask bit(unsigned lane) { return Mask{1} << lane; }
constexpr bool has(Mask mask, unsigned lane) { return (mask >> lane & 1) != 0; }
// All ones for a lane that the mask has. Loops over this are vectorised.
inline constexpr Lanes lane_bits = [] {
  Lanes bits{};
  for (unsigned lane = 0; lane < warp_size; ++lane) bits[lane] = bit(lane);
  return bits;
}();
constexpr std::uint64_t lane_mask(Mask mask, unsigned lane) {
  return mask & lane_bits[lane] ? ~std::uint64_t{0} : 0;
}
constexpr unsigned first_lane(Mask mask) { return std::countr_zero(mask); }
constexpr unsigned count(Mask mask) { return std::popcount(mask); }

// for (unsigned lane : each(mask))
class each {
 public:
  explicit each(Mask mask) : rest_(mask) {}
  each begin() const { return *this; }
  static each end() { return each(0); }
  unsigned operator*() const { return first_lane(rest_); }
  void operator++() { rest_ &= rest_ - 1; }
  bool operator==(const each&) const = default;

 private:
  Mask rest_;
};

inline Mask true_lanes(const Lanes& predicate) {
  std::uint64_t mask = 0;
  for (unsigned lane = 0; lane < warp_size; ++lane)
    mask |= -(predicate[lane] & 1) & lane_bits[lane];
  return Mask(mask);
}

// `value` gives each lane's, and may read the target's own lane.
template <class Value>
[[gnu::always_inline]] inline void set_lanes(Lanes& target, Mask lanes, Value value) {
  if (lanes == all_lanes) {
#pragma GCC ivdep
    for (unsigned lane = 0; lane < warp_size; ++lane) target[lane] = value(lane);
  } else {
#pragma GCC ivdep
    for (unsigned lane = 0; lane < warp_size; ++lane)
      target[lane] ^= (target[lane] ^ value(lane)) & lane_mask(lanes, lane);
  }
}

inline void assign(Lanes& target, const Lanes& values, Mask lanes) {
  set_lanes(target, lanes, [&](unsigned lane) { return values[lane]; });
}

inline void broadcast(Lanes& target, std::uint64_t value, Mask lanes) {
  set_lanes(target, lanes, [=](unsigned) { return value; });
}

}  // namespace lab::sim
