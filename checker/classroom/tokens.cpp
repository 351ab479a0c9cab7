#include "classroom/tokens.hpp"

#include <cctype>
#include <string>

namespace lab::classroom {
namespace {

bool is_word_character(unsigned char c) { return std::isalnum(c) || c == '_' || c >= 0x80; }
bool is_digit_at(std::string_view text, std::size_t at) {
  return at < text.size() && text[at] >= '0' && text[at] <= '9';
}

std::size_t length_through(std::string_view rest, std::string_view end, std::size_t from) {
  const std::size_t at = rest.find(end, from);
  return at == std::string_view::npos ? rest.size() : at + end.size();
}

// Up to a character that no backslash escapes, or the end of the line.
std::size_t length_until(std::string_view rest, char end) {
  std::size_t at = 1;
  while (at < rest.size() && rest[at] != end && rest[at] != '\n') at += rest[at] == '\\' ? 2 : 1;
  return std::min(at + (at < rest.size() && rest[at] != '\n'), rest.size());
}

// Of white space or a comment.
std::size_t blank_length(std::string_view rest) {
  if (rest.starts_with("//")) return length_until(rest, '\n');
  if (rest.starts_with("/*")) return length_through(rest, "*/", 2);
  if (rest.starts_with("\\\n")) return 2;
  return std::isspace(static_cast<unsigned char>(rest[0])) ? 1 : 0;
}

Token first_token(std::string_view rest) {
  if (rest[0] == '"' || rest[0] == '\'')
    return {Token::literal, rest.substr(0, length_until(rest, rest[0]))};
  if (is_digit_at(rest, rest[0] == '.' ? 1 : 0)) {
    std::size_t at = 1;
    while (at < rest.size() && (is_word_character(rest[at]) || rest[at] == '.' || rest[at] == '\''))
      ++at;
    return {Token::number, rest.substr(0, at)};
  }
  if (is_word_character(rest[0])) {
    const auto length =
        std::size_t(std::ranges::find_if_not(rest, is_word_character) - rest.begin());
    const Token word{Token::word, rest.substr(0, length)};
    if (!word.is_any({"R", "LR", "uR", "UR", "u8R"}) || !rest.substr(length).starts_with('"'))
      return word;
    const std::string delimiter(rest.substr(length + 1, rest.find('(') - length - 1));
    return {Token::literal, rest.substr(0, length_through(rest, ")" + delimiter + '"', length))};
  }
  for (const std::string_view symbol :
       {"<<<", ">>>", "<<=", ">>=", "<=>", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||",
        "++",  "--",  "+=",  "-=",  "*=",  "/=", "%=", "&=", "|=", "^=", "->", "::"})
    if (rest.starts_with(symbol)) return {Token::symbol, rest.substr(0, symbol.size())};
  return {Token::symbol, rest.substr(0, 1)};
}

void pair_brackets(std::vector<Token>& tokens) {
  std::vector<std::size_t> open;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    tokens[i].partner = i;
    if (tokens[i].is_any({"(", "[", "{"})) open.push_back(i);
    if (!tokens[i].is_any({")", "]", "}"}) || open.empty()) continue;
    std::swap(tokens[i].partner, tokens[open.back()].partner);
    open.pop_back();
  }
}

// Only a compiler can be sure. `f(a < b, c > d)` is taken for a template, which does no harm.
void mark_template(std::vector<Token>& tokens, std::size_t open) {
  int depth = 0;
  for (std::size_t i = open; i + 1 < tokens.size(); i = tokens[i].partner + 1) {
    const Token& token = tokens[i];
    const bool is_reference = token.is("&&") && tokens[i + 1].is_any({">", ">>", ","});
    if (token.partner < i || (token.is_any({";", "?", "&&", "||", "<<<"}) && !is_reference)) return;
    if (token.is("<")) ++depth;
    if (token.is_any({">", ">>", ">>>"})) depth -= int(token.text.size());
    if (depth < 0) return;
    if (depth > 0) continue;
    for (std::size_t inside = open; inside <= i; ++inside) tokens[inside].in_template = true;
    return;
  }
}

}  // namespace

std::vector<Token> tokens_of(std::string_view source) {
  std::vector<Token> tokens;
  bool in_directive = false;
  while (!source.empty()) {
    std::size_t length = blank_length(source);
    if (source[0] == '\n') in_directive = false;
    if (length == 0) {
      const Token token = first_token(source);
      in_directive |= token.is("#");
      if (!in_directive) tokens.push_back(token);
      length = token.text.size();
    }
    source.remove_prefix(length);
  }
  pair_brackets(tokens);
  for (std::size_t i = 1; i < tokens.size(); ++i)
    if (tokens[i].is("<") && tokens[i - 1].kind == Token::word) mark_template(tokens, i);
  return tokens;
}

}  // namespace lab::classroom
