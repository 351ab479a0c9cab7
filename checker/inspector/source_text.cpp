#include "inspector/source_text.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <span>

namespace lab::inspector {
namespace {

bool is_letter(unsigned char c) { return std::isalnum(c) || c == '_' || c >= 0x80; }
bool is_digit(char c) { return c >= '0' && c <= '9'; }

std::size_t word_length(std::string_view rest) {
  std::size_t end = 1;
  if (is_digit(rest[0]) || (rest[0] == '.' && rest.size() > 1 && is_digit(rest[1]))) {
    const bool is_hex = rest.starts_with("0x") || rest.starts_with("0X");
    for (; end < rest.size(); ++end) {
      const bool follows_exponent = std::tolower(rest[end - 1]) == (is_hex ? 'p' : 'e');
      const bool is_sign = follows_exponent && (rest[end] == '-' || rest[end] == '+');
      if (!is_letter(rest[end]) && rest[end] != '.' && rest[end] != '\'' && !is_sign) break;
    }
  } else if (is_letter(rest[0])) {
    while (end < rest.size() && is_letter(rest[end])) ++end;
  } else if (rest[0] == '"' || rest[0] == '\'') {
    while (end < rest.size() && rest[end] != rest[0] && rest[end] != '\n')
      end += rest[end] == '\\' ? 2 : 1;
    ++end;
  } else {
    constexpr std::array pairs{"::", "->", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||",
                               "++", "--", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^="};
    end += std::ranges::count(pairs, rest.substr(0, 2));
  }
  return std::min(end, rest.size());
}

// Splits what follows a '<' at its own commas, up to the '>' that closes it.
std::vector<std::span<const Word>> list_after(std::span<const Word> words) {
  std::vector<std::span<const Word>> items;
  std::size_t first = 0;
  int depth = 0;
  for (std::size_t at = 0; at < words.size() && depth >= 0; ++at) {
    const std::string& word = words[at].text;
    depth += (word == "<" || word == "(") - (word == ">" || word == ")") - 2 * (word == ">>");
    if (depth > 0 || (depth == 0 && word != ",")) continue;
    items.push_back(words.subspan(first, at - first));
    first = at + 1;
  }
  return items;
}

}  // namespace

bool Word::is_name() const { return !text.empty() && is_letter(text[0]) && !is_digit(text[0]); }

std::vector<Word> words_of(std::string_view text) {
  std::vector<Word> words;
  unsigned line = 1;
  for (std::size_t at = 0, length = 0; at < text.size(); at += length) {
    const std::string_view rest = text.substr(at);
    if (rest.starts_with("//"))
      length = std::min(rest.find('\n'), rest.size());
    else if (rest.starts_with("/*"))
      length = std::min(rest.find("*/", 2), rest.size()) + 2;
    else if (length = word_length(rest); !std::isspace(static_cast<unsigned char>(rest[0])))
      words.push_back({std::string(rest.substr(0, length)), line, at});
    line += unsigned(std::ranges::count(rest.substr(0, length), '\n'));
  }
  return words;
}

std::vector<std::pair<std::string, bool>> SourceText::names_on(unsigned line) const {
  std::vector<std::pair<std::string, bool>> names;
  for (const Word& word : std::ranges::equal_range(words_, line, {}, &Word::line)) {
    const std::string before = &word == &words_.front() ? "" : (&word - 1)->text;
    if (!word.is_name() || before == "." || before == "->") continue;
    auto name = std::ranges::find(names, word.text, &std::pair<std::string, bool>::first);
    if (name == names.end()) name = names.emplace(name, word.text, false);
    name->second |= &word == &words_.back() || (&word + 1)->text != "=";
  }
  return names;
}

std::optional<SourceText::Assignment> SourceText::assignment_on(unsigned line) const {
  const auto assigns = [](const Word& word) {
    return word.text == "=" || word.text == "|=" || word.text == "&=" || word.text == "^=";
  };
  auto [first, last] = std::ranges::equal_range(words_, line, {}, &Word::line);
  // The statement may have begun on an earlier line.
  if (std::none_of(first, last, assigns))
    while (first != words_.begin() && first[-1].text.find_first_of(";{}") != 0) --first;
  const auto sign = std::find_if(first, last, assigns);
  if (std::count_if(first, last, assigns) != 1 || sign - words_.begin() < 2 || !sign[-1].is_name())
    return std::nullopt;
  const std::string& before = sign[-2].text;
  if (before == "bool" || before == "auto") return Assignment{sign[-1].text, sign[-1].line};
  if (std::ranges::count(std::array{";", "{", "}", ")", "else"}, before) == 0) return std::nullopt;
  return Assignment{sign[-1].text};
}

std::vector<std::string> SourceText::template_parameters(unsigned line) const {
  auto word = std::ranges::lower_bound(words_, line, {}, &Word::line);
  while (word != words_.end() && word != words_.begin() && word->text != "template" &&
         word[-1].text != ";" && word[-1].text != "}" && word[-1].text != "{")
    --word;
  while (word != words_.end() && word->text != "template" && word->line <= line) ++word;
  std::vector<std::string> names;
  if (words_.end() - word < 2 || word->line > line) return names;
  for (const std::span<const Word> item : list_after({word + 2, words_.end()})) {
    const auto end = std::ranges::find(item, "=", &Word::text);
    names.push_back(end == item.begin() ? "" : end[-1].text);
  }
  return names;
}

std::vector<std::string> template_arguments(const std::string& instance) {
  const std::vector<Word> words =
      words_of(std::string_view(instance).substr(instance.find('<') + 1));
  std::vector<std::string> arguments;
  for (const std::span<const Word> item : list_after(words)) {
    arguments.emplace_back();
    for (const Word& word : item) arguments.back() += word.text + " ";
  }
  return arguments;
}

}  // namespace lab::inspector
