#include "classroom/by_hand/edits.hpp"

#include <fmt/format.h>

#include "classroom/cells.hpp"
#include "classroom/grades_file.hpp"
#include "classroom/published.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace lab::classroom {
namespace {

constexpr const char* edit_reason = "Changed by the instructor";

class RowEdits {
 public:
  RowEdits(const Person& person, const GradesRow& before, const GradesRow& after)
      : person_(person), before_(before), after_(after) {}

  void read(const Assignment& assignment, const Journal& journal) {
    std::optional<double> sum = 0;
    bool part_changed = false;
    for (const Column& column : columns_of(assignment)) {
      const std::string header = support::lower(column.heading);
      const std::optional<double> now = figure_in(after_[header]);
      // A total that only follows its parts should go on following them.
      const bool follows = column.part == total_part && part_changed && same_points(now, sum) &&
                           !person_.entry(journal, HandEntry::mark, total_part);
      if (after_.cells.contains(header) && before_.cells.contains(header) && !follows)
        part_changed |= read_mark(column, before_[header], after_[header]);
      sum = sum && now ? std::optional(*sum + *now) : std::nullopt;
    }
    if (after_.cells.contains("notes")) read_note(journal);
  }

  std::vector<HandEntry> entries;
  Notices notices;

 private:
  void say(const std::string& what) {
    notices.push_back(fmt::format("{} ({}): {}", person_.name, person_.id, what));
  }

  bool read_mark(const Column& column, const std::string& was, const std::string& now) {
    const std::optional<double> points = figure_in(now);
    if (support::lower(now) == support::lower(was) ||
        (points && same_points(points, figure_in(was))))
      return false;
    if (!points) {
      say(fmt::format("\"{}\" is no mark, so {} is not changed.", now, column.heading));
      return false;
    }
    entries.push_back(mark_by_hand(person_, column.part, *points, edit_reason));
    say(fmt::format("{} is now {} by hand, in place of {}.{}", column.heading, points_text(points),
                    was,
                    *points > column.most
                        ? fmt::format(" That is more than its {} points.", points_text(column.most))
                        : ""));
    return true;
  }

  void read_note(const Journal& journal) {
    const std::string was = before_["notes"];
    std::string now = after_["notes"];
    if (support::lower(now) == support::lower(was)) return;
    if (!support::is_utf8(now)) return say("the note is not in UTF-8, so it is not taken.");
    const HandEntry* old = person_.entry(journal, HandEntry::note, "");
    std::string own = old ? old->text : "";
    const std::string labs(
        support::trim(was.substr(0, was.size() - (was.ends_with(own) ? own.size() : 0))));
    if (const std::size_t at = now.find(labs); at != std::string::npos) now.erase(at, labs.size());
    if (support::trim(now) == own) return;
    own = support::trim(now);
    entries.push_back({HandEntry::note, person_.keys[0], "", 0, own});
    say(own.empty() ? "your note is removed." : "your note is kept. No student sees it.");
  }

  const Person& person_;
  const GradesRow& before_;
  const GradesRow& after_;
};

// A row that was written under a group's number stays the group's, though a worksheet has since
// given that number to a participant.
std::optional<Person> person_in(const GradesRow& written, const People& people,
                                const Ledger& ledger) {
  const auto student = ledger.contents.students.find(written.id);
  if (student != ledger.contents.students.end() && student->second.name == written["name"])
    return people.sender_of(student->second);
  return people.find(written.id);
}

}  // namespace

HandEntry mark_by_hand(const Person& person, const std::string& part, double points,
                       const std::string& why) {
  return {HandEntry::mark,
          person.keys[0],
          part,
          to_hundredths(points),
          why,
          true,
          digest_of_work(person, part)};
}

Notices take_edits_to_grades(Ledger& ledger, const Assignment& assignment) {
  const Published grades(ledger.folder(), grades_name);
  if (!grades.is_edited()) return {};
  const std::string copy = grades.keep_copy();
  const auto before = read_grades(support::read_file(grades.written()).value_or(""));
  const auto after = read_grades(support::read_file(grades.file()).value_or(""));
  if (!before || !after)
    return {fmt::format(
        "{} cannot be read as a table with a column \"id\", so no change is taken from it.",
        grades_name)};

  const People people(ledger);
  std::multimap<std::string, const GradesRow*> written;
  for (const GradesRow& row : *before) written.emplace(comparable_id(row.id), &row);
  std::vector<HandEntry> entries;
  Notices notices;
  for (const GradesRow& row : *after) {
    const GradesRow* was = nullptr;
    for (auto [at, end] = written.equal_range(comparable_id(row.id)); at != end; ++at)
      if (at->second->id == row.id || written.count(at->first) == 1) was = at->second;
    const std::optional<Person> person = was ? person_in(*was, people, ledger) : std::nullopt;
    if (!was || !person) {
      notices.push_back(fmt::format(
          "The row of \"{}\" is not one that the lab wrote, so it is not taken.", row.id));
      continue;
    }
    RowEdits edits(*person, *was, row);
    edits.read(assignment, ledger.journal);
    entries.insert(entries.end(), edits.entries.begin(), edits.entries.end());
    notices.insert(notices.end(), edits.notices.begin(), edits.notices.end());
  }
  ledger.journal.add(entries);
  grades.accept();
  notices.push_back(fmt::format(
      "Only marks and notes are taken from {}. Yours is kept whole as {}.", grades_name, copy));
  return notices;
}

}  // namespace lab::classroom
