#include "classroom/changes.hpp"

#include <fmt/format.h>

#include "classroom/cells.hpp"
#include "classroom/grades_file.hpp"
#include "classroom/stored.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace lab::classroom {

ChangeLog::ChangeLog(const Assignment& assignment, Ledger& ledger)
    : columns_(columns_of(assignment)), ledger_(ledger) {
  if (!ledger.contents.given.empty()) return;
  // An older lab's marks are only in its grades.csv.
  const auto rows = read_grades(support::read_file(ledger.folder() / grades_name).value_or(""));
  for (const GradesRow& row : rows.value_or(std::vector<GradesRow>{}))
    for (const Column& column : columns_)
      if (const std::string mark = row[support::lower(column.heading)]; !mark.empty())
        ledger.contents.given[row.id][column.part].points = mark;
}

void ChangeLog::add(const Person& person, const Marks& marks) {
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    const Column& column = columns_[i];
    const Mark& mark = marks.parts[i];
    const Given now{points_text(mark.points),
                    mark.by_hand.empty() ? "" : points_text(mark.replaced)};
    const Given before = std::exchange(ledger_.contents.given[person.keys[0]][column.part], now);
    if (!before.points.empty() && !same_points(figure_in(before.points), mark.points)) {
      ledger_.contents.unshown.push_back(
          {person.id, person.name, column.heading, before.points, now.points});
      rows_ += fmt::format("{},{},{},{},{},{}\n", utc_text(std::time(nullptr)), csv_text(person.id),
                           csv_text(person.name), csv_text(column.heading), csv_text(before.points),
                           now.points);
    }
    if (!before.replaced.empty() && !now.replaced.empty() && before.replaced != now.replaced)
      hidden_.push_back(fmt::format(
          "{} ({}) keeps {} by hand for {}. Without it, that would have gone from {} to {}.",
          person.name, person.id, now.points, column.heading, before.replaced, now.replaced));
  }
}

void ChangeLog::save() const {
  const fs::path file = ledger_.folder() / "changes.csv";
  const std::string log = support::read_file(file).value_or("when,id,name,part,before,after\n");
  if (!rows_.empty()) update_file(file, log + (log.ends_with('\n') ? "" : "\n") + rows_);
  ledger_.save();
}

}  // namespace lab::classroom
