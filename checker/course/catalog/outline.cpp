#include "course/catalog/outline.hpp"

#include <cctype>
#include <regex>

#include "support/text.hpp"

namespace lab::course {
namespace {

constexpr const char* white_space = " \t\n";
constexpr std::size_t longest_head = 2000;  // std::regex recurses once a character.

bool is_of_a_name(char c) { return std::isalnum(static_cast<unsigned char>(c)) || c == '_'; }

std::size_t end_of_literal(const std::string& source, std::size_t quote) {
  std::size_t at = quote + 1;
  while (at < source.size() && source[at] != source[quote] && source[at] != '\n')
    at += source[at] == '\\' ? 2 : 1;
  return std::min(at, source.size());
}

std::size_t end_of_directive(const std::string& code, std::size_t at) {
  at = code.find('\n', at);
  while (at != std::string::npos && code[at - 1] == '\\') at = code.find('\n', at + 1);
  return std::min(at, code.size());
}

// What comes before a declaration's braces, less the words that have parentheses of their own.
std::string plain_head(const std::string& code) {
  static const std::regex extras(
      R"((__launch_bounds__|__align__|alignas|__attribute__)\s*\(([^()]|\([^()]*\))*\))"
      R"(|\[\[[^\]]*\]\]|template\s*<[^>]*>)");
  return std::regex_replace(code.substr(0, std::min(code.find('{'), longest_head)), extras, " ");
}

bool opens_a_function(const std::string& code) {
  const std::string head = plain_head(code);
  return head.find('(') < head.find('=') || identifiers_in(head).contains("operator");
}

// Sets `body`, if it is a function.
std::size_t end_of_declaration(const std::string& code, std::size_t start, std::size_t& body) {
  bool ends_at_brace = false;
  int depth = 0;
  for (std::size_t at = start; at < code.size(); ++at) {
    if (code[at] == '{' && depth == 0) {
      const std::string head = code.substr(start, at - start);
      if (opens_a_function(head)) body = at - start;
      ends_at_brace = body != 0 || identifiers_in(head).contains("namespace");
    }
    depth += (code[at] == '{' || code[at] == '(') - (code[at] == '}' || code[at] == ')');
    if (depth <= 0 && code[at] == (ends_at_brace ? '}' : ';')) return at + 1;
  }
  return code.size();
}

// What stands between two declarations, from its last empty line on.
std::string comment_in(std::string_view gap) {
  // Its first line is the end of the declaration before.
  gap.remove_prefix(std::min(gap.find('\n'), gap.size()));
  const std::size_t empty_line = gap.rfind("\n\n");
  const std::string_view comment =
      support::trim(empty_line == std::string::npos ? gap : gap.substr(empty_line));
  return comment.empty() ? "" : std::string(comment) + "\n";
}

}  // namespace

std::string Declaration::name() const {
  static const std::regex named(R"((?:struct|class|union|enum(?:\s+class)?|namespace))"
                                R"(\s+(\w+)\s*(?:$|[:;]))");
  static const std::regex macro(R"(^#\s*define\s+(\w+))");
  static const std::regex declared(R"((\w+)\s*(?:[(=\[;]|$))");
  std::smatch part;
  const std::string head = plain_head(code);
  if (is_directive()) return std::regex_search(head, part, macro) ? part.str(1) : "";
  // A typedef's name follows its braces.
  const std::size_t brace = code.rfind('}');
  if (code.starts_with("typedef") && brace != std::string::npos) {
    const std::string tail = code.substr(brace, longest_head);
    return std::regex_search(tail, part, declared) ? part.str(1) : "";
  }
  return std::regex_search(head, part, named) || std::regex_search(head, part, declared)
             ? part.str(1)
             : "";
}

std::string code_of(const std::string& source) {
  std::string code = source;
  const auto blank_out = [&](std::size_t from, std::size_t to) {
    for (; from < to; ++from)
      if (code[from] != '\n') code[from] = ' ';
    return to;
  };
  for (std::size_t at = 0; at < source.size();) {
    // The mark in 1'000 opens no literal.
    const bool is_quote =
        source[at] == '"' || (source[at] == '\'' && (at == 0 || !is_of_a_name(source[at - 1])));
    if (source.compare(at, 2, "//") == 0)
      at = blank_out(at, std::min(source.find('\n', at), source.size()));
    else if (source.compare(at, 2, "/*") == 0)
      at = blank_out(at, std::min(source.find("*/", at + 2), source.size() - 2) + 2);
    else if (is_quote)
      at = blank_out(at + 1, end_of_literal(source, at)) + 1;
    else
      ++at;
  }
  return code;
}

std::set<std::string> identifiers_in(const std::string& code) {
  std::set<std::string> names;
  for (auto at = code.begin(); (at = std::find_if(at, code.end(), is_of_a_name)) != code.end();) {
    const auto end = std::find_if_not(at, code.end(), is_of_a_name);
    names.emplace(at, end);
    at = end;
  }
  return names;
}

std::vector<Declaration> outline_of(const std::string& source) {
  const std::string code = code_of(source);
  std::vector<Declaration> outline;
  for (std::size_t end = 0, start = code.find_first_not_of(white_space); start != std::string::npos;
       start = code.find_first_not_of(white_space, end)) {
    Declaration& next = outline.emplace_back();
    next.comment = comment_in((end == 0 ? "\n" : "") + source.substr(end, start - end));
    end = code[start] == '#' ? end_of_directive(code, start)
                             : end_of_declaration(code, start, next.body);
    next.text = source.substr(start, end - start);
    next.code = code.substr(start, end - start);
  }
  return outline;
}

}  // namespace lab::course
