#include <cctype>
#include <map>
#include <span>
#include <utility>

#include "classroom/similarity/features.hpp"
#include "classroom/tokens.hpp"
#include "support/text.hpp"

namespace lab::classroom::similarity {
namespace {

using Names = std::set<std::string_view>;

constexpr std::size_t words_in_a_phrase = 4;
constexpr std::size_t longest_declaration = 13;  // Tokens. A longer one is a function's head.

const Names types{"auto",   "bool",  "char",     "dim3", "double",  "float", "float2",
                  "float4", "half",  "int",      "int2", "int4",    "long",  "short",
                  "signed", "uint4", "unsigned", "void", "typename"};
const Names keywords{"blockDim",
                     "blockIdx",
                     "break",
                     "case",
                     "class",
                     "continue",
                     "default",
                     "do",
                     "else",
                     "enum",
                     "extern",
                     "false",
                     "for",
                     "gridDim",
                     "if",
                     "INFINITY",
                     "namespace",
                     "nullptr",
                     "reinterpret_cast",
                     "return",
                     "sizeof",
                     "static_cast",
                     "struct",
                     "switch",
                     "template",
                     "threadIdx",
                     "true",
                     "typedef",
                     "using",
                     "volatile",
                     "warpSize",
                     "while"};
// They can be added or dropped at no cost.
const Names ornaments{
    "const", "constexpr", "static",       "inline",         "std", "::", "(", ")", "else",
    "for",   "while",     "__restrict__", "__forceinline__"};

bool looks_like_type(const Token& token) {
  return types.contains(token.text) || token.text.ends_with("_t");
}

class Parsed {
 public:
  explicit Parsed(std::string_view source) : tokens_(tokens_of(source)) {
    for (std::size_t i = 1; i + 1 < tokens_.size(); ++i) {
      const Token& next = tokens_[i + 1];
      if (next.is("(") && next.partner + 1 < tokens_.size() && tokens_[next.partner + 1].is("{"))
        defined_.insert(tokens_[i].text);
      if (tokens_[i - 1].is_any({"struct", "class", "using"})) own_types_.insert(tokens_[i].text);
      // A variable may be named as a library's would be: half, cuda_sum, index_t.
      if (looks_like_type(tokens_[i - (i > 1 && tokens_[i - 1].is("*") ? 2 : 1)]) &&
          tokens_[i].kind == Token::word && next.is_any({"=", ";", "[", ",", ")"}) &&
          !tokens_[i].is_any({"int", "long", "char", "short", "double"}))
        declared_.insert(tokens_[i].text);
    }
  }

  // With or without braces, a loop's or a branch's head is apart from its body. A for has three.
  std::vector<std::vector<std::size_t>> statements() const {
    std::vector<std::vector<std::size_t>> all(1);
    std::size_t head_end = SIZE_MAX;
    for (std::size_t i = 0; i < tokens_.size(); ++i) {
      const Token& token = tokens_[i];
      if (token.is("(") && i > 0 && tokens_[i - 1].is_any({"if", "for", "while", "constexpr"}))
        head_end = token.partner;
      if (token.is(";") || is_block_brace(i) || i == head_end) {
        if (!all.back().empty()) all.emplace_back();
      } else if (!ornaments.contains(token.text) && !token.is_any({"{", "}"})) {
        all.back().push_back(i);
      }
    }
    if (all.back().empty()) all.pop_back();
    return all;
  }

  bool is_own_name(std::size_t i) const {
    const Token& token = tokens_[i];
    if (declared_.contains(token.text) && !is_member(i)) return true;
    const bool is_component = is_member(i) && token.is_any({"x", "y", "z", "w"});
    const bool is_library =
        i + 1 < tokens_.size() && tokens_[i + 1].is("(") && !defined_.contains(token.text);
    return token.kind == Token::word && !looks_like_type(token) && !keywords.contains(token.text) &&
           !is_component && !is_library && !token.text.starts_with("__") &&
           !token.text.starts_with("FLT_") && !token.text.starts_with("cuda");
  }

