#include "classroom/grades_file.hpp"

#include "classroom/cells.hpp"
#include "support/text.hpp"

namespace lab::classroom {

std::string grades_header(const Assignment& assignment) {
  std::string header = "id,name";
  for (const Column& column : columns_of(assignment)) header += "," + csv_text(column.heading);
  return header + ",notes\n";
}

std::string grades_row(const Person& person, const Marks& marks, const std::string& notes) {
  std::string row = csv_text(person.id) + "," + csv_text(person.listed_name);
  for (const Mark& mark : marks.parts) row += "," + points_text(mark.points);
  return row + "," + csv_text(notes) + "\n";
}

std::optional<std::vector<GradesRow>> read_grades(const std::string& bytes) try {
  Sheet sheet{Table(bytes)};
  if (!sheet.find_header([&] { return sheet.column_headed({"id"}) && sheet.columns() > 1; }))
    return std::nullopt;
  std::vector<GradesRow> rows;
  for (std::size_t index = sheet.header_row + 1; index < sheet.table.rows(); ++index) {
    GradesRow row;
    for (std::size_t column = 0; column < sheet.columns(); ++column)
      row.cells.emplace(without_guard(sheet.header(column)),
                        without_guard(sheet.table.at(index, column)));
    row.id = row["id"];
    if (!row.id.empty()) rows.push_back(std::move(row));
  }
  return rows;
} catch (const support::UsageError&) {
  return std::nullopt;
}

std::vector<Change> changes_between(const std::string& before, const std::string& after,
                                    const Assignment& assignment) {
  std::map<std::string, GradesRow> old;
  for (const GradesRow& row : read_grades(before).value_or(std::vector<GradesRow>{}))
    old[comparable_id(row.id)] = row;
  std::vector<Change> changes;
  for (const GradesRow& row : read_grades(after).value_or(std::vector<GradesRow>{})) {
    const auto was = old.find(comparable_id(row.id));
    // Once a worksheet has named a group's members, its number may be one of theirs.
    if (was == old.end() ||
        (row["notes"].find("Sent by ") != std::string::npos && was->second["name"] != row["name"] &&
         was->second["notes"].find("Sent by ") == std::string::npos))
      continue;
    for (const Column& column : columns_of(assignment)) {
      const std::string header = support::lower(column.heading);
      if (was->second.cells.contains(header) &&
          !same_points(figure_in(was->second[header]), figure_in(row[header])))
        changes.push_back({row.id, row["name"], column.heading, was->second[header], row[header]});
    }
  }
  return changes;
}

}  // namespace lab::classroom
