#include "judge/repair.hpp"

#include <toml++/toml.h>

#include "judge/text.hpp"

namespace lab::judge {

Repair repair_of(const Lesson& lesson) {
  toml::table settings;
  try {
    settings = toml::parse(normalise_source(read_file(lesson.folder / "lesson.toml").value_or("")));
  } catch (const toml::parse_error&) {
    return {};  // It has changed since load_lesson(), whose job it is to complain.
  }
  Repair repair{settings["blank"].value_or(true), {}};
  if (const toml::array* titles = settings["later_findings"].as_array())
    for (const toml::node& title : *titles)
      if (title.is_string()) repair.later_findings.push_back(title.ref<std::string>());
  return repair;
}

}  // namespace lab::judge