  // And not that of a cast, or of sizeof.
  bool is_declared_type(std::size_t i) const {
    return (own_types_.contains(tokens_[i].text) ||
            (looks_like_type(tokens_[i]) && !is_own_name(i))) &&
           !tokens_[i + 1].is_any({")", "{", "("});
  }
  // Functions, types and members may be declared in any order.
  bool is_variable(std::size_t i) const {
    return is_own_name(i) && !defined_.contains(tokens_[i].text) &&
           !own_types_.contains(tokens_[i].text) && !is_member(i);
  }

  // A sum, so that a + b is b + a, and a > b is b < a.
  Feature shape_of(std::span<const std::size_t> statement) const {
    Feature sum = 0;
    for (const std::size_t i : statement) {
      const Token& token = tokens_[i];
      sum += feature_of(is_own_name(i)   ? "name"
                        : token.is(">")  ? "<"
                        : token.is(">=") ? "<="
                                         : token.text);
    }
    return sum;
  }

  const Token& operator[](std::size_t i) const { return tokens_[i]; }

 private:
  bool is_member(std::size_t i) const { return i > 0 && tokens_[i - 1].is_any({".", "->"}); }

  // And not an initialiser's.
  bool is_block_brace(std::size_t i) const {
    const std::size_t close = std::max(i, tokens_[i].partner);
    return tokens_[i].is_any({"{", "}"}) &&
           (close == 0 || tokens_[close - 1].is_any({";", "{", "}"}));
  }

  std::vector<Token> tokens_;
  Names declared_;
  Names own_types_;
  Names defined_;
};

void add_phrases(std::string_view gap, Features& phrases) {
  std::vector<Feature> words;
  for (const std::string_view line : support::split_lines(gap)) {
    std::string word;
    if (support::trim(line).starts_with('#')) continue;
    for (const unsigned char c : support::lower(std::string(line)) + ' ') {
      if (std::isalnum(c) || c >= 0x80)
        word += char(c);
      else if (!word.empty())
        words.push_back(feature_of(std::exchange(word, {})));
    }
  }
  for (std::size_t i = 0; i + words_in_a_phrase <= words.size(); ++i) {
    Feature phrase = 0;
    for (const Feature word : std::span(words).subspan(i, words_in_a_phrase))
      phrase = joined(phrase, word);
    phrases.insert(phrase);
  }
}

}  // namespace

std::vector<Statement> statements_in(std::string_view source) {
  const Parsed parsed(source);
  std::vector<Statement> all;
  for (const std::vector<std::size_t>& tokens : parsed.statements()) {
    const std::string_view last = parsed[tokens.back()].text;
    all.push_back({parsed.shape_of(tokens),
                   std::size_t(parsed[tokens[0]].text.data() - source.data()),
                   std::size_t(last.data() - source.data()) + last.size()});
  }
  return all;
}

Features uses_in(std::string_view source) {
  const Parsed parsed(source);
  Features uses;
  std::map<std::string_view, Feature> declarations;
  for (const std::vector<std::size_t>& tokens : parsed.statements()) {
    const Feature shape = parsed.shape_of(tokens);
    for (std::size_t at = 0; at < tokens.size(); ++at) {
      const std::size_t i = tokens[at];
      if (!parsed.is_variable(i)) continue;
      const std::size_t before = at > 1 && parsed[tokens[at - 1]].is_any({"*", "&"}) ? 2 : 1;
      if (at > 0 && parsed.is_declared_type(tokens[at - before]))
        declarations[parsed[i].text] =
            tokens.size() <= longest_declaration
                ? shape
                : parsed.shape_of(std::span(tokens).subspan(at - before, before));
      else if (declarations.contains(parsed[i].text))
        uses.insert(joined(declarations.at(parsed[i].text), shape));
    }
  }
  return uses;
}

Features phrases_in(std::string_view source) {
  Features phrases;
  std::size_t at = 0;
  for (const Token& token : tokens_of(source)) {
    const auto begin = std::size_t(token.text.data() - source.data());
    add_phrases(source.substr(at, begin - at), phrases);
    at = begin + token.text.size();
  }
  add_phrases(source.substr(at), phrases);
  return phrases;
}

}  // namespace lab::classroom::similarity
