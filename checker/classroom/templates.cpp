#include "classroom/templates.hpp"

#include "config.hpp"
#include "support/files.hpp"

namespace lab::classroom {

void write_from_template(const std::string& name, const std::filesystem::path& file,
                         const std::map<std::string, std::string>& values) {
  const auto pattern =
      std::filesystem::path(config::root) / "checker/classroom/templates" / (name + ".in");
  support::require_source(pattern);
  std::string text = support::read_file(pattern).value_or("");
  for (std::size_t at = 0; (at = text.find('@', at)) != std::string::npos;) {
    const std::size_t length = text.find('@', at + 1) - at - 1;
    const auto value = values.find(text.substr(at + 1, length));
    if (value != values.end()) text.replace(at, length + 2, value->second);
    at += value != values.end() ? value->second.size() : 1;
  }
  create_directories(file.parent_path());
  support::write_file(file, text);
  permissions(file, status(pattern).permissions() | std::filesystem::perms::owner_write);
}

}  // namespace lab::classroom
