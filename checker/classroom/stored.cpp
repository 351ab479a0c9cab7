#include "classroom/stored.hpp"

#include <fmt/format.h>

#include "support/files.hpp"
#include "support/text.hpp"

namespace lab::classroom {
namespace {

constexpr unsigned stored_format = 1;

}  // namespace

std::optional<nlohmann::json> read_stored(const std::filesystem::path& file) {
  nlohmann::json document = nlohmann::json::parse(
      support::normalise_source(support::read_file(file).value_or("")), nullptr, false);
  if (!document.is_object()) return std::nullopt;
  if (document["format"] > stored_format)
    throw support::UsageError(fmt::format("{} was written by a newer Kernel Lab. Use that one.",
                                          support::shown_path(file)));
  return document;
}

void write_stored(const std::filesystem::path& file, nlohmann::json document) {
  document["format"] = stored_format;
  update_file(file, document.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n");
}

void update_file(const std::filesystem::path& file, const std::string& bytes) {
  if (support::read_file(file) == bytes) return;
  create_directories(file.parent_path());
  support::replace_file(file, bytes);
}

}  // namespace lab::classroom
