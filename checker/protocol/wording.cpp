#include "protocol/wording.hpp"

#include <fmt/args.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <stdexcept>

namespace lab::protocol {
namespace {

struct Entry {
  const char* id;
  Severity severity;
  const char* kind;
  const char* title;
  const char* message;
  const char* advice;
};

constexpr std::array entries{
#define LAB_DIAGNOSTIC(id, severity, ...) Entry{#id, Severity::severity, __VA_ARGS__},
#include "protocol/diagnostics/all.inc"
};

constexpr std::array advice_texts{
    "",
#define LAB_ADVICE(id, text) (text),
#include "protocol/diagnostics/all.inc"
};

std::string array_text(const Element& element) {
  if (element.array.empty() && element.unit == Element::local) return "that array";
  return element.array.empty() ? "the buffer" : "`" + element.array + "`";
}

std::string element_text(const Element& element) {
  if (element.unit == Element::bytes)
    return fmt::format("byte {} of {}", element.index, array_text(element));
  if (element.array.empty())
    return fmt::format("element {} of a {}", element.index,
                       element.unit == Element::local ? "local array" : "buffer");
  if (element.unit == Element::scalar) return element.array;
  return fmt::format("{}[{}]", element.array, element.index);
}

}  // namespace

std::set<std::string> finding_kinds() {
  std::set<std::string> kinds{"crash"};
  for (const Entry& entry : entries)
    if (entry.kind[0] != '{') kinds.insert(entry.kind);
  for (const char* obstacle : {"limit", "unsupported"}) kinds.erase(obstacle);
  return kinds;
}

Words words_for(const Diagnostic& diagnostic) try {
  fmt::dynamic_format_arg_store<fmt::format_context> arguments;
  for (const auto& [name, value] : diagnostic.arguments)
    arguments.push_back(fmt::arg(name.c_str(), value));
  if (diagnostic.element) {
    arguments.push_back(fmt::arg("array", array_text(*diagnostic.element)));
    arguments.push_back(fmt::arg("element", element_text(*diagnostic.element)));
  }
  const auto fill = [&](const char* text) { return fmt::vformat(text, arguments); };
  const Entry& entry = entries.at(std::size_t(diagnostic.id));
  std::string id = entry.id;
  std::ranges::replace(id, '_', '-');
  return {.id = id,
          .severity = entry.severity,
          .kind = fill(entry.kind),
          .title = fill(entry.title),
          .message = fill(entry.message),
          .advice = fill(diagnostic.advice == Advice::usual
                             ? entry.advice
                             : advice_texts.at(std::size_t(diagnostic.advice)))};
} catch (const fmt::format_error& error) {
  throw std::out_of_range(error.what());
}

}  // namespace lab::protocol
