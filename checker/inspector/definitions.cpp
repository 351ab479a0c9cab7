#include "inspector/definitions.hpp"

#include <algorithm>

namespace lab::inspector {
namespace {

using Words = std::span<const Word>;

std::string joined(Words words) {
  std::string text;
  for (const Word& word : words)
    if (word.text != "\\") text += word.text + " ";
  return text;
}

bool has(Words words, const char* text) {
  return std::ranges::count(words, text, &Word::text) != 0;
}

// `head` is the statement up to the name, and `rest` all that follows that.
std::optional<std::string> constant_of(Words head, Words rest) {
  if (rest.size() < 2 || (rest[0].text != "=" && rest[0].text != "{")) return std::nullopt;
  if (!has(head, "const") && !has(head, "constexpr")) return std::nullopt;
  if (has(head, "(") || has(head, "template")) return std::nullopt;
  std::string type;
  for (std::size_t at = 0; at < head.size(); ++at) {
    const std::string& word = head[at].text;
    if (at + 1 < head.size() && (head[at + 1].text == "=" || head[at + 1].text == "{")) break;
    if (word == ":")
      type.clear();  // As after `public`.
    else if (word != "const" && word != "constexpr" && word != "static" && word != "inline" &&
             word != "auto")
      type += word + " ";
  }
  std::size_t end = 1;
  for (int depth = 0; end < rest.size(); ++end) {
    const std::string& word = rest[end].text;
    depth += (word == "(" || word == "{") - (word == ")" || word == "}");
    if (depth < 0 || (depth == 0 && (word == ";" || word == ","))) break;
  }
  return (type.empty() ? "(" : "(" + type + ")(") + joined(rest.subspan(1, end - 1)) + ")";
}

class Scanner {
 public:
  Scanner(Words words, const std::string& name) : words_(words), name_(name) {}

  std::vector<Definition> scan() {
    for (; at_ + 2 < words_.size(); ++at_) {
      const std::string& word = words_[at_].text;
      if (word == "#") {
        read_directive();
      } else if (word == "{") {
        open_brace();
      } else if (word == "}" && !braces_.empty()) {
        const Brace closed = braces_.back();
        braces_.pop_back();
        statement_ = closed.is_initialiser ? closed.statement : at_ + 1;
      } else if (word == ";") {
        statement_ = at_ + 1;
      } else if (name_.ends_with(word)) {
        read_constant();
      }
    }
    return found_;
  }

 private:
  struct Brace {
    std::optional<std::string> prefix;  // Such as "config::". None within a function.
    std::size_t statement;
    bool is_initialiser;
    bool is_enumeration;
  };

  Words head() const { return words_.subspan(statement_, at_ - statement_); }
  std::optional<std::string> prefix() const { return braces_.empty() ? "" : braces_.back().prefix; }
  bool is_conditional() const { return std::ranges::count(is_guard_, false) != 0; }

  void read_directive() {
    std::size_t end = at_ + 1;
    while (end < words_.size() &&
           (words_[end].line == words_[end - 1].line || words_[end - 1].text == "\\"))
      ++end;
    const std::string& directive = words_[at_ + 1].text;
    const Word& subject = words_[at_ + 2];
    if (directive.starts_with("if")) {
      is_guard_.push_back(directive == "ifndef" && end + 2 < words_.size() &&
                          words_[end + 1].text == "define" && words_[end + 2].text == subject.text);
    } else if (directive.starts_with("el") && !is_guard_.empty()) {
      is_guard_.back() = false;
    } else if (directive == "endif" && !is_guard_.empty()) {
      is_guard_.pop_back();
    } else if (directive == "define" && subject.text == name_ && end > at_ + 3) {
      const bool takes_arguments =
          words_[at_ + 3].text == "(" && words_[at_ + 3].start == subject.start + name_.size();
      const bool is_default =
          at_ >= 2 && words_[at_ - 2].text == "ifndef" && words_[at_ - 1].text == name_;
      if (!takes_arguments)
        found_.push_back(
            {joined(words_.subspan(at_ + 3, end - at_ - 3)), is_conditional(), is_default});
    }
    at_ = end - 1;
    statement_ = end;
  }

  void open_brace() {
    const Words before = head();
    const auto keyword = std::ranges::find_if(before, [](const Word& word) {
      return word.text == "namespace" || word.text == "struct" || word.text == "class" ||
             word.text == "enum" || word.text == "extern";
    });
    const bool is_function = has(before, "(");
    Brace brace{prefix(), statement_, keyword == before.end() && !is_function, has(before, "enum")};
    if (keyword == before.end() || is_function || has(before, "template")) brace.prefix.reset();
    if (brace.prefix) {
      std::string own;
      for (const Word& word : Words(keyword + 1, before.end())) {
        if (!word.is_name() && word.text != "::") break;
        if (word.text != "class" && word.text != "final") own += word.text;
      }
      if (!own.empty()) *brace.prefix += own + "::";
    }
    braces_.push_back(brace);
    statement_ = at_ + 1;
  }

  void read_constant() {
    const std::optional<std::string> within = prefix();
    if (!within || !("::" + *within + words_[at_].text).ends_with("::" + name_)) return;
    const Word as_if{"const"};
    const bool is_enumerator = !braces_.empty() && braces_.back().is_enumeration;
    if (const auto text =
            constant_of(is_enumerator ? Words(&as_if, 1) : head(), words_.subspan(at_ + 1)))
      found_.push_back({*text, is_conditional()});
  }

  Words words_;
  const std::string& name_;
  std::size_t at_ = 0;
  std::size_t statement_ = 0;
  std::vector<Brace> braces_;
  std::vector<bool> is_guard_;  // For each open #if.
  std::vector<Definition> found_;
};

}  // namespace

std::vector<Definition> definitions_in(std::span<const Word> words, const std::string& name) {
  return Scanner(words, name).scan();
}

}  // namespace lab::inspector
