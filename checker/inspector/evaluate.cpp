#include <fmt/format.h>

#include "inspector/expression.hpp"
#include "inspector/view.hpp"

namespace lab::inspector {
namespace {

constexpr unsigned deepest_definition = 16;
constexpr std::uint64_t longest_slice = std::uint64_t{1} << 32;

std::optional<Value> find_member(const Value& record, const std::string& name, const View& view) {
  for (const Type::Member& member : record.plain().members) {
    if (member.name == name) return member_of(record, member, view);
    if (member.name.empty())
      if (auto inherited = find_member(member_of(record, member, view), name, view))
        return inherited;
  }
  return std::nullopt;
}

// A macro with no parentheses of its own, as `#define LAST N - 1`, has no value apart from its use.
struct OpenMacro {
  std::string name;
  std::string text;

  std::string pasted_into(const std::string& expression) const {
    std::string pasted;
    bool is_member = false;
    for (const Word& word : words_of(expression)) {
      pasted += (word.text == name && !is_member ? text : word.text) + " ";
      is_member = word.text == "." || word.text == "->";
    }
    return pasted;
  }
};

class Evaluator {
 public:
  explicit Evaluator(const View& view) : view_(view) {}

  Value of_whole(const Expression& expression) try {
    return of(expression);
  } catch (const OpenMacro& macro) {
    return of_nested(parse_expression(macro.pasted_into(expression.text)));
  }

  Value scalar(const Value& value, const Expression& node) const {
    if (value.plain().kind == Type::array && value.address)
      return whole_value(pointer_to(*value.plain().target), *value.address);
    if (!value.plain().is_scalar())
      throw Mistake(fmt::format("`{}` is a {}, and no number.", node.text, value.type->spelling()));
    Value known = view_.read(value);
    if (!known.is_set) throw NoValue(fmt::format("`{}` is unset.", node.text));
    return known;
  }

 private:
  Value of_nested(const Expression& expression) const {
    if (depth_ == deepest_definition)
      throw Mistake(fmt::format("The definitions go more than {} deep.", deepest_definition));
    Evaluator deeper = *this;
    ++deeper.depth_;
    return deeper.of_whole(expression);
  }

  Value of(const Expression& node) {
    switch (node.kind) {
      case Expression::literal: return node.value;
      case Expression::name: return named(node.word);
      case Expression::member: return member(node);
      case Expression::element: return element(node.operands[0], whole(node.operands[1]));
      case Expression::prefix: return prefix(node);
      case Expression::infix: return infix(node);
      case Expression::choice: return of(node.operands[scalar(node.operands[0]).is_true() ? 1 : 2]);
      default: return converted(scalar(node.operands[0]), *node.value.type);
    }
  }

  Value scalar(const Expression& node) { return scalar(of(node), node); }

  std::uint64_t whole(const Expression& node) {
    const Value value = scalar(node);
    if (!value.plain().is_whole())
      throw Mistake(
          fmt::format("`{}` is a {}, and no integer.", node.text, value.type->spelling()));
    return value.as_whole();
  }

  Value named(const std::string& name) {
    if (const std::optional<Value> variable = view_.find(name)) return view_.referent(*variable);
    // In a method or a lambda.
    if (const std::optional<Value> self = view_.find("this"))
      if (const auto member = find_member(element_of(view_.read(*self), 0), name, view_))
        return *member;
    const std::optional<std::string> definition = view_.symbols().definition(name, view_.scope());
    if (!definition) {
      const std::string where = view_.scope() ? " in " + view_.scope()->owner().function : "";
      throw UnknownName(fmt::format("There is no `{}` at this place{}.", name, where), name,
                        names_in(view_.scope(), view_.symbols()));
    }
    if (const Type* type = type_named(definition->substr(0, definition->size() - 1)))
      throw Mistake(fmt::format("`{}` is a type: {}.", name, type->spelling()));
    const Expression parsed = parse_expression(*definition);
    const bool is_enclosed = words_of(parsed.text).size() < words_of(*definition).size();
    if (!is_enclosed && (parsed.kind == Expression::name || parsed.kind == Expression::infix ||
                         parsed.kind == Expression::choice))
      throw OpenMacro{name, *definition};
    return of_nested(parsed);
  }

