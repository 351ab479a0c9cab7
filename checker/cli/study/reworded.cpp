#include "cli/study/reworded.hpp"

#include <nlohmann/json.hpp>

#include "config.hpp"
#include "support/files.hpp"

namespace lab::cli {

std::string as_first_worded(std::string text) {
  const auto file = std::filesystem::path(config::root) / "lessons/reworded.json";
  const nlohmann::json changes =
      nlohmann::json::parse(support::read_file(file).value_or(""), nullptr, false);
  if (!changes.is_array()) return text;  // An assignment's copy has none.
  for (const nlohmann::json& change : changes) {
    const std::string now = change.at("now");
    if (const std::size_t at = text.find(now); at != std::string::npos)
      text.replace(at, now.size(), change.at("was").get<std::string>());
  }
  return text;
}

}  // namespace lab::cli
