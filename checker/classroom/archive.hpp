// Reading a stranger's folders and archives, without unpacking them or following a link.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>

#include "judge/verdict.hpp"

namespace lab::classroom {

struct Entry {
  enum Kind : std::uint8_t { file, folder, link };

  std::vector<std::string> path;  // In UTF-8, and never empty.
  Kind kind = file;
  std::function<std::optional<std::string>(std::size_t most)> read;  // Nothing if it is larger.
};
using Visit = std::function<void(const Entry&)>;

// An archive that is damaged or dangerous. The message names it, and the entry.
struct Refused : support::UsageError {
  using support::UsageError::UsageError;
};

bool has_archive_library();
bool is_archive_name(const std::string& name);

// `enters` says whether to look inside a folder. An archive's entries are all visited.
void walk(const std::filesystem::path& folder_or_archive, const Visit& visit,
          const std::function<bool(const std::filesystem::path&)>& enters);
void walk_archive_in(const std::string& bytes, const std::string& name, const Visit& visit);

void write_zip(const std::filesystem::path& zip, const std::filesystem::path& folder);
void write_zip(const std::filesystem::path& zip, const std::map<std::string, std::string>& files);

}  // namespace lab::classroom
