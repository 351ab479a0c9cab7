#include "report/layout.hpp"

#include <algorithm>
#include <cctype>

#include "support/text.hpp"

namespace lab::report {

std::string printable(std::string_view text) {
  std::string safe;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    // In UTF-8 the second set of control characters is C2 80 to C2 9F.
    const bool wide_control =
        byte == 0xC2 && i + 1 < text.size() && static_cast<unsigned char>(text[i + 1]) < 0xA0;
    i += wide_control;
    if (byte == '\t')
      safe += ' ';
    else
      safe += wide_control || (std::iscntrl(byte) && byte != '\n') ? '?' : char(byte);
  }
  return safe;
}

std::string wrap(std::string_view text, std::size_t indent, std::size_t width) {
  const std::size_t room = std::max(width, indent + 30) - indent;
  std::string wrapped;
  while (!text.empty()) {
    std::size_t end = std::min(text.find('\n'), text.size());
    if (end > room && text[0] != ' ') {
      const std::size_t space = text.rfind(' ', room);
      end = space != std::string_view::npos ? space : std::min(end, text.find(' '));
    }
    wrapped += text.substr(0, end);
    text.remove_prefix(std::min(end + 1, text.size()));
    if (!text.empty()) wrapped += "\n" + std::string(text[0] == '\n' ? 0 : indent, ' ');
  }
  return wrapped;
}

std::string quote(std::string_view line) {
  constexpr std::size_t longest_quote = 160;
  if (line.size() <= longest_quote) return printable(line);
  std::size_t end = longest_quote;
  while ((line[end] & 0xC0) == 0x80 && end > 0) --end;  // Not within a character.
  return printable(line.substr(0, end)) + "...";
}

std::string counted(std::uint64_t count, std::string_view noun) {
  return support::grouped(count) + " " + std::string(noun) + (count == 1 ? "" : "s");
}

std::string shell_word(const std::string& text) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) || std::string_view("/._-+=,").find(char(c)) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return text;
  std::string quoted = "'";
  for (const char c : text) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

}  // namespace lab::report
