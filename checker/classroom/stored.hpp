// The files of a results folder. Each appears whole or not at all.
#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>
#include <optional>

namespace lab::classroom {

// Nothing if it is missing or damaged. Throws UsageError if its format is newer.
std::optional<nlohmann::json> read_stored(const std::filesystem::path& file);
void write_stored(const std::filesystem::path& file, nlohmann::json document);

void update_file(const std::filesystem::path& file, const std::string& bytes);  // If it differs.

}  // namespace lab::classroom
