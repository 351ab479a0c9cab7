#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lab::support {

// Between two of iconv's encodings; nothing if the bytes are not in the first.
std::optional<std::string> convert(std::string bytes, const char* from, const char* to);
bool is_utf8(const std::string& text);
// Source as editors save it, with no byte order mark and with plain line ends.
std::string normalise_source(std::string bytes);

std::vector<std::string_view> split_lines(std::string_view text);
std::string_view trim(std::string_view text);
// What a line such as #include "sum.cuh" names. For any other line, it is empty.
std::string_view quoted_include(std::string_view line);
std::string lower(std::string text);         // ASCII only.
std::string digest(std::string_view bytes);  // The same on every machine. No proof against forgery.
std::string grouped(std::uint64_t number);   // "1,000,003"
// Those of `names` that are nearest to what was typed, if any is near.
std::vector<std::string> nearest(const std::string& typed, const std::vector<std::string>& names);
}  // namespace lab::support
