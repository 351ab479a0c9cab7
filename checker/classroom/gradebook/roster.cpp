#include "classroom/gradebook/roster.hpp"

#include <set>

#include "support/text.hpp"

namespace lab::classroom {
namespace {

using Roster = std::map<std::size_t, Enrolled>;

constexpr std::size_t longest_status = 300;

// Moodle takes the signs out of a name, to make a folder's.
std::string letters_of(const std::string& name) {
  std::string letters = support::lower(name);
  std::erase_if(letters, [](unsigned char c) { return c < 0x80 && !std::isalnum(c); });
  return letters;
}

void read_status(const std::string& cell, Enrolled& row) {
  static const std::regex late(R"(((?:\d+ [a-z]+ )*)late\b)");
  const std::string status = support::lower(cell.substr(0, longest_status));
  row.extended = status.find("extension granted") != std::string::npos;
  std::smatch part;
  row.late = std::regex_search(status, part, late);
  if (row.late) row.late_by = duration_in(part[1]).value_or(0);
  // Nothing had come by then, so whatever has come since is late.
  row.late |= status.find("overdue") != std::string::npos;
}

// The worksheet has no group's number, so only its name can join it with a folder. A name that
// fits two groups, or two folders, joins none.
std::map<std::string, std::string> submissions_by_group(const Sheet& sheet, std::size_t column,
                                                        const Students& students) {
  std::map<std::string, std::set<std::string>> spellings;
  for (const std::string& group : sheet.cells_below(column))
    spellings[letters_of(group)].insert(group);
  std::map<std::string, std::vector<std::string>> claims;
  for (const auto& [id, student] : students) {
    const auto groups = spellings.find(letters_of(student.name));
    if (student.source != Student::moodle || groups == spellings.end()) continue;
    if (groups->second.size() == 1)
      claims[*groups->second.begin()].push_back(id);
    else if (groups->second.contains(student.name))
      claims[student.name].push_back(id);
  }
  std::map<std::string, std::string> joined;
  for (const auto& [group, ids] : claims)
    if (ids.size() == 1) joined[group] = ids[0];
  return joined;
}

// In another language, it is the column in which the folders' names stand, and not as people's.
std::optional<std::size_t> column_of_groups(const Sheet& sheet, const Layout& layout,
                                            const Students& students) {
  if (const auto column = sheet.column_headed({"group", "gruppe", "groupe", "grupo", "gruppo"}))
    return column;
  for (std::size_t column = 0; column < sheet.columns(); ++column) {
    if (column == layout.ids || column == layout.names) continue;
    const std::vector<std::string> cells = sheet.cells_below(column);
    std::map<std::string, std::string> joined = submissions_by_group(sheet, column, students);
    const std::size_t named = joined.size();
    std::size_t by_number_too = 0;
    for (std::size_t row = sheet.header_row + 1; row < sheet.table.rows(); ++row)
      if (const std::string id = layout.id_in(sheet.table.at(row, layout.ids)); !id.empty())
        by_number_too += joined[sheet.table.at(row, column)] == id;
    if (2 * named > students.size() && by_number_too < named &&
        std::set(cells.begin(), cells.end()).size() < cells.size())
      return column;
  }
  return std::nullopt;
}

// A folder's number may be a group's, so it is a participant's only if the name agrees.
void join_groups(Roster& roster, const Sheet& sheet, std::size_t column, const Students& students) {
  const std::map<std::string, std::string> joined = submissions_by_group(sheet, column, students);
  for (auto& [index, row] : roster) {
    row.in_team = !joined.empty();
    row.group = sheet.table.at(index, column);
    if (row.in_team) {
      row.submission = joined.contains(row.group) ? joined.at(row.group) : "";
    } else if (!row.submission.empty() && !is_named_as(row, students.at(row.submission))) {
      row.submission.clear();
    }
  }
}

std::string name_in(const Sheet& sheet, const Layout& layout, std::size_t row) {
  const std::string name(
      support::trim(sheet.at(row, layout.first_names) + " " + sheet.at(row, layout.names)));
  return support::is_utf8(name) ? name : "";
}

}  // namespace

bool is_named_as(const Enrolled& row, const Student& student) {
  const std::string folder = letters_of(student.name);
  return row.name.empty() ? folder.ends_with("participant")
                          : folder.find(letters_of(row.name)) != std::string::npos;
}

bool is_excused(const std::string& cell) {
  return support::lower(cell) == "ex" || support::lower(cell) == "excused";
}

bool is_unread_status(const std::string& status) {
  static const std::regex known(".*(late|early|overdue|extension granted).*");
  return status.find_first_of("0123456789") != std::string::npos &&
         !fits(support::lower(status), known);
}

Roster roster_in(const Sheet& sheet, const Layout& layout, const Students& students) {
  std::map<std::string, std::string> ids;
  for (const auto& [id, student] : students) ids[support::lower(id)] = id;
  Roster roster;
  for (std::size_t index = sheet.header_row + 1; index < sheet.table.rows(); ++index) {
    Enrolled row{layout.id_in(sheet.table.at(index, layout.ids)), name_in(sheet, layout, index)};
    if (ids.contains(row.id)) row.submission = ids.at(row.id);
    // Canvas enrols one of its own in every course.
    if (row.id.empty() || (row.submission.empty() && row.name == "Student, Test")) continue;
    row.excused = is_excused(sheet.table.at(index, layout.marks));
    read_status(sheet.at(index, layout.status), row);
    roster[index] = row;
  }
  const auto groups =
      layout.is_worksheet ? column_of_groups(sheet, layout, students) : std::nullopt;
  if (groups) join_groups(roster, sheet, *groups, students);
  if (std::ranges::any_of(roster,
                          [](const auto& entry) { return !entry.second.submission.empty(); }))
    return roster;
  if (!groups) throw no_id_matches(students);
  throw support::UsageError(
      "It is a group assignment's, and none of its groups has the name of a "
      "submission, such as \"" +
      students.begin()->second.name + "\".");
}

}  // namespace lab::classroom
