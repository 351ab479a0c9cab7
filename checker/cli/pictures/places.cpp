#include "cli/pictures/places.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "cli/output.hpp"
#include "report/layout.hpp"
#include "support/files.hpp"

namespace lab::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::array<std::string_view, 8> source_extensions{".cu",  ".cuh", ".c",   ".cc",
                                                            ".cpp", ".h",   ".hpp", ".inl"};

bool is_source(const fs::path& file) {
  return std::ranges::count(source_extensions, file.extension().string()) != 0;
}

}  // namespace

void require_picture_path(std::string_view option, const fs::path& picture,
                          std::string_view extension, const fs::path& source) {
  if (picture == "-") return;
  std::error_code ignored;
  const fs::path target = fs::weakly_canonical(picture, ignored);  // Through any link.
  const auto refuse = [&](std::string_view what) {
    throw support::UsageError(fmt::format("{} would overwrite {}: {}. Name a {} file.", option,
                                          what, report::printable(picture.string()), extension));
  };
  if (equivalent(picture, source, ignored) || is_source(picture) || is_source(target))
    refuse("source code");
  if (const std::string old = support::read_file(target).value_or("");
      !old.empty() && target.extension() != extension &&
      !old.starts_with(extension == ".html" ? "<!doctype html>" : "{\""))
    refuse("a file of another kind");
  require_report_path(picture, source);
}

}  // namespace lab::cli
