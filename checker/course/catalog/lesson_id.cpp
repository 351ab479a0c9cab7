#include "course/catalog/lesson_id.hpp"

#include "config.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace lab::course {
namespace {

std::size_t leading_digits(std::string_view id) {
  return std::min(id.find_first_not_of("0123456789"), id.size());
}

}  // namespace

std::string id_of(const std::filesystem::path& folder) {
  const std::string name = folder.filename();
  return name.substr(0, name.find('-'));
}

std::string id_typed_as(std::string_view name) {
  constexpr std::string_view prefix = "lesson";
  std::string id = support::lower(std::string(name));
  if (id.starts_with(prefix)) id.erase(0, prefix.size());
  return leading_digits(id) == 1 ? "0" + id : id;
}

bool is_challenge_id(std::string_view id) {
  return id.size() > 1 && leading_digits(id) == id.size() - 1 && id.back() >= 'a' &&
         id.back() <= 'z';
}

const std::set<std::string>& stock_folders() {
  static const std::set<std::string> names = [] {
    const std::string list =
        support::read_file(std::filesystem::path(config::root) / "lessons/stock.txt").value_or("");
    std::set<std::string> found;
    for (const std::string_view line : support::split_lines(list))
      if (!support::trim(line).empty() && !line.starts_with('#'))
        found.emplace(support::trim(line));
    return found;
  }();
  return names;
}

bool is_stock(const std::filesystem::path& folder) {
  return stock_folders().contains(folder.filename());
}

}  // namespace lab::course
