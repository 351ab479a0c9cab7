#include "inspector/value.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "simulator/local_arrays.hpp"
#include "simulator/op.hpp"

namespace lab::inspector {
namespace {

const Type& promoted(const Value& value) {
  static const Type& int_type = builtin("int");
  static const Type& float_type = builtin("float");
  const Type& type = value.plain();
  if (type.kind == Type::real) return type.size < sizeof(float) ? float_type : type;
  if (type.size < sizeof(int) || (value.field && value.field->bits < 32)) return int_type;
  return type.kind == Type::enumeration && type.size == sizeof(int) ? int_type : type;
}

const Type& common_type(const Value& left, const Value& right) {
  const auto rank = [](const Type* type) {
    return std::tuple(type->kind == Type::real, type->size, !type->is_signed);
  };
  return *std::ranges::max({&promoted(left), &promoted(right)}, {}, rank);
}

Value truth(bool holds) {
  static const Type& type = builtin("bool");
  return whole_value(type, holds);
}

template <class T>
std::optional<Value> compared(const std::string& sign, T a, T b) {
  if (sign == "==") return truth(a == b);
  if (sign == "!=") return truth(a != b);
  if (sign == "<") return truth(a < b);
  if (sign == ">") return truth(a > b);
  if (sign == "<=") return truth(a <= b);
  if (sign == ">=") return truth(a >= b);
  return std::nullopt;
}

Mistake does_not_take(const std::string& sign, const Value& value) {
  return Mistake(fmt::format("{} cannot be used so on a {}.", sign, value.type->spelling()));
}

Value on_pointers(const std::string& sign, const Value& left, const Value& right) {
  const bool is_left = left.plain().kind == Type::pointer;
  const Value& pointer = is_left ? left : right;
  const Value& other = is_left ? right : left;
  if (other.plain().kind == Type::real) throw does_not_take(sign, pointer);
  const sim::Address from = sim::without_mark(left.as_whole());
  const sim::Address to = sim::without_mark(right.as_whole());
  if (const auto result = compared(sign, from, to)) return *result;
  const std::uint64_t size = std::max<std::size_t>(pointer.plain().target->bytes(), 1);
  const bool are_both = other.plain().kind == Type::pointer;
  if (sign == "-" && are_both)
    return whole_value(builtin("long"), std::int64_t(from - to) / std::int64_t(size));
  if (are_both || (sign != "+" && (sign != "-" || !is_left))) throw does_not_take(sign, pointer);
  const std::uint64_t shift = other.as_whole() * size;
  return whole_value(*pointer.type, pointer.as_whole() + (sign == "+" ? shift : -shift));
}

Value on_reals(const std::string& sign, const Value& left, const Value& right) {
  const double a = left.as_real();
  const double b = right.as_real();
  if (const auto result = compared(sign, a, b)) return *result;
  switch (sign[0]) {
    case '+': return real_value(*left.type, a + b);
    case '-': return real_value(*left.type, a - b);
    case '*': return real_value(*left.type, a * b);
    case '/': return real_value(*left.type, a / b);
    default: throw does_not_take(sign, left);
  }
}

std::uint64_t divided(bool wants_rest, std::uint64_t a, std::uint64_t b, bool is_signed) {
  if (b == 0) throw NoValue("Division by zero.");
  if (!is_signed) return wants_rest ? a % b : a / b;
  if (std::int64_t(b) == -1) return wants_rest ? 0 : -a;  // The host would trap at the least.
  return wants_rest ? std::int64_t(a) % std::int64_t(b) : std::int64_t(a) / std::int64_t(b);
}

Value on_integers(const std::string& sign, const Value& left, const Value& right) {
  const Type& type = *left.type;
  const std::uint64_t a = left.as_whole();
  const std::uint64_t b = right.as_whole();
  if (const auto result =
          type.is_signed ? compared(sign, std::int64_t(a), std::int64_t(b)) : compared(sign, a, b))
    return *result;
  if ((sign == "<<" || sign == ">>") && b >= 8 * type.size)
    throw NoValue(fmt::format("C gives no meaning to a shift of {} bits by {}.", 8 * type.size,
                              std::int64_t(b)));
  switch (sign[0]) {
    case '+': return whole_value(type, a + b);
    case '-': return whole_value(type, a - b);
    case '*': return whole_value(type, a * b);
    case '&': return whole_value(type, a & b);
    case '|': return whole_value(type, a | b);
    case '^': return whole_value(type, a ^ b);
    case '<': return whole_value(type, a << b);
    case '>': return whole_value(type, type.is_signed ? std::int64_t(a) >> b : a >> b);
    default: return whole_value(type, divided(sign == "%", a, b, type.is_signed));
  }
}

}  // namespace

std::uint64_t Value::as_whole() const {
  if (plain().kind == Type::real) {
    constexpr double beyond = 0x1p63;
    const double number = as_real();
    if (std::isnan(number) || number < -beyond || number >= 2 * beyond)
      throw NoValue(fmt::format("No integer can hold {}.", number));
    return number < 0 ? std::uint64_t(std::int64_t(number)) : std::uint64_t(number);
  }
  const std::size_t width = field ? field->bits : 8 * std::clamp<std::size_t>(plain().size, 1, 8);
  const std::uint64_t top = bits[0] >> (field ? field->shift % 64 : 0) << (64 - width);
  return plain().is_signed ? std::int64_t(top) >> (64 - width) : top >> (64 - width);
}

double Value::as_real() const {
  const Type& own = plain();
  if (own.kind != Type::real)
    return own.is_signed ? double(std::int64_t(as_whole())) : double(as_whole());
  const auto kind = own.name == "__nv_bfloat16" ? ptx::Type::brain_float : ptx::Type::floating;
  return sim::real_value(bits[0], {kind, std::uint8_t(std::min(own.size, sizeof(double)))}, false);
}

Value whole_value(const Type& type, std::uint64_t bits) { return {.type = &type, .bits = {bits}}; }

Value real_value(const Type& type, double number) {
  if (type.bytes() < sizeof(float))
    throw Mistake(fmt::format("The debugger cannot make a {}. Use float.", type.spelling()));
  return whole_value(type, type.bytes() == sizeof(float)
                               ? std::bit_cast<std::uint32_t>(float(number))
                               : std::bit_cast<std::uint64_t>(number));
}

Value converted(const Value& scalar, const Type& type) {
  if (!type.plain().is_scalar())
    throw Mistake(fmt::format("Nothing can be converted to a {}.", type.spelling()));
  if (type.plain().kind == Type::real) return real_value(type, scalar.as_real());
  return whole_value(type,
                     type.plain().kind == Type::boolean ? scalar.is_true() : scalar.as_whole());
}

Value unary(const std::string& sign, const Value& operand) {
  if (sign == "!") return truth(!operand.is_true());
  const Type::Kind kind = operand.plain().kind;
  if (kind == Type::pointer || (kind == Type::real && sign == "~"))
    throw does_not_take(sign, operand);
  const Type& type = promoted(operand);
  if (sign == "+") return converted(operand, type);
  if (kind == Type::real) return real_value(type, -operand.as_real());
  return whole_value(type, sign == "-" ? -operand.as_whole() : ~operand.as_whole());
}

Value binary(const std::string& sign, const Value& left, const Value& right) {
  if (left.plain().kind == Type::pointer || right.plain().kind == Type::pointer)
    return on_pointers(sign, left, right);
  const Type& type = common_type(left, right);
  if (type.kind == Type::real) return on_reals(sign, converted(left, type), converted(right, type));
  if (sign == "<<" || sign == ">>")
    return on_integers(sign, converted(left, promoted(left)), right);
  return on_integers(sign, converted(left, type), converted(right, type));
}

}  // namespace lab::inspector
