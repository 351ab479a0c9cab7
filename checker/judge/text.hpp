#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "judge/temporary.hpp"  // Lessons find it through this header.
#include "judge/verdict.hpp"

namespace lab::judge {

// The whole of a regular file; nothing if it cannot be read.
std::optional<std::string> read_file(const std::filesystem::path& file);
void write_file(const std::filesystem::path& file, std::string_view bytes);
// A reader finds the old bytes or the new, never a part, even after a crash.
void replace_file(const std::filesystem::path& file, std::string_view bytes);
CannotJudge cannot_write(const std::filesystem::path& file, int error);

// Throws UsageError unless this is a file that can be read.
void require_source(const std::filesystem::path& file);
// Absolute, with no link or ".." among its folders.
std::filesystem::path full_path(const std::filesystem::path& file);

// Between two of iconv's encodings; nothing if the bytes are not in the first.
std::optional<std::string> convert(std::string bytes, const char* from, const char* to);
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
// Relative to the working folder, if it is inside that.
std::string shown_path(const std::filesystem::path& file);

}  // namespace lab::judge
