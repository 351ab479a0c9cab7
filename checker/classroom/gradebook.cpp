#include "classroom/gradebook.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <regex>
#include <set>

#include "classroom/marks.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace lab::classroom {
namespace {

constexpr std::size_t largest_gradebook = std::size_t{16} << 20;
constexpr std::size_t longest_cell = 300;  // std::regex recurses once a character.

bool fits(const std::string& cell, const std::regex& pattern) {
  return cell.size() <= longest_cell && std::regex_match(cell, pattern);
}

// "Participant 123", in any language.
bool is_participant(const std::string& cell) {
  static const std::regex pattern(R"([^\d,]{2,}\d+)");
  return fits(cell, pattern);
}

std::optional<double> figure_in(std::string cell) {
  static const std::regex pattern(R"(\d+([.,]\d+)?)");
  if (!fits(cell, pattern)) return std::nullopt;
  std::ranges::replace(cell, ',', '.');
  return std::stod(cell);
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

bool any_from(const std::map<std::string, Student>& students, Student::Source source) {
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

std::string gradebook_bytes(const fs::path& file) {
  support::require_source(file);
  if (fs::file_size(file) > largest_gradebook) throw support::UsageError("It is over 16 MiB.");
  std::string bytes = support::read_file(file).value_or("");
  if (bytes.starts_with("PK\3\4")) throw support::UsageError("It is a workbook. Export it as CSV.");
  return bytes;
}

}  // namespace

Gradebook::Gradebook(const fs::path& file, const Assignment& assignment,
                     const std::optional<std::string>& column,
                     const std::map<std::string, Student>& students) try
    : table_(gradebook_bytes(file)) {
  by_participant_ = any_from(students, Student::moodle);
  find_header();
  const std::size_t ids = column_of_ids(students);
  marks_column_ = column_of_marks(assignment.title, column);
  if (marks_column_ == ids) throw support::UsageError("That column holds the students' ids.");

  for (std::size_t row = header_row_ + 1; row < table_.rows(); ++row)
    rows_.emplace(prefix_ + id_at(row, ids), row);
  decimal_comma_ = has_decimal_commas();
  if (const auto most = most_points(); most && std::abs(*most - assignment.points()) > 0.005)
    remarks_.push_back(fmt::format(
        "That column is out of {}, and the assignment is out of {}. The marks are not scaled.",
        points_text(most), points_text(assignment.points())));
} catch (const support::UsageError& error) {
  throw support::UsageError(
      fmt::format("The gradebook {} cannot be used. {}", support::shown_path(file), error.what()));
}

std::string Gradebook::header(std::size_t column) const {
  return support::lower(table_.at(header_row_, column));
}

// A title may stand above it.
void Gradebook::find_header() {
  for (header_row_ = 0; header_row_ < table_.rows(); ++header_row_) {
    std::size_t filled = 0;
    bool has_ids = false;
    for (std::size_t i = 0; i < table_.columns(header_row_); ++i) {
      filled += !header(i).empty();
      has_ids |= names_ids(header(i));
    }
    const std::vector<std::string> first = cells_below(0);
    is_worksheet_ = by_participant_ && header(0) != "student" &&
                    2 * std::ranges::count_if(first, is_participant) > std::ssize(first);
    if ((filled >= 2 && has_ids) || (filled >= 4 && is_worksheet_ && !is_participant(header(0))))
      return;
  }
  throw support::UsageError("It has no header with Canvas's ID or Moodle's Identifier.");
}

std::vector<std::string> Gradebook::cells_below(std::size_t column) const {
  std::vector<std::string> cells;
  for (std::size_t row = header_row_ + 1; row < table_.rows(); ++row)
    if (!table_.at(row, column).empty()) cells.push_back(table_.at(row, column));
  return cells;
}

std::string Gradebook::id_at(std::size_t row, std::size_t column) const {
  std::string cell = table_.at(row, column);
  if (by_participant_)
    return is_participant(cell) ? cell.substr(cell.find_first_of("0123456789")) : "";
  // A spreadsheet may have taken it for a figure.
  static const std::regex whole(R"(\d+[.,]0+)");
  return fits(cell, whole) ? cell.substr(0, cell.find_first_of(".,")) : support::lower(cell);
}

std::size_t Gradebook::column_of_ids(const std::map<std::string, Student>& students) {
  if (by_participant_ && !is_worksheet_)
    throw support::UsageError(
        "The numbers in a Moodle download are only in that assignment's grading worksheet. "
        "Download that.");

  std::set<std::string> ids;
  for (const auto& [id, student] : students) ids.insert(support::lower(id));
  std::pair<std::size_t, std::size_t> best{0, 0};  // Matches, and the column.
  std::optional<std::size_t> rival;
  for (std::size_t column = 0; column < table_.columns(header_row_); ++column) {
    // Another column's numbers may be other students' ids.
    if (by_participant_                       ? column != 0
        : any_from(students, Student::canvas) ? header(column) != "id"
                                              : !names_ids(header(column)))
      continue;
    for (const std::string& prefix : prefixes_of(ids)) {
      std::size_t matches = 0;
      for (std::size_t row = header_row_ + 1; row < table_.rows(); ++row)
        matches += ids.contains(prefix + id_at(row, column));
      if (matches == best.first && matches != 0 && cells_below(column) != cells_below(best.second))
        rival = column;
      if (matches <= best.first) continue;
      best = {matches, column};
      prefix_ = prefix;
      rival.reset();
    }
  }
  if (best.first == 0)
    throw support::UsageError(
        fmt::format("None of its ids is that of a submission, such as {}. Rows are joined on ids, "
                    "never on names.",
                    students.begin()->first));
  if (rival)
    throw support::UsageError(
        fmt::format("Both \"{}\" and \"{}\" hold the submissions' ids. Remove one from the export.",
                    table_.at(header_row_, best.second), table_.at(header_row_, *rival)));
  return best.second;
}

std::size_t Gradebook::column_of_marks(const std::string& title,
                                       const std::optional<std::string>& named) const {
  const std::string wanted = support::lower(named.value_or(is_worksheet_ ? "grade" : title));
  std::vector<std::size_t> same;
  std::vector<std::size_t> assignments;
  std::vector<std::string> headers;
  for (std::size_t column = 0; column < table_.columns(header_row_); ++column) {
    if (header(column) == wanted || canvas_title(header(column)) == wanted) same.push_back(column);
    if (canvas_title(header(column))) assignments.push_back(column);
    headers.push_back('"' + table_.at(header_row_, column) + '"');
  }
  if (same.size() == 1) return same[0];
  if (same.empty() && !named) {
    // Canvas's only assignment, if it holds no marks yet: one figure is its "Points Possible".
    if (assignments.size() == 1 &&
        std::ranges::count_if(cells_below(assignments[0]), [](const std::string& cell) {
          return figure_in(cell).has_value();
        }) <= 1)
      return assignments[0];
    // In any language, Moodle's grade is followed by its maximum, which is the same for everyone.
    const auto is_maximum = [&](std::size_t column) {
      const std::vector<std::string> cells = cells_below(column);
      return !cells.empty() && cells.size() == cells_below(0).size() &&
             cells[0].find_first_of(".,") != std::string::npos && figure_in(cells[0]) &&
             std::ranges::count(cells, cells[0]) == std::ssize(cells);
    };
    for (std::size_t column = 3; is_worksheet_ && column < headers.size(); ++column)
      if (is_maximum(column) && !is_maximum(column + 1)) return column - 1;
  }
  throw support::UsageError(fmt::format("{} named \"{}\". Choose one with --column, from: {}.",
                                        same.empty() ? "No column is" : "Several columns are",
                                        named.value_or(is_worksheet_ ? "Grade" : title),
                                        fmt::join(headers, ", ")));
}

// As the figures nearest to the marks are written.
bool Gradebook::has_decimal_commas() const {
  std::multimap<int, std::size_t> by_distance;
  for (std::size_t column = 0; column < table_.columns(header_row_); ++column)
    by_distance.emplace(std::abs(int(column) - int(marks_column_)), column);
  for (const auto& [distance, column] : by_distance)
    for (const std::string& cell : cells_below(column))
      if (figure_in(cell) && cell.find_first_of(".,") != std::string::npos)
        return cell.find(',') != std::string::npos;
  return table_.separator() == ';';
}

std::optional<double> Gradebook::most_points() const {
  for (std::size_t row = header_row_ + 1; row < table_.rows(); ++row) {
    if (is_worksheet_ && is_participant(table_.at(row, 0)))
      return figure_in(table_.at(row, marks_column_ + 1));
    if (table_.at(row, 0) == "Points Possible") return figure_in(table_.at(row, marks_column_));
  }
  return std::nullopt;
}

void Gradebook::enter(const Student& student, std::optional<double> total) {
  const auto remark = [&](const std::string& what) {
    remarks_.push_back(fmt::format("{} ({}) {}.", student.name, student.id, what));
  };
  const auto [first, last] = rows_.equal_range(support::lower(student.id));
  if (first == last) return remark("has no row in it");
  if (!total) return remark("is not graded, so the cell is as it was");
  std::string text = points_text(total);
  if (decimal_comma_) std::ranges::replace(text, '.', ',');
  for (auto row = first; row != last; ++row) {
    const std::string before = table_.at(row->second, marks_column_);
    if (support::lower(before) == "ex" || support::lower(before) == "excused")
      return remark("is excused, and stays so");
    if (!before.empty() && figure_in(before) != total)
      remark(fmt::format("had {}, and now has {}", before, text));
    table_.set(row->second, marks_column_, text);
  }
  ++entered_;
}

std::vector<std::string> Gradebook::remarks() const {
  std::vector<std::string> all{fmt::format("{} mark{} went into the column \"{}\".", entered_,
                                           entered_ == 1 ? "" : "s",
                                           table_.at(header_row_, marks_column_))};
  all.insert(all.end(), remarks_.begin(), remarks_.end());
  return all;
}

}  // namespace lab::classroom
