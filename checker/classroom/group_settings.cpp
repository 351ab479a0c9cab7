// Partial credit, the groups' shares and the hidden cases of an assignment file.
#include <fmt/format.h>

#include "classroom/settings.hpp"
#include "config.hpp"
#include "course/catalog/lesson_id.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace lab::classroom {
namespace {

constexpr std::size_t most_hidden_sizes = 100;

std::vector<std::vector<std::size_t>> sizes_in(const toml::array& list) {
  const auto side = [](const toml::node& node) {
    if (!node.is_integer() || node.value_or(std::int64_t{0}) < 0)
      throw BadSetting(node,
                       "Hidden sizes are whole numbers, as in [97, 4099]; or for a matrix, lists "
                       "of them, as in [[97, 13], [1, 4099]].");
    return std::size_t(node.value_or(std::int64_t{0}));
  };
  if (list.empty() || list.size() > most_hidden_sizes)
    throw BadSetting(list, fmt::format("A hidden group has 1 to {} sizes.", most_hidden_sizes));
  std::vector<std::vector<std::size_t>> sizes;
  for (const toml::node& size : list) {
    std::vector<std::size_t>& sides = sizes.emplace_back();
    if (const toml::array* several = size.as_array())
      std::ranges::transform(*several, std::back_inserter(sides), side);
    else
      sides.push_back(side(size));
  }
  return sizes;
}

bool is_handed_out(const fs::path& file, const Assignment& assignment) {
  const fs::path root = fs::weakly_canonical(config::root);
  for (const fs::path& whole : {root / "checker", root / "docs", root / "lessons/common"})
    if (support::lies_in(file, whole)) return true;
  return std::ranges::any_of(assignment.parts, [&](const Assignment::Part& part) {
    return fs::equivalent(file.parent_path(), part.lesson.folder);
  });
}

HiddenGroup hidden_group_in(const std::string& name, const toml::node& node, const fs::path& beside,
                            const Assignment& assignment) {
  if (const toml::array* list = node.as_array()) return {name, sizes_in(*list)};
  const fs::path file = beside / node.value_or("");
  if (!node.is_string() || !fs::is_regular_file(file))
    throw BadSetting(node,
                     node.is_string()
                         ? support::shown_path(file) + " is not there."
                         : "A hidden group is a list of sizes, or the name of a file of cases.");
  if (is_handed_out(fs::canonical(file), assignment))
    throw BadSetting(node, fmt::format("{} would go into the students' copy with its folder. Keep "
                                       "it beside the assignment's file.",
                                       support::shown_path(file)));
  return {name, {}, fs::canonical(file)};
}

// Gives each entry of the tables [NAME.05], [NAME.06] and so on, with its part.
template <class Read>
void for_each_group(const toml::table& settings, const char* name, Assignment& assignment,
                    Read read) {
  const toml::node* tables = settings.get(name);
  if (!tables) return;
  for (const auto& [key, value] : table_in(*tables, name)) {
    const std::string lesson = support::lower(std::string(key.str()));
    const auto part = std::ranges::find_if(assignment.parts, [&](const Assignment::Part& which) {
      return which.lesson.number == course::id_typed_as(lesson) ||
             which.lesson.folder.filename() == lesson;
    });
    if (part == assignment.parts.end() || !value.is_table())
      throw BadSetting(value, fmt::format("The heading must name one of [lessons], as in [{}.{}].",
                                          name, assignment.parts[0].lesson.number));
    for (const auto& [group, entry] : table_in(value, name))
      read(*part, std::string(group.str()), entry);
  }
}

}  // namespace

void read_groups(const toml::table& settings, const fs::path& beside, Assignment& assignment) {
  for (Assignment::Part& part : assignment.parts)
    part.cases.partial_credit = flag_in(settings, "partial_credit", false);
  for_each_group(settings, "hidden", assignment,
                 [&](Assignment::Part& part, const std::string& name, const toml::node& entry) {
                   part.cases.hidden.push_back(hidden_group_in(name, entry, beside, assignment));
                 });
  for_each_group(settings, "groups", assignment,
                 [&](Assignment::Part& part, const std::string& name, const toml::node& entry) {
                   if (!flag_in(settings, "partial_credit", true))
                     throw BadSetting(entry,
                                      "Shares need partial credit, which is turned off above.");
                   part.cases.partial_credit = true;
                   part.shares[name] = number_in(entry, "A group's share", most_points);
                 });
}

}  // namespace lab::classroom
