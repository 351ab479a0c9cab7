#include "classroom/grades_file.hpp"

#include "classroom/cells.hpp"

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

}  // namespace lab::classroom
