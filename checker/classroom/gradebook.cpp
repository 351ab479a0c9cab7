#include "classroom/gradebook.hpp"

#include <fmt/format.h>

#include <ranges>

#include "classroom/credit.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace lab::classroom {

Gradebook::Gradebook(const fs::path& file, const Assignment& assignment,
                     const std::optional<std::string>& column, const Students& students,
                     const std::string& last) try
    : sheet_{Table(table_bytes(file))},
      layout_(sheet_, students, assignment.title, column, last),
      roster_(roster_in(sheet_, layout_, students)) {
  for (const auto& [index, row] : roster_) {
    by_key_.emplace(row.key(), index);
    keys_by_submission_[row.submission].insert(row.key());
  }
  if (layout_.most_points && !same_points(layout_.most_points, assignment.points()))
    remark(fmt::format(
        "That column is out of {}, and the assignment is out of {}. The marks are not scaled.",
        points_text(layout_.most_points), points_text(assignment.points())));
  if (layout_.is_worksheet && layout_.names &&
      std::ranges::none_of(roster_, [&](const auto& entry) {
        const Enrolled& row = entry.second;
        return !row.submission.empty() &&
               (row.in_team || is_named_as(row, students.at(row.submission)));
      }))
    remark(
        "No name in it is that of its number's folder. If the folders are groups', do not upload "
        "it: give a worksheet that has its Group column.");
  if (layout_.is_worksheet && !layout_.modified)
    remark("It lacks \"Last modified (grade)\", without which Moodle refuses a worksheet.");
} catch (const support::UsageError& error) {
  throw support::UsageError(
      fmt::format("The gradebook {} cannot be used. {}", support::shown_path(file), error.what()));
}

std::string Gradebook::cell(const std::string& key, std::optional<std::size_t> column) const {
  const auto [first, last] = by_key_.equal_range(key);
  return first == last ? "" : sheet_.at(first->second, column);
}

void Gradebook::set(const std::string& key, std::size_t column, const std::string& text) {
  const auto [first, last] = by_key_.equal_range(key);
  for (auto row = first; row != last; ++row) sheet_.table.set(row->second, column, text);
}

void Gradebook::set_mark(const std::string& key, double points) {
  std::string text = points_text(points);
  if (layout_.decimal_comma) std::ranges::replace(text, '.', ',');
  set(key, layout_.marks, text);
}

void Gradebook::enter(const Student& student, std::optional<double> total, const std::string& key) {
  const auto& joined = keys_by_submission_[student.id];
  const std::set<std::string> keys = key.empty() ? joined : std::set{key};
  if (keys.empty() || !by_key_.contains(*keys.begin()))
    return remark(fmt::format("{} ({}) has no row in it.", student.name, student.id));
  for (const std::string& each : keys) {
    const Enrolled& row = roster_.at(by_key_.find(each)->second);
    enter(row, row.name.empty() ? student.name : row.name, total);
  }
}

void Gradebook::enter(const Enrolled& row, const std::string& name, std::optional<double> total) {
  const auto say = [&](const std::string& what) {
    remark(fmt::format("{} ({}) {}.", name, row.id, what));
  };
  const std::string before = cell(row.key(), layout_.marks);
  if (!total) return say("is not graded, so the cell is as it was");
  if (is_excused(before)) return say("is excused, and stays so");
  set_mark(row.key(), *total);
  ++entered_;
  if (same_points(figure_in(before), total)) return;
  if (!before.empty())
    say(fmt::format("had {}, and now has {}", before, cell(row.key(), layout_.marks)));
  if (support::lower(cell(row.key(), layout_.changeable)) == "no")
    say("has a grade that is locked or overridden, so Moodle will skip the row");
  if (layout_.is_worksheet && layout_.most_points && *total > *layout_.most_points)
    say("has more than the maximum grade, so Moodle will skip the row");
}

std::string Gradebook::bytes() const {
  Table table = sheet_.table;
  for (const std::size_t column : layout_.others | std::views::reverse)
    table.remove_column(column, sheet_.header_row);
  return table.bytes();
}

std::vector<std::string> Gradebook::remarks() const {
  std::vector<std::string> all{fmt::format(
      "{} mark{} went into the column \"{}\".{}", entered_, entered_ == 1 ? "" : "s", heading(),
      layout_.others.empty()
          ? ""
          : " The other assignments are left out, so an upload cannot change them.")};
  all.insert(all.end(), remarks_.begin(), remarks_.end());
  return all;
}

}  // namespace lab::classroom
