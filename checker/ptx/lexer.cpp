#include "ptx/lexer.hpp"

#include <algorithm>
#include <bit>
#include <charconv>

#include "ptx/error.hpp"

namespace lab::ptx {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_word(char c) {
  return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$';
}

template <class T, class... Base>
bool parse_whole(std::string_view text, T& value, Base... base) {
  const char* last = text.data() + text.size();
  const auto result = std::from_chars(std::to_address(text.begin()), last, value, base...);
  return result.ec == std::errc{} && result.ptr == last;
}

bool parse_literal(std::string_view text, Literal& out) {
  const char prefix = text.size() > 2 && text[0] == '0' ? char(text[1] | 0x20) : '\0';
  if (prefix == 'f' || prefix == 'd') {
    out.kind = prefix == 'f' ? Literal::float32 : Literal::float64;
    return parse_whole(text.substr(2), out.bits, 16);
  }
  if (text.ends_with('U')) text.remove_suffix(1);
  if (prefix == 'x') return parse_whole(text.substr(2), out.bits, 16);
  if (prefix == 'b') return parse_whole(text.substr(2), out.bits, 2);
  if (parse_whole(text, out.bits, text.starts_with('0') ? 8 : 10)) return true;
  double value = 0;
  if (!parse_whole(text, value)) return false;
  out = {Literal::float64, std::bit_cast<std::uint64_t>(value)};
  return true;
}

}  // namespace

std::uint64_t Literal::as_float(unsigned bytes) const {
  if (kind == (bytes == 4 ? float32 : float64) || bytes < 4) return bits;
  double value = std::bit_cast<double>(bits);
  if (kind == integer) value = double(std::int64_t(bits));
  if (kind == float32) value = std::bit_cast<float>(std::uint32_t(bits));
  return bytes == 4 ? std::bit_cast<std::uint32_t>(float(value))
                    : std::bit_cast<std::uint64_t>(value);
}

Lexer::Lexer(std::string_view text, std::uint32_t first_line) : text_(text), line_(first_line) {
  advance();
}

std::uint32_t Lexer::line() {
  line_ += std::uint32_t(std::ranges::count(text_.substr(counted_, position_ - counted_), '\n'));
  counted_ = position_;
  return line_;
}

void Lexer::skip_blanks() {
  while (position_ < text_.size()) {
    const std::string_view rest = text_.substr(position_);
    if (static_cast<unsigned char>(rest[0]) <= ' ')
      ++position_;
    else if (rest.starts_with("//"))
      position_ += std::min(rest.find('\n'), rest.size());
    else if (rest.starts_with("/*"))
      position_ += std::min(rest.find("*/", 2), rest.size() - 2) + 2;
    else
      return;
  }
}

void Lexer::advance() {
  skip_blanks();
  const std::string_view rest = text_.substr(position_);
  const auto peek = [&](std::size_t i) { return i < rest.size() ? rest[i] : '\0'; };
  std::size_t length = 1;
  if (rest.empty()) {
    next_ = {Token::end, rest};
    return;
  }
  if (rest[0] == '"') {
    while (length < rest.size() && rest[length] != '"') length += rest[length] == '\\' ? 2 : 1;
    if (length >= rest.size()) fail("a string has no end");
    next_ = {Token::string, rest.substr(1, length++ - 1)};
  } else if (is_digit(rest[0])) {
    const bool decimal = !is_word(peek(1)) || is_digit(peek(1)) || (peek(1) | 0x20) == 'e';
    const auto exponent_sign = [&] {
      return decimal && (peek(length) == '-' || peek(length) == '+') &&
             (rest[length - 1] | 0x20) == 'e';
    };
    while (is_word(peek(length)) || peek(length) == '.' || exponent_sign()) ++length;
    next_ = {Token::number, rest.substr(0, length)};
  } else if (rest[0] == '.' && is_word(peek(1))) {
    while (is_word(peek(length)) || rest.substr(length).starts_with("::"))
      length += peek(length) == ':' ? 2 : 1;
    next_ = {Token::directive, rest.substr(1, length - 1)};
  } else if (is_word(rest[0]) || rest[0] == '%') {
    while (is_word(peek(length))) ++length;
    next_ = {Token::name, rest.substr(0, length)};
  } else {
    next_ = {Token::punctuation, rest.substr(0, 1)};
  }
  position_ += length;
}

Token Lexer::take() {
  if (next_.kind == Token::end) fail("the text ends too soon");
  const Token token = next_;
  advance();
  return token;
}

std::string_view Lexer::take(Token::Kind kind) {
  if (next_.kind != kind) fail("unexpected '" + std::string(next_.text) + "'");
  return take().text;
}

bool Lexer::at(char punctuation) const {
  return next_.kind == Token::punctuation && next_.text[0] == punctuation;
}

bool Lexer::accept(char punctuation) {
  if (!at(punctuation)) return false;
  advance();
  return true;
}

void Lexer::expect(char punctuation) {
  if (!accept(punctuation))
    fail(std::string("expected '") + punctuation + "' before '" + std::string(next_.text) + "'");
}

bool Lexer::accept_directive(std::string_view name) {
  if (next_.kind != Token::directive || next_.text != name) return false;
  advance();
  return true;
}

Literal Lexer::literal() {
  const bool negative = accept('-');
  const std::string_view text = take(Token::number);
  Literal value;
  if (!parse_literal(text, value)) fail("'" + std::string(text) + "' is not a number");
  if (negative && value.kind == Literal::integer)
    value.bits = -value.bits;
  else if (negative)
    value.bits ^= std::uint64_t{1} << (value.kind == Literal::float32 ? 31 : 63);
  return value;
}

std::uint64_t Lexer::integer(std::uint64_t limit) {
  const Literal value = literal();
  if (value.kind != Literal::integer || value.bits > limit) fail("a number is out of range");
  return value.bits;
}

std::int64_t Lexer::signed_offset() {
  return accept('+') || at('-') ? std::int64_t(integer(UINT64_MAX)) : 0;
}

void Lexer::skip_past(char punctuation) {
  while (!accept(punctuation)) take();
}

std::string_view Lexer::skip_braces() {
  const char* first = next_.text.data();
  expect('{');
  for (std::size_t depth = 1;;) {
    depth += at('{');
    depth -= at('}');
    const Token token = take();
    if (depth == 0) return {first, token.text.data() + 1};
  }
}

void Lexer::fail(const std::string& why) const {
  const auto line = 1 + std::ranges::count(text_.substr(0, position_), '\n');
  throw Error("PTX line " + std::to_string(line) + ": " + why);
}

}  // namespace lab::ptx
