#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <set>

#include "inspector/expression.hpp"
#include "inspector/source_text.hpp"

namespace lab::inspector {
namespace {

constexpr std::size_t longest_expression = 2000;
constexpr unsigned deepest_expression = 100;

int precedence(const std::string& sign) {
  static const std::map<std::string, int> table{
      {"||", 1}, {"&&", 2}, {"|", 3},  {"^", 4},  {"&", 5},  {"==", 6}, {"!=", 6},
      {"<", 7},  {">", 7},  {"<=", 7}, {">=", 7}, {"<<", 8}, {">>", 8}, {"@", 9},
      {"+", 10}, {"-", 10}, {"*", 11}, {"/", 11}, {"%", 11}};
  const auto found = table.find(sign);
  return found == table.end() ? 0 : found->second;
}

Value character_literal(const std::string& text) {
  constexpr std::string_view escapes = "0nrt'\\";
  constexpr std::string_view meanings{"\0\n\r\t'\\", escapes.size()};
  if (text.size() == 3 && text[2] == '\'') return whole_value(builtin("char"), text[1]);
  if (text.size() == 4 && text[1] == '\\' && escapes.find(text[2]) != std::string_view::npos)
    return whole_value(builtin("char"), meanings[escapes.find(text[2])]);
  throw Mistake(fmt::format("{} is not one character.", text));
}

Value number_literal(const std::string& typed) {
  std::string text;
  for (const unsigned char c : typed)
    if (c != '\'') text += char(std::tolower(c));
  const char* end = text.data() + text.size();
  const int base = text.starts_with("0x")   ? 16
                   : text.starts_with("0b") ? 2
                   : text[0] == '0'         ? 8
                                            : 10;
  if (text.find_first_of(base == 16 ? ".p" : ".e") != std::string::npos) {
    char* stop = nullptr;
    const double number = std::strtod(text.c_str(), &stop);
    if (const std::string_view suffix = stop; suffix.empty() || suffix == "f")
      return real_value(builtin(suffix.empty() ? "double" : "float"), number);
  } else {
    std::uint64_t number = 0;
    const auto [stop, error] =
        std::from_chars(text.data() + (base == 16 || base == 2 ? 2 : 0), end, number, base);
    const std::string_view suffix(stop, end);
    if (error == std::errc{} && suffix.find_first_not_of("ul") == std::string_view::npos) {
      const bool has_u = suffix.find('u') != std::string_view::npos;
      const bool is_long = suffix.find('l') != std::string_view::npos ||
                           number > (has_u || base != 10 ? UINT32_MAX : INT32_MAX);
      const bool is_unsigned = has_u || number > (is_long ? INT64_MAX : INT32_MAX);
      return whole_value(
          builtin(fmt::format("{}{}", is_unsigned ? "unsigned " : "", is_long ? "long" : "int")),
          number);
    }
  }
  throw Mistake(fmt::format("{} is not a number that C could hold.", typed));
}

class Parser {
 public:
  explicit Parser(std::string_view text) : text_(text), words_(words_of(text)) {
    words_.push_back({"", 0, text.size()});
  }

  Expression whole() {
    if (peek().empty()) throw Mistake("An expression is missing.");
    Expression expression = choice();
    if (peek() == "++" || peek() == "--" || peek().ends_with('='))
      throw Mistake(
          "The debugger changes no values, since it could then not go back. To compare, use ==.");
    if (!peek().empty()) throw unexpected();
    return expression;
  }

 private:
  const std::string& peek() const { return words_[at_].text; }
  bool accept(std::string_view word) { return peek() == word && ++at_; }
  Mistake unexpected() const {
    if (peek().empty()) return Mistake("The expression ends too soon.");
    if (peek() == "$") return Mistake("Earlier results are not kept. Type the expression again.");
    return Mistake(fmt::format("A syntax error in the expression, near `{:.40}`.",
                               text_.substr(words_[at_].start)));
  }
  void expect(std::string_view word) {
    if (accept(word)) return;
    throw peek().empty() ? Mistake(fmt::format("A {} is missing at the end.", word)) : unexpected();
  }

  template <class... Operands>
  Expression node(std::size_t first, Expression::Kind kind, std::string word,
                  Operands... operands) const {
    Expression made{kind, std::move(word)};
    (made.operands.push_back(std::move(operands)), ...);
    const std::size_t start = words_[first].start;
    made.text = text_.substr(start, words_[at_ - 1].start + words_[at_ - 1].text.size() - start);
    return made;
  }

  Expression literal(std::size_t first, Value value) const {
    Expression made = node(first, Expression::literal, {});
    made.value = std::move(value);
    return made;
  }

  Expression cast(std::size_t first, const Type& type, Expression operand) const {
    Expression made = node(first, Expression::cast, {}, std::move(operand));
    made.value.type = &type;
    return made;
  }

  std::string qualified_name() {
    accept("::");
    std::string name;
    do {
      if (!words_[at_].is_name()) throw unexpected();
      name += (name.empty() ? "" : "::") + words_[at_++].text;
    } while (accept("::"));
    return name.starts_with("std::") ? name.substr(name.find("::") + 2) : name;
  }

  // cuda-gdb's @shared and its kin say nothing new, since every address here is generic.
  void skip_qualifiers() {
    while (accept("const") || accept("volatile") || accept("struct") ||
           (peek() == "@" && words_[at_ + 1].is_name() && (at_ += 2))) {
    }
  }

