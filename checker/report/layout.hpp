// Setting text for a terminal.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace lab::report {

// A learner's text cannot move the cursor or change the colours.
std::string printable(std::string_view text);
// Breaks lines at spaces, and indents all but the first. A line that begins with a space is code.
std::string wrap(std::string_view text, std::size_t indent, std::size_t width);
std::string quote(std::string_view line);  // Printable, and cut short if it is long.
std::string counted(std::uint64_t count, std::string_view noun);  // "1,024 blocks"
std::string shell_word(const std::string& text);

}  // namespace lab::report
