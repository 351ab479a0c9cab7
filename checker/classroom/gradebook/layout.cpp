#include "classroom/gradebook/layout.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "support/errors.hpp"
#include "support/text.hpp"

namespace lab::classroom {
namespace {

// "Participant 123", in any language.
bool is_participant(const std::string& cell) {
  static const std::regex pattern(R"([^\d,]{2,}\d+)");
  return fits(cell, pattern);
}

// Canvas's "Homework 2 (4567)", without the number.
std::optional<std::string> canvas_title(const std::string& header) {
  static const std::regex pattern(R"(.*\(\d+\))");
  if (!fits(header, pattern)) return std::nullopt;
  return std::string(support::trim(header.substr(0, header.rfind('('))));
}

bool names_ids(const std::string& header) {
  static const std::regex pattern(
      R"((.*[ _])?(\w*id|identifier|login|username|user name|e-?mail)([ _].*)?)");
  return fits(header, pattern);
}

bool any_from(const Students& students, Student::Source source) {
  return std::ranges::any_of(students,
                             [&](const auto& student) { return student.second.source == source; });
}

// GitHub Classroom puts the assignment's name before each login: "hw2-ann".
std::vector<std::string> prefixes_of(const std::set<std::string>& ids) {
  std::vector<std::string> prefixes{""};
  const std::string& first = *ids.begin();
  for (std::size_t end = 1; end <= first.size(); ++end)
    if (first[end - 1] == '-' && ids.rbegin()->starts_with(first.substr(0, end)))
      prefixes.push_back(first.substr(0, end));
  return prefixes;
}

// A group's name or a login can look like a participant too, so a header must agree, or else it
// must be where Moodle puts it.
std::optional<std::size_t> column_of_participants(const Sheet& sheet) {
  if (sheet.column_headed({"student"})) return std::nullopt;
  const auto holds_them = [&](std::size_t column) {
    const std::vector<std::string> cells = sheet.cells_below(column);
    return !sheet.header(column).empty() && !is_participant(sheet.header(column)) &&
           2 * std::ranges::count_if(cells, is_participant) > std::ssize(cells);
  };
  for (std::size_t column = 0; column < sheet.columns(); ++column)
    if ((sheet.header(column).starts_with("identifi") || sheet.header(column) == "id") &&
        holds_them(column))
      return column;
  return holds_them(0) ? std::optional<std::size_t>(0) : std::nullopt;
}

bool is_header(const Sheet& sheet, bool from_moodle) {
  std::size_t filled = 0;
  bool has_ids = false;
  for (std::size_t i = 0; i < sheet.columns(); ++i) {
    filled += !sheet.header(i).empty();
    has_ids |= names_ids(sheet.header(i));
  }
  return (filled >= 2 && has_ids) || (filled >= 4 && from_moodle && column_of_participants(sheet));
}

// And the prefix that the submissions' ids have.
std::pair<std::size_t, std::string> column_of_ids(const Sheet& sheet, const Students& students) {
  std::set<std::string> ids;
  for (const auto& [id, student] : students) ids.insert(support::lower(id));
  const bool from_canvas = any_from(students, Student::canvas);
  std::size_t most = 0;
  std::pair<std::size_t, std::string> best;
  std::optional<std::size_t> rival;
  for (std::size_t column = 0; column < sheet.columns(); ++column) {
    // Another column's numbers may be other students' ids.
    if (from_canvas ? sheet.header(column) != "id" : !names_ids(sheet.header(column))) continue;
    const std::vector<std::string> cells = sheet.cells_below(column);
    for (const std::string& prefix : prefixes_of(ids)) {
      const std::size_t matches = std::ranges::count_if(
          cells, [&](const std::string& cell) { return ids.contains(prefix + plain_id(cell)); });
      if (matches == most && matches != 0 && cells != sheet.cells_below(best.first)) rival = column;
      if (matches <= most) continue;
      most = matches;
      best = {column, prefix};
      rival.reset();
    }
  }
  if (rival)
    throw support::UsageError(fmt::format(
        "Both \"{}\" and \"{}\" hold the submissions' ids. Remove one from the export.",
        sheet.table.at(sheet.header_row, best.first), sheet.table.at(sheet.header_row, *rival)));
  if (most == 0) throw no_id_matches(students);
  return best;
}

// Moodle's maximum grade is the same for everyone.
bool is_maximum(const Sheet& sheet, std::size_t column, std::size_t ids) {
  const std::vector<std::string> cells = sheet.cells_below(column);
  return !cells.empty() && cells.size() == sheet.cells_below(ids).size() &&
         cells[0].find_first_of(".,") != std::string::npos && figure_in(cells[0]) &&
         std::ranges::count(cells, cells[0]) == std::ssize(cells);
}

// In any language, "Last modified (grade)" ends with the grade's own header.
std::optional<std::size_t> column_dating(const Sheet& sheet, std::size_t marks) {
  for (std::size_t column = 0; column < sheet.columns(); ++column)
    if (sheet.header(column).ends_with("(" + sheet.header(marks) + ")")) return column;
  return std::nullopt;
}

std::optional<std::size_t> unnamed_column_of_marks(const Sheet& sheet, const Layout& layout,
                                                   const std::string& last) {
  std::vector<std::size_t> assignments;
  for (std::size_t column = 0; column < sheet.columns(); ++column) {
    if (!last.empty() && sheet.header(column) == support::lower(last)) return column;
    if (layout.is_worksheet && column_dating(sheet, column)) return column;
    if (canvas_title(sheet.header(column))) assignments.push_back(column);
  }
  // Canvas's only assignment, if it holds no marks yet: one figure is its "Points Possible".
  if (assignments.size() == 1 &&
      std::ranges::count_if(sheet.cells_below(assignments[0]), [](const std::string& cell) {
        return figure_in(cell).has_value();
      }) <= 1)
    return assignments[0];
  // In Moodle's own order, the grade is followed by its maximum.
  for (std::size_t column = 3; layout.is_worksheet && layout.ids == 0 && column < sheet.columns();
       ++column)
    if (is_maximum(sheet, column, 0) && !is_maximum(sheet, column + 1, 0)) return column - 1;
  return std::nullopt;
}

std::size_t column_of_marks(const Sheet& sheet, const Layout& layout, const std::string& title,
                            const std::optional<std::string>& named, const std::string& last) {
  const std::string name = named.value_or(layout.is_worksheet ? "Grade" : title);
  std::vector<std::size_t> same;
  std::vector<std::string> headers;
  for (std::size_t column = 0; column < sheet.columns(); ++column) {
    const std::string header = sheet.header(column);
    if (header == support::lower(name) || canvas_title(header) == support::lower(name))
      same.push_back(column);
    headers.push_back('"' + sheet.table.at(sheet.header_row, column) + '"');
  }
  if (same.size() == 1) return same[0];
  if (same.empty() && !named)
    if (const auto column = unnamed_column_of_marks(sheet, layout, last)) return *column;
  throw support::UsageError(fmt::format("{} named \"{}\". Choose one with --column, from: {}.",
                                        same.empty() ? "No column is" : "Several columns are", name,
                                        fmt::join(headers, ", ")));
}

// As the figures nearest to the marks are written.
bool has_decimal_commas(const Sheet& sheet, std::size_t marks) {
  std::multimap<int, std::size_t> by_distance;
  for (std::size_t column = 0; column < sheet.columns(); ++column)
    by_distance.emplace(std::abs(int(column) - int(marks)), column);
  for (const auto& [distance, column] : by_distance)
    for (const std::string& cell : sheet.cells_below(column))
      if (figure_in(cell) && cell.find_first_of(".,") != std::string::npos)
        return cell.find(',') != std::string::npos;
  return sheet.table.separator() == ';';
}

void find_worksheets_columns(const Sheet& sheet, Layout& layout) {
  layout.status = sheet.column_headed({"status", "statut", "estado", "stato"});
  layout.changeable = sheet.column_headed({"grade can be changed"});
  layout.modified = column_dating(sheet, layout.marks);
  layout.comments = sheet.column_headed({"feedback comments"});
  // In another language, the columns are known by Moodle's own order.
  const bool is_translated = sheet.header(layout.marks) != "grade" && layout.ids == 0;
  if (is_translated && layout.modified && *layout.modified + 2 == sheet.columns())
    layout.comments = *layout.modified + 1;
  const std::vector<std::string> second = sheet.cells_below(1);
  if (is_translated && !layout.names && layout.status != 1 && layout.marks != 1 &&
      2 * std::set(second.begin(), second.end()).size() > second.size())
    layout.names = 1;
  std::optional<std::size_t> maximum = sheet.column_headed({"maximum grade"});
  if (!maximum && is_maximum(sheet, layout.marks + 1, layout.ids)) maximum = layout.marks + 1;
  if (maximum && !sheet.cells_below(*maximum).empty())
    layout.most_points = figure_in(sheet.cells_below(*maximum)[0]);
}

// Canvas takes every assignment in a file that is uploaded, so an old mark would replace a new one.
std::vector<std::size_t> other_columns(const Sheet& sheet, const Layout& layout) {
  static const std::regex identity(
      "student|(last|first) ?name|id|sis (user|login) id|integration id|root account|section");
  const bool is_canvas = sheet.column_headed({"student", "lastname"}) &&
                         sheet.column_headed({"id"}) && canvas_title(sheet.header(layout.marks));
  std::vector<std::size_t> others;
  bool is_past_identity = false;
  for (std::size_t column = 0; column < sheet.columns(); ++column) {
    const std::string header = sheet.header(column);
    is_past_identity |= canvas_title(header).has_value();
    if ((is_past_identity || is_canvas) && column != layout.marks && column != layout.ids &&
        !fits(header, identity))
      others.push_back(column);
  }
  return canvas_title(sheet.header(layout.marks)) || sheet.column_headed({"student"})
             ? others
             : std::vector<std::size_t>{};
}

}  // namespace

support::UsageError no_id_matches(const Students& students) {
  return support::UsageError(
      fmt::format("None of its ids is that of a submission, such as {}. Rows are joined on ids, "
                  "never on names.",
                  students.begin()->first));
}

Layout::Layout(Sheet& sheet, const Students& students, const std::string& title,
               const std::optional<std::string>& column, const std::string& last)
    : is_worksheet(any_from(students, Student::moodle)) {
  if (!sheet.find_header([&] { return is_header(sheet, is_worksheet); }))
    throw support::UsageError("It has no header with Canvas's ID or Moodle's Identifier.");
  if (!is_worksheet)
    std::tie(ids, prefix) = column_of_ids(sheet, students);
  else if (const auto participants = column_of_participants(sheet))
    ids = *participants;
  else
    throw support::UsageError(
        "The numbers in a Moodle download are only in that assignment's grading worksheet. "
        "Download that.");
  marks = column_of_marks(sheet, *this, title, column, last);
  if (marks == ids) throw support::UsageError("That column holds the students' ids.");
  decimal_comma = has_decimal_commas(sheet, marks);
  names = sheet.column_headed({"full name", "student", "name", "lastname", "last name", "surname"});
  first_names = sheet.column_headed({"firstname", "first name"});
  if (is_worksheet) {
    find_worksheets_columns(sheet, *this);
    return;
  }
  others = other_columns(sheet, *this);
  for (std::size_t row = sheet.header_row + 1; row < sheet.table.rows(); ++row)
    if (sheet.table.at(row, names.value_or(0)) == "Points Possible")
      most_points = figure_in(sheet.table.at(row, marks));
}

std::string Layout::id_in(const std::string& cell) const {
  if (is_worksheet)
    return is_participant(cell) ? cell.substr(cell.find_first_of("0123456789")) : "";
  return cell.empty() ? "" : prefix + plain_id(cell);
}

}  // namespace lab::classroom
