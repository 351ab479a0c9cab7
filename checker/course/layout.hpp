// Takes a type apart into its scalars, so that one engine can draw, pass and compare any of them.
#pragma once

#include <cstddef>
#include <iterator>
#include <limits>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "course/scalar.hpp"

namespace lab::course {

struct Field {
  Scalar type;
  std::size_t offset = 0;
};

struct Layout {
  std::size_t bytes = 0;
  std::size_t alignment = 1;
  std::vector<Field> fields = {};

  // Of an element's bytes, the part that is not padding.
  double share_in_use() const {
    double used = 0;
    for (const Field& field : fields) used += field.type.bytes;
    return used / double(bytes);
  }
};

template <class T>
concept IsNarrow = std::is_same_v<T, half> || std::is_same_v<T, bfloat16>;
template <class T>
concept IsReal = std::is_floating_point_v<T> || IsNarrow<T>;

template <class T>
constexpr Scalar scalar_of() {
  if constexpr (IsNarrow<T>)
    return T::type;
  else if constexpr (std::is_enum_v<T>)
    return scalar_of<std::underlying_type_t<T>>();
  else if constexpr (std::is_pointer_v<T>)
    return scalar_of<std::uintptr_t>();
  else
    return {IsReal<T>             ? Scalar::real
            : std::is_signed_v<T> ? Scalar::signed_integer
                                  : Scalar::unsigned_integer,
            sizeof(T), std::numeric_limits<T>::digits};
}

// By how many initialisers it takes. Braces keep an array from counting once for each element.
template <class T>
constexpr int member_count() {
  if (requires { T{{}, {}, {}, {}, {}, {}, {}, {}, {}}; }) return 9;
  if (requires { T{{}, {}, {}, {}, {}, {}, {}, {}}; }) return 8;
  if (requires { T{{}, {}, {}, {}, {}, {}, {}}; }) return 7;
  if (requires { T{{}, {}, {}, {}, {}, {}}; }) return 6;
  if (requires { T{{}, {}, {}, {}, {}}; }) return 5;
  if (requires { T{{}, {}, {}, {}}; }) return 4;
  if (requires { T{{}, {}, {}}; }) return 3;
  return requires { T{{}, {}}; } ? 2 : 1;
}

// Calls `visit` with each scalar or class that is not a plain struct, array, pair or tuple.
template <class T, class Visit>
void for_each_scalar(const T& value, Visit&& visit) {
  const auto each = [&](const auto&... members) { (for_each_scalar(members, visit), ...); };
  if constexpr (requires { std::begin(value); }) {
    for (const auto& element : value) each(element);
  } else if constexpr (requires { std::tuple_size<T>::value; }) {
    std::apply(each, value);
  } else if constexpr (!std::is_aggregate_v<T>) {
    visit(value);
  } else if constexpr (constexpr int count = member_count<T>(); count == 1) {
    const auto& [a] = value;
    each(a);
  } else if constexpr (count == 2) {
    const auto& [a, b] = value;
    each(a, b);
  } else if constexpr (count == 3) {
    const auto& [a, b, c] = value;
    each(a, b, c);
  } else if constexpr (count == 4) {
    const auto& [a, b, c, d] = value;
    each(a, b, c, d);
  } else if constexpr (count == 5) {
    const auto& [a, b, c, d, e] = value;
    each(a, b, c, d, e);
  } else if constexpr (count == 6) {
    const auto& [a, b, c, d, e, f] = value;
    each(a, b, c, d, e, f);
  } else if constexpr (count == 7) {
    const auto& [a, b, c, d, e, f, g] = value;
    each(a, b, c, d, e, f, g);
  } else {
    static_assert(count == 8, "A struct may have up to eight members, which may be structs too.");
    const auto& [a, b, c, d, e, f, g, h] = value;
    each(a, b, c, d, e, f, g, h);
  }
}

template <class T>
Layout layout_of() {
  static_assert(std::is_trivially_copyable_v<T>, "The lab copies values byte by byte.");
  Layout layout{.bytes = sizeof(T), .alignment = alignof(T)};
  const T value{};
  for_each_scalar(value, [&]<class Member>(const Member& member) {
    const auto offset =
        reinterpret_cast<const char*>(&member) - reinterpret_cast<const char*>(&value);
    layout.fields.push_back({scalar_of<Member>(), std::size_t(offset)});
  });
  return layout;
}

}  // namespace lab::course
