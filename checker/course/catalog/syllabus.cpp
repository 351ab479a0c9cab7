#include "course/catalog/syllabus.hpp"

#include <fmt/format.h>

#include "course/catalog/settings.hpp"
#include "support/files.hpp"

namespace lab::course {
namespace {

std::vector<toml::table> named_tables(const toml::table& file, std::string_view key) {
  if (!file.contains(key)) return {};
  if (!file[key].is_array_of_tables())
    throw std::runtime_error(fmt::format("each {0} must begin with [[{0}]]", key));
  std::vector<toml::table> tables;
  for (const toml::node& node : *file[key].as_array()) {
    const toml::table& table = tables.emplace_back(*node.as_table());
    unknown_keys(table, {"name", "lessons"}, true);
    if (table["name"].value_or(std::string()).empty())
      throw std::runtime_error(fmt::format("each {} needs a `name`", key));
  }
  return tables;
}

}  // namespace

Syllabus::Place Syllabus::place_of(const Lesson& lesson) const {
  const auto found = places.find(lesson.folder.filename());
  return found == places.end() ? Place{} : found->second;
}

Syllabus load_syllabus(const std::filesystem::path& course) {
  const std::filesystem::path path = course / "lessons/course.toml";
  try {
    const toml::table file = read_settings(path);
    unknown_keys(file, {"part", "path"}, true);
    Syllabus syllabus;
    for (const toml::table& part : named_tables(file, "part")) {
      const toml::table* lessons = part["lessons"].as_table();
      if (!lessons) throw std::runtime_error("each part needs a table [part.lessons]");
      for (const auto& [folder, needs] : *lessons)
        syllabus.places[std::string(folder.str())] = {part["name"].value_or(""),
                                                      strings(*lessons, folder.str())};
    }
    for (const toml::table& way : named_tables(file, "path"))
      syllabus.paths.push_back({way["name"].value_or(""), strings(way, "lessons")});
    return syllabus;
  } catch (const toml::parse_error& error) {
    throw support::CannotJudge(fmt::format("{}:{}: {}.", support::shown_path(path),
                                           error.source().begin.line, error.description()));
  } catch (const std::runtime_error& error) {
    throw support::CannotJudge(fmt::format("{}: {}.", support::shown_path(path), error.what()));
  }
}

}  // namespace lab::course
