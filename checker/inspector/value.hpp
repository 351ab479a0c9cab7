#pragma once

#include <array>
#include <cstring>
#include <optional>

#include "inspector/types.hpp"

namespace lab::inspector {

// What an expression stands for. One in memory is not read until its bits are needed.
struct Value {
  const Type* type = nullptr;
  std::optional<std::uint64_t> address = {};  // A generic one.
  std::optional<std::uint64_t> key = {};      // Of a variable in registers.
  std::array<std::uint64_t, 2> bits{};
  bool is_set = true;
  const Type::Member* field = nullptr;  // If it is a bit field.
  std::string trouble = {};             // Why it cannot be read.

  const Type& plain() const { return type->plain(); }
  // Of a scalar that has been read, converted as C does.
  std::uint64_t as_whole() const;
  double as_real() const;
  bool is_true() const { return plain().kind == Type::real ? as_real() != 0 : as_whole() != 0; }
};

Value whole_value(const Type& type, std::uint64_t bits);
Value real_value(const Type& type, double number);
Value converted(const Value& scalar, const Type& type);

// C's operators on scalars that have been read, but for && and ||. They throw Mistake.
Value unary(const std::string& sign, const Value& operand);
Value binary(const std::string& sign, const Value& left, const Value& right);

}  // namespace lab::inspector
