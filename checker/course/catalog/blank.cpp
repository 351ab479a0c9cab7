#include "course/catalog/blank.hpp"

#include <fmt/format.h>

#include "course/catalog/outline.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace lab::course {
namespace {

using Outline = std::vector<Declaration>;

// The lesson's own code, which calls the learner's.
struct Callers {
  std::string cases;
  std::set<std::string> names;  // In the harness and the example.
};

Callers callers_of(const Lesson& lesson) {
  Callers callers;
  for (const auto& [name, text] : code_in(lesson.folder)) callers.cases += text;
  for (const auto& file : {lesson.harness, lesson.example})
    if (file) callers.names.merge(identifiers_in(code_of(support::read_file(*file).value_or(""))));
  return callers;
}

std::string head_of(const Declaration& function) { return function.code.substr(0, function.body); }

// A host function that nothing in the starter calls can only be there for the lab.
bool is_called_by_lab(const Declaration& function, const Outline& outline, const Callers& callers) {
  if (function.body == 0) return false;
  const std::string name = function.name();
  if (callers.names.contains(name)) return true;
  const std::set<std::string> head = identifiers_in(head_of(function));
  for (const char* word : {"__global__", "__device__", "static", "template", "operator"})
    if (head.contains(word)) return false;
  const auto calls_it = [&](const Declaration& other) {
    return other.name() != name && identifiers_in(other.code).contains(name);
  };
  return callers.cases.find('"' + name + '"') != std::string::npos ||
         std::ranges::none_of(outline, calls_it);
}

// A TODO is about the starter's mistake.
std::string contract_in(const std::string& comment) {
  const std::size_t todo = comment.find("// TODO");
  return todo == std::string::npos ? comment : comment.substr(0, todo);
}

std::string emptied(const Declaration& function) {
  const std::string head = head_of(function);
  const std::string result = head.substr(0, head.find(function.name() + "("));
  const bool is_void =
      identifiers_in(result).contains("void") && result.find('*') == std::string::npos;
  return fmt::format("{}{{\n  // TODO: Write this.\n{}}}", function.text.substr(0, function.body),
                     is_void ? "" : "  return {};\n");
}

// What is left of each declaration. It is empty for those that the interface does not need.
std::vector<std::string> interface_in(const Outline& outline, const Callers& callers) {
  std::vector<std::string> kept(outline.size());
  std::set<std::string> needed = callers.names;
  // A declaration needs only those above it.
  for (std::size_t i = outline.size(); i-- > 0;) {
    const Declaration& item = outline[i];
    const std::string name = item.name();
    const bool is_setting = item.is_directive() ? name.empty() : item.code.starts_with("using n");
    if (is_called_by_lab(item, outline, callers))
      kept[i] = emptied(item);
    else if (is_setting || needed.contains(name))
      kept[i] = item.text;
    if (!item.is_directive()) needed.merge(identifiers_in(code_of(kept[i])));
  }
  return kept;
}

}  // namespace

std::optional<std::string> blank_of(const Lesson& lesson) {
  if (!lesson.can_be_blank) return std::nullopt;
  std::string starter =
      support::normalise_source(support::read_file(lesson.starter()).value_or(""));
  const Outline outline = outline_of(starter);
  const Callers callers = callers_of(lesson);
  if (std::ranges::none_of(outline, [&](const Declaration& item) {
        return is_called_by_lab(item, outline, callers);
      }))
    return std::nullopt;
  if (lesson.is_challenge() && !identifiers_in(code_of(starter)).contains("__global__"))
    return starter;

  const std::vector<std::string> kept = interface_in(outline, callers);
  std::string blank = fmt::format(
      "// Lesson {0}, from its contract alone. README.md says how it is graded: ./lab check {0}\n",
      lesson.number);
  bool follows_directive = true;
  for (std::size_t i = 0; i < outline.size(); ++i) {
    if (kept[i].empty()) continue;
    const bool is_directive = outline[i].is_directive();
    if (!is_directive || !follows_directive) blank += "\n";
    blank += (is_directive ? "" : contract_in(outline[i].comment)) + kept[i] + "\n";
    follows_directive = is_directive;
  }
  return blank;
}

}  // namespace lab::course
