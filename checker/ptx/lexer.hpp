#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace lab::ptx {

struct Token {
  enum Kind : std::uint8_t { end, name, directive, number, string, punctuation };
  Kind kind = end;
  std::string_view text;  // A directive comes without its dot, a string without its quotes.
};

// A number as written. Its bits depend on the type of the instruction that uses it.
struct Literal {
  enum Kind : std::uint8_t { integer, float32, float64 };
  Kind kind = integer;
  std::uint64_t bits = 0;

  std::uint64_t as_float(unsigned bytes) const;
};

// Splits PTX into tokens, with one of lookahead. Every failure throws ptx::Error.
class Lexer {
 public:
  explicit Lexer(std::string_view text, std::uint32_t first_line = 1);

  const Token& peek() const { return next_; }
  std::uint32_t line();  // Of the next token.
  Token take();
  std::string_view take(Token::Kind kind);
  bool at(char punctuation) const;
  bool accept(char punctuation);
  void expect(char punctuation);
  bool accept_directive(std::string_view name);
  Literal literal();
  std::uint64_t integer(std::uint64_t limit = UINT32_MAX);
  std::int64_t signed_offset();  // "+4", "+-4", "-4" or nothing.

  void skip_past(char punctuation);
  std::string_view skip_braces();  // Returns the text from '{' to its '}'.
  [[noreturn]] void fail(const std::string& why) const;

 private:
  void skip_blanks();
  void advance();

  std::string_view text_;
  std::size_t position_ = 0;
  std::size_t counted_ = 0;  // Lines have been counted up to here.
  std::uint32_t line_;
  Token next_;
};

}  // namespace lab::ptx