  Value member(const Expression& node) {
    Value record = of(node.operands[0]);
    if (record.plain().kind == Type::pointer)
      record = element_of(scalar(record, node.operands[0]), 0);
    if (const std::optional<Value> found = find_member(record, node.word, view_)) return *found;
    std::vector<std::string> names;
    for (const Type::Member& other : record.plain().members) names.push_back(other.name);
    throw UnknownName(fmt::format("`{}` is a {}, which has no member `{}`.", node.operands[0].text,
                                  record.type->spelling(), node.word),
                      node.word, names);
  }

  Value element(const Expression& base, std::uint64_t index) {
    const Value from = of(base);
    const Type& type = from.plain();
    if ((type.kind != Type::array && type.kind != Type::pointer) || type.target->bytes() == 0)
      throw Mistake(
          fmt::format("`{}` is a {}, which has no elements.", base.text, from.type->spelling()));
    Value value = element_of(type.kind == Type::array ? from : scalar(from, base), index);
    if (type.count != 0 && index >= type.count)
      value.trouble = fmt::format("Index {} is out of bounds: `{}` has {} elements.",
                                  std::int64_t(index), base.text, type.count);
    return value;
  }

  Value in_memory(const Expression& node) {
    Value value = of(node);
    if (value.address && !value.field) return value;
    throw Mistake(fmt::format("`{}` has no address{}.", node.text,
                              value.key ? ": it is kept in a register" : ""));
  }

  Value prefix(const Expression& node) {
    const Expression& operand = node.operands[0];
    if (node.word == "*") return element(operand, 0);
    if (node.word == "sizeof")
      return whole_value(builtin("unsigned long"), of(operand).type->bytes());
    if (node.word != "&") return unary(node.word, scalar(operand));
    const Value value = in_memory(operand);
    return whole_value(pointer_to(*value.type), value.address.value_or(0));
  }

  Value slice(const Expression& node) {
    Value first = in_memory(node.operands[0]);
    const std::uint64_t count = whole(node.operands[1]);
    if (count == 0 || count > longest_slice / std::max<std::size_t>(first.type->bytes(), 1))
      throw Mistake(fmt::format("@ cannot take {} elements.", std::int64_t(count)));
    first.type = &array_of(*first.type, count);
    return first;
  }

  Value infix(const Expression& node) {
    const std::string& sign = node.word;
    if (sign == "@") return slice(node);
    const Value left = scalar(node.operands[0]);
    if (sign == "&&" || sign == "||") {
      const bool is_settled = left.is_true() == (sign == "||");
      return converted(is_settled ? left : scalar(node.operands[1]), builtin("bool"));
    }
    const Value right = scalar(node.operands[1]);
    if (sign != "min" && sign != "max") return binary(sign, left, right);
    return binary("<", left, right).is_true() == (sign == "min") ? left : right;
  }

  const View& view_;
  unsigned depth_ = 0;
};

}  // namespace

Value evaluate(const Expression& expression, const View& view) {
  return Evaluator(view).of_whole(expression);
}

bool holds(const Expression& condition, const View& view) {
  return Evaluator(view).scalar(evaluate(condition, view), condition).is_true();
}

Value member_of(const Value& record, const Type::Member& member, const View& view) {
  Value part{.type = member.type,
             .is_set = record.is_set,
             .field = member.bits != 0 ? &member : nullptr,
             .trouble = record.trouble};
  if (record.address)
    part.address = *record.address + member.offset;
  else if (member.offset < sizeof record.bits)
    part.bits[0] = record.bits[member.offset / 8] >> (8 * (member.offset % 8));
  return view.referent(part);
}

Value element_of(const Value& array, std::uint64_t index) {
  const Type& type = array.plain();
  const std::uint64_t start = type.kind == Type::array ? array.address.value_or(0) : array.bits[0];
  return {.type = type.target,
          .address = start + index * type.target->bytes(),
          .trouble = array.trouble};
}

}  // namespace lab::inspector
