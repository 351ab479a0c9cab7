#include "support/text.hpp"

#include <fmt/format.h>
#include <iconv.h>

#include <algorithm>
#include <map>

namespace lab::support {
namespace {

// Letters added, dropped, changed, or swapped with a neighbour.
std::size_t slips_between(const std::string& a, const std::string& b) {
  std::vector slips(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  for (std::size_t i = 0; i <= a.size(); ++i)
    for (std::size_t j = 0; j <= b.size(); ++j) {
      std::size_t& least = slips[i][j] = std::max(i, j);
      if (i == 0 || j == 0) continue;
      least = std::min(
          {slips[i - 1][j] + 1, slips[i][j - 1] + 1, slips[i - 1][j - 1] + (a[i - 1] != b[j - 1])});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        least = std::min(least, slips[i - 2][j - 2] + 1);
    }
  return slips[a.size()][b.size()];
}

}  // namespace

std::optional<std::string> convert(std::string bytes, const char* from, const char* to) {
  iconv_t converter = iconv_open(to, from);
  if (reinterpret_cast<std::intptr_t>(converter) == -1) return std::nullopt;
  std::string text(bytes.size() * 4, '\0');
  char* in = bytes.data();
  char* out = text.data();
  std::size_t in_left = bytes.size();
  std::size_t out_left = text.size();
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  text.resize(text.size() - out_left);
  return in_left == 0 ? std::optional(text) : std::nullopt;
}

bool is_utf8(const std::string& text) { return convert(text, "UTF-8", "UTF-16").has_value(); }

std::string normalise_source(std::string bytes) {
  // Windows' "Unicode" files. Anything that does not convert is left for the compiler to refuse.
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF"))
    bytes = convert(bytes, "UTF-16", "UTF-8").value_or(bytes);
  else if (bytes.size() >= 4 && bytes[0] != 0 && bytes[1] == 0 && bytes[3] == 0)
    bytes = convert(bytes, "UTF-16LE", "UTF-8").value_or(bytes);
  std::string text;
  for (std::size_t i = bytes.starts_with("\xEF\xBB\xBF") ? 3 : 0; i < bytes.size(); ++i) {
    if (bytes[i] != '\r')
      text += bytes[i];
    else if (bytes[i + 1] != '\n')
      text += '\n';
  }
  return text;
}

std::vector<std::string_view> split_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, text.find('\n')));
    text.remove_prefix(std::min(text.size(), lines.back().size() + 1));
  }
  return lines;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(blanks)));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string lower(std::string text) {
  for (char& c : text)
    if (c >= 'A' && c <= 'Z') c += 'a' - 'A';
  return text;
}

std::string_view quoted_include(std::string_view line) {
  for (const std::string_view word : {"#", "include", "\""}) {
    line = trim(line);
    if (!line.starts_with(word)) return {};
    line.remove_prefix(word.size());
  }
  const std::size_t end = line.find('"');
  return end == std::string_view::npos ? std::string_view() : line.substr(0, end);
}

std::vector<std::string> nearest(const std::string& typed, const std::vector<std::string>& names) {
  const std::string word = lower(typed);
  std::map<std::size_t, std::vector<std::string>> by_slips;
  for (const std::string& name : names) {
    const bool abbreviates = word.size() >= 3 && name.starts_with(word);
    const std::size_t slips = abbreviates ? 1 : slips_between(word, name);
    if (slips <= (word.size() < 5 ? 1U : 2U)) by_slips[slips].push_back(name);
  }
  return by_slips.empty() ? std::vector<std::string>{} : by_slips.begin()->second;
}

std::string digest(std::string_view bytes) {
  std::uint64_t hash = 0xcbf29ce484222325;  // FNV-1a
  for (const unsigned char byte : bytes) hash = (hash ^ byte) * 0x100000001b3;
  return fmt::format("{:016x}", hash);
}

std::string grouped(std::uint64_t number) {
  if (number < 1000) return std::to_string(number);
  return fmt::format("{},{:03}", grouped(number / 1000), number % 1000);
}

}  // namespace lab::support
