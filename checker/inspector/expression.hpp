// C expressions, with gdb's `first@count`.
#pragma once

#include <string_view>

#include "inspector/value.hpp"

namespace lab::inspector {

struct Expression {
  enum Kind : std::uint8_t {
    literal,
    name,
    member,  // `word` of the operand, or of what that points to.
    element,
    prefix,  // `word` is the operator, as for the next.
    infix,
    choice,
    cast,  // To the type of `value`.
  };

  Kind kind = literal;
  std::string word = {};
  std::vector<Expression> operands = {};
  Value value = {};
  std::string text = {};  // As it was typed.
};

Expression parse_expression(std::string_view text);  // Throws Mistake.

class View;
Value evaluate(const Expression& expression, const View& view);  // Throws Mistake.
bool holds(const Expression& condition, const View& view);
Value member_of(const Value& record, const Type::Member& member, const View& view);
Value element_of(const Value& array, std::uint64_t index);  // Or of a pointer that has been read.

}  // namespace lab::inspector