  const Type* basic_type() {
    std::multiset<std::string> said;
    for (; std::set<std::string>{"signed", "unsigned", "char", "short", "int", "long"}.contains(
             peek());
         ++at_)
      said.insert(peek());
    if (said.empty()) return words_[at_].is_name() ? type_named(qualified_name()) : nullptr;
    std::string name = said.count("long") > 1  ? "long long"
                       : said.contains("long") ? "long"
                                               : "int";
    for (const char* narrow : {"char", "short"})
      if (said.contains(narrow)) name = narrow;
    return &builtin(said.contains("unsigned") ? "unsigned " + name : name);
  }

  // Takes nothing unless a type comes next, and then `closing`.
  const Type* type_before(std::string_view closing) {
    const std::size_t first = at_;
    skip_qualifiers();
    const Type* type = basic_type();
    for (skip_qualifiers(); type && accept("*"); skip_qualifiers()) type = &pointer_to(*type);
    if (type && accept(closing)) return type;
    at_ = first;
    return nullptr;
  }

  Expression enclosed(std::string_view closing) {
    Expression inner = choice();
    expect(closing);
    return inner;
  }

  Expression call(std::size_t first, const std::string& name) {
    if (name != "min" && name != "max")
      throw Mistake(fmt::format("The debugger cannot call {}(). It knows only min and max.", name));
    Expression left = enclosed(",");
    Expression right = enclosed(")");
    return node(first, Expression::infix, name, std::move(left), std::move(right));
  }

  Expression primary() {
    const std::size_t first = at_;
    if (accept("(")) return enclosed(")");
    if (const Type* type = type_before("(")) return cast(first, *type, enclosed(")"));
    if (const Type* type = type_before("{")) return cast(first, *type, enclosed("}"));
    if (accept("static_cast") || accept("reinterpret_cast")) {
      const Type* type = accept("<") ? type_before(">") : nullptr;
      if (!type || !accept("(")) throw unexpected();
      return cast(first, *type, enclosed(")"));
    }
    const std::string& word = peek();
    if (accept("true") || accept("false"))
      return literal(first, whole_value(builtin("bool"), word == "true"));
    if (accept("nullptr") || accept("NULL"))
      return literal(first, whole_value(pointer_to(builtin("void")), 0));
    const bool is_character = word.starts_with('\'');
    if (is_character || (!words_[at_].is_name() && word.find_first_of("0123456789") < 2)) {
      ++at_;
      return literal(first, is_character ? character_literal(word) : number_literal(word));
    }
    const std::string name = qualified_name();
    return accept("(") ? call(first, name) : node(first, Expression::name, name);
  }

  Expression postfix() {
    const std::size_t first = at_;
    Expression left = primary();
    for (;;) {
      if (accept("[")) {
        Expression index = enclosed("]");
        left = node(first, Expression::element, {}, std::move(left), std::move(index));
      } else if (accept(".") || accept("->")) {
        const std::string name = qualified_name();
        if (peek() == "(") return call(first, name);
        left = node(first, Expression::member, name, std::move(left));
      } else {
        return left;
      }
    }
  }

  Expression prefixed() {
    const std::size_t first = at_;
    const bool is_size = accept("sizeof");
    if (accept("(")) {
      if (const Type* type = type_before(")"))
        return is_size ? literal(first, whole_value(builtin("unsigned long"), type->bytes()))
                       : cast(first, *type, nested(&Parser::prefixed));
      --at_;
    }
    const std::string sign = is_size ? "sizeof" : peek();
    if (!is_size && std::ranges::count(std::array{"-", "+", "!", "~", "*", "&"}, sign) == 0)
      return postfix();
    at_ += !is_size;
    Expression operand = nested(&Parser::prefixed);
    return node(first, Expression::prefix, sign, std::move(operand));
  }

  Expression infixed(int weakest) {
    const std::size_t first = at_;
    Expression left = nested(&Parser::prefixed);
    while (precedence(peek()) >= weakest) {
      const std::string& sign = words_[at_++].text;
      Expression right = infixed(precedence(sign) + 1);
      left = node(first, Expression::infix, sign, std::move(left), std::move(right));
    }
    return left;
  }

  Expression choice() {
    const std::size_t first = at_;
    Expression condition = infixed(1);
    if (!accept("?")) return condition;
    Expression yes = nested(&Parser::choice);
    expect(":");
    Expression no = nested(&Parser::choice);
    return node(first, Expression::choice, {}, std::move(condition), std::move(yes), std::move(no));
  }

  Expression nested(Expression (Parser::*rule)()) {
    if (++depth_ > deepest_expression)
      throw Mistake(fmt::format("The expression is nested more than {} deep.", deepest_expression));
    Expression inner = (this->*rule)();
    --depth_;
    return inner;
  }

  std::string_view text_;
  std::vector<Word> words_;  // The last is empty.
  std::size_t at_ = 0;
  unsigned depth_ = 0;
};

}  // namespace

Expression parse_expression(std::string_view text) {
  if (text.size() > longest_expression)
    throw Mistake(fmt::format("An expression may have {} characters.", longest_expression));
  return Parser(text).whole();
}

}  // namespace lab::inspector
