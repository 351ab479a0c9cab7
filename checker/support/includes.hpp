// The headers that a source file includes in quotes, directly or through each other.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lab::support {

struct SourceFile {
  std::filesystem::path path;
  std::string bytes;
};

// Nothing for a header that is not the user's, or is not there.
using FindHeader = std::function<std::optional<SourceFile>(const std::filesystem::path& includer,
                                                           std::string_view name)>;

// Each once, in the order in which the preprocessor meets them.
std::vector<SourceFile> headers_of(const SourceFile& source, const FindHeader& find);

}  // namespace lab::support
