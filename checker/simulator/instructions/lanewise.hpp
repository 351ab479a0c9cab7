// Makes a handler for a whole warp out of a lambda for one lane.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <functional>
#include <type_traits>
#include <utility>

#include "simulator/instructions/decoder.hpp"
#include "simulator/warp.hpp"

namespace lab::sim {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using s8 = std::int8_t;
using s16 = std::int16_t;
using s32 = std::int32_t;
using s64 = std::int64_t;

template <class T>
using Unsigned = std::make_unsigned_t<T>;

template <class T>
inline constexpr unsigned width = sizeof(T) * 8;

template <class T>
T from_bits(u64 bits) {
  if constexpr (std::is_same_v<T, bool>)
    return bits & 1;
  else if constexpr (std::is_same_v<T, float>)
    return std::bit_cast<float>(u32(bits));
  else if constexpr (std::is_same_v<T, double>)
    return std::bit_cast<double>(bits);
  else
    return T(bits);
}

template <class T>
u64 to_bits(T value) {
  if constexpr (std::is_same_v<T, float>)
    return std::bit_cast<u32>(value);
  else if constexpr (std::is_same_v<T, double>)
    return std::bit_cast<u64>(value);
  else
    return u64(value);
}

// Tells the observers of any infinity or NaN.
void check_finite(Warp& warp, const Op& op, const Lanes& results, Mask lanes);

namespace detail {

inline constexpr u32 infinity_bits = 0x7F800000;

// While they are still narrow, one pass shows that most need no closer look.
[[gnu::always_inline]] inline void deliver_floats(Warp& warp, const Op& op, Mask lanes,
                                                  const std::array<u32, warp_size>& bits) {
  u32 carries = 0;
  for (const u32 value : bits) carries |= (value & infinity_bits) + (1 << 23);
  if (s32(carries) < 0 && op.is(Op::real_result)) [[unlikely]] {
    Lanes result;
    std::ranges::copy(bits, result.begin());
    check_finite(warp, op, result, lanes);
  }
  set_lanes(warp.out(op, 0), lanes, [&](unsigned lane) { return u64{bits[lane]}; });
}

template <class F, class... Inputs, class... Extra>
void each_lane(Warp& warp, const Op& op, Mask lanes, Extra... extra) {
  [&]<std::size_t... I>(std::index_sequence<I...>) {
    const std::array<const u64*, sizeof...(I)> in{warp.in(op, I).data()...};
    // Idle lanes are computed too: a plain loop vectorises, and no lambda may trap.
    const auto compute = [&](unsigned lane) {
      return F{}(extra..., from_bits<Inputs>(in[I][lane])...);
    };
    using Result = decltype(compute(0));
    if constexpr (std::is_same_v<Result, float>) {
      std::array<u32, warp_size> bits;
      for (unsigned lane = 0; lane < warp_size; ++lane)
        bits[lane] = std::bit_cast<u32>(compute(lane));
      deliver_floats(warp, op, lanes, bits);
    } else if (op.is(Op::real_result)) {
      Lanes result;
      for (unsigned lane = 0; lane < warp_size; ++lane) result[lane] = to_bits(compute(lane));
      check_finite(warp, op, result, lanes);
      assign(warp.out(op, 0), result, lanes);
    } else {
      set_lanes(warp.out(op, 0), lanes, [&](unsigned lane) { return to_bits(compute(lane)); });
    }
  }(std::index_sequence_for<Inputs...>{});
}

template <class F, class Result, class... Inputs>
Handler handler_of(Result (F::* /*call*/)(Inputs...) const) {
  return [](Warp& warp, const Op& op, Mask lanes) { each_lane<F, Inputs...>(warp, op, lanes); };
}

template <class F, class Result, class... Inputs>
Handler handler_of(Result (F::* /*call*/)(const Op&, Inputs...) const) {
  return [](Warp& warp, const Op& op, Mask lanes) {
    each_lane<F, Inputs...>(warp, op, lanes, std::cref(op));
  };
}

}  // namespace detail

// The lambda's parameters are the op's inputs, after the op itself if it asks for that.
template <class F>
Handler lanewise(F /*lambda*/) {
  return detail::handler_of(&F::operator());
}

// Calls pick.template operator()<T>() with the C++ type for a PTX integer type of 16 to 64 bits.
template <class Pick>
auto by_integer(Type type, Pick pick) -> decltype(pick.template operator()<u32>()) {
  const auto either = [&]<class S>() {
    return type.is_signed() ? pick.template operator()<S>()
                            : pick.template operator()<Unsigned<S>>();
  };
  if (type.is_float()) return nullptr;
  if (type.size == 2) return either.template operator()<s16>();
  if (type.size == 4) return either.template operator()<s32>();
  return type.size == 8 ? either.template operator()<s64>() : nullptr;
}

// Widens the low bytes of a value as its type says.
inline u64 extend(u64 bits, Type type) {
  const unsigned spare = 64 - 8 * type.size;
  return type.is_signed() ? u64(s64(bits << spare) >> spare) : bits << spare >> spare;
}

}  // namespace lab::sim
