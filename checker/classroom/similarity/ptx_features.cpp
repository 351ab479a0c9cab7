#include <cctype>
#include <map>
#include <span>

#include "classroom/similarity/features.hpp"
#include "support/text.hpp"

namespace lab::classroom::similarity {
namespace {

using Depths = std::array<Feature, 4>;  // The opcode alone, and then with more of what feeds it.

std::vector<std::string_view> words_of(std::string_view line) {
  constexpr std::string_view between = " \t,;[]{}()+|!@";
  std::vector<std::string_view> words;
  for (std::size_t at = 0; (at = line.find_first_not_of(between, at)) != std::string_view::npos;) {
    words.push_back(line.substr(at, line.find_first_of(between, at) - at));
    at += words.back().size();
  }
  return words;
}

// A constant or a special register counts as itself. Other names are the author's or the
// compiler's.
Feature leaf(std::string_view operand) {
  if (operand[0] == '%' && std::isdigit(static_cast<unsigned char>(operand.back())))
    return feature_of("register");
  return feature_of(operand.find_first_of("%-0123456789") == 0 ? operand : "symbol");
}

}  // namespace

Features dataflow_in(std::string_view ptx) {
  Features features;
  std::map<std::string_view, Depths> registers;
  for (const std::string_view whole : support::split_lines(ptx)) {
    if (whole == "{") registers.clear();
    const std::string_view line = support::trim(whole);
    std::vector<std::string_view> words = words_of(line);
    if (line.starts_with('@') && words.size() > 1) {
      words.push_back(words[0]);
      words.erase(words.begin());
    }
    if (words.empty()) continue;
    const std::string_view rest =
        support::trim(line.substr(words[0].data() - line.data() + words[0].size()));
    const bool has_result = words.size() > 1 && rest.find_first_of("%{") == 0;
    Depths depths{feature_of(words[0])};
    for (std::size_t depth = 1; depth < depths.size(); ++depth) {
      Feature operands = 0;  // A sum, so that their order does not count.
      for (const std::string_view operand : std::span(words).subspan(has_result ? 2 : 1)) {
        const auto made = registers.find(operand);
        operands += made == registers.end() ? leaf(operand) : made->second[depth - 1];
      }
      depths[depth] = joined(depths[0], operands);
      features.insert(depths[depth]);
    }
    if (has_result) registers[words[1]] = depths;
  }
  return features;
}

}  // namespace lab::classroom::similarity
