#include "cli/study/typeset.hpp"

#include <fmt/format.h>

#include "support/text.hpp"

namespace lab::cli {
namespace {

// How many bytes fit in so many columns. `used` is set to the columns that they fill.
std::size_t fitting(std::string_view text, std::size_t width, std::size_t& used) {
  used = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\x1b')
      i = std::min(text.find('m', i), text.size());
    else if (const bool begins_character = (text[i] & 0xC0) != 0x80; !begins_character)
      continue;
    else if (used == width)
      return i;
    else
      ++used;
  }
  return text.size();
}

std::size_t fitting(std::string_view text, std::size_t width) {
  std::size_t used = 0;
  return fitting(text, width, used);
}

// Later parts of a line stand under its last column, or else under its first word.
std::size_t hanging_indent(std::string_view line, std::size_t width) {
  const std::size_t gap = line.substr(0, fitting(line, width / 3)).rfind("  ");
  if (gap == none) return 0;
  return std::min(columns(line.substr(0, line.find_first_not_of(' ', gap))), width / 3);
}

// A line that is too wide only for the gap before its right-hand part gives up some of the gap.
std::string tightened(std::string line, std::size_t width) {
  const std::size_t excess = std::max(columns(line), width) - width;
  const std::size_t gap = line.find(std::string(excess + 2, ' '), line.find_first_not_of(' '));
  return gap == none ? line : line.erase(gap, excess);
}

}  // namespace

std::string paint(std::string_view text, Look look, const report::Style& style) {
  if (!style.colour || look == Look::plain || text.empty()) return std::string(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", int(look), text);
}

std::size_t columns(std::string_view text) {
  std::size_t used = 0;
  fitting(text, none, used);
  return used;
}

std::string fold(std::string_view line, std::size_t width, std::string_view indent) {
  const std::size_t later_room = std::max(width, columns(indent) + 1) - columns(indent);
  std::string folded;
  for (std::size_t room = width; fitting(line, room) < line.size(); room = later_room) {
    const std::size_t first_word = line.find_first_not_of(' ');
    std::size_t space = line.rfind(' ', fitting(line, room));
    if (space == none || space < first_word) space = line.find(' ', first_word);
    const std::size_t next_word = line.find_first_not_of(' ', space);
    if (next_word == none) break;
    folded += fmt::format("{}\n{}", line.substr(0, line.find_last_not_of(' ', space) + 1), indent);
    line.remove_prefix(next_word);
  }
  return folded.append(line);
}

std::vector<std::string> rows_of(std::string_view text, std::size_t width) {
  std::vector<std::string> rows;
  for (const std::string_view line : support::split_lines(text)) {
    const std::string folded = fold(tightened(std::string(line), width), width,
                                    std::string(hanging_indent(line, width), ' '));
    if (folded.empty()) rows.emplace_back();
    for (std::string_view rest : support::split_lines(folded))
      for (; !rest.empty(); rest.remove_prefix(rows.back().size()))
        rows.emplace_back(rest.substr(0, fitting(rest, std::max<std::size_t>(width, 1))));
  }
  return rows;
}

}  // namespace lab::cli
