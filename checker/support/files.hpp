#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "support/errors.hpp"

namespace lab::support {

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
// By their names alone, so neither may have a link or a "..".
bool lies_in(const std::filesystem::path& path, const std::filesystem::path& folder);
// Relative to the working folder, if it is inside that.
std::string shown_path(const std::filesystem::path& file);

}  // namespace lab::support
