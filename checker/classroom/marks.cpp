#include "classroom/marks.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "classroom/cells.hpp"
#include "course/catalog/lesson_id.hpp"
#include "support/text.hpp"

namespace lab::classroom {
namespace {

Credit credit_in(const Ledger& ledger, const Student* student, const Assignment& assignment,
                 const Assignment::Part& part) {
  const std::string& lesson = part.lesson.number;
  if (!student || !student->work.contains(lesson)) return {.points = 0, .note = "Not submitted."};
  const Work& work = student->work.at(lesson);
  if (work.sha256.empty()) return {.note = work.note};
  const Job job{student, lesson};
  std::optional<nlohmann::json> record = ledger.record_of(job);
  const bool is_pending = !record;
  if (is_pending) record = ledger.last_record_of(job);
  Credit credit = record ? mark_for(*record, assignment.points_for(part), part.shares)
                         : Credit{.note = ledger.failure_of(job)};
  credit.note = sentences(
      {credit.note, work.note,
       record && is_pending ? "This is the mark from before a regrade that is not finished." : ""});
  return credit;
}

std::optional<double> less_penalty(std::optional<double> points, const Lateness& lateness) {
  if (points == 0) return 0;
  if (!points || !lateness.penalty) return std::nullopt;
  return to_hundredths(*points * (1 - *lateness.penalty / 100));
}

std::string as_reason(const std::string& text) {
  if (text.empty()) return ".";
  return ": " + text + (text.find_last_of(".!?") == text.size() - 1 ? "" : ".");
}

void override_with(const HandEntry& entry, Mark& mark, const Person& person,
                   const Lateness& lateness) {
  const std::optional<double> before = mark.replaced = mark.points;
  mark.points = entry.is_final ? entry.points : less_penalty(entry.points, lateness);
  mark.by_hand = "Marked by hand";
  if (before && before != mark.points) mark.by_hand += ", in place of " + points_text(before);
  if (mark.points != entry.points)
    mark.by_hand += fmt::format(", as {} before the late penalty", points_text(entry.points));
  mark.by_hand += as_reason(entry.text);
  if (entry.work != digest_of_work(person, entry.part))
    mark.by_hand += " Another file has come since.";
}

}  // namespace

std::vector<Column> columns_of(const Assignment& assignment) {
  std::vector<Column> columns;
  columns.reserve(assignment.parts.size() + assignment.by_hand.size() + 1);
  for (const Assignment::Part& part : assignment.parts)
    columns.push_back({"lesson" + part.lesson.number, part.lesson.number, part.points});
  for (const Assignment::HandPart& part : assignment.by_hand)
    columns.push_back({part.name, support::lower(part.name), part.points});
  columns.push_back({total_part, total_part, assignment.points()});
  return columns;
}

std::optional<Column> column_named(const Assignment& assignment, const std::string& typed) {
  std::string number = plain_id(typed);
  std::erase_if(number, [](char c) { return c == ' ' || c == '_'; });
  for (const Column& column : columns_of(assignment))
    if (column.part == plain_id(typed) || column.part == course::id_typed_as(number)) return column;
  return std::nullopt;
}

std::string digest_of_work(const Person& person, const std::string& part) {
  if (!person.sent) return "";
  std::string all;
  for (const auto& [lesson, work] : person.sent->work) {
    if (lesson != part && part != total_part) continue;
    all += work.sha256;
    for (const auto& [name, sha256] : work.headers) all += sha256;
  }
  return all.empty() ? "" : support::digest(all);
}

Marks marks_of(const Person& person, const Assignment& assignment, const Ledger& ledger,
               const LatePolicy& policy) {
  Marks marks{{}, policy.of(person), {}};
  const Student* student = person.sent;
  std::vector<std::string> notes = student ? student->notes : std::vector<std::string>{};
  if (person.in_team() && student)
    notes.push_back(fmt::format("Sent by {}.", person.enrolled->group));
  notes.push_back(marks.lateness.note);
  std::optional<double> sum = 0;
  bool lacks_a_file = false;
  for (const Column& column : columns_of(assignment)) {
    Mark mark;
    const std::size_t index = marks.parts.size();
    if (index < assignment.parts.size()) {
      mark.credit = credit_in(ledger, student, assignment, assignment.parts[index]);
      mark.points = less_penalty(mark.credit.points, marks.lateness);
      lacks_a_file |= student && !student->work.contains(column.part);
    } else if (column.part == total_part) {
      mark.points = sum;
    }
    if (const HandEntry* entry = person.entry(ledger.journal, HandEntry::mark, column.part))
      override_with(*entry, mark, person, marks.lateness);
    else if (assignment.hand_part(column.part))
      mark.credit.note = "It waits for a mark by hand.";
    if (const HandEntry* entry = person.entry(ledger.journal, HandEntry::comment, column.part))
      mark.comment = entry->text;
    sum = sum && mark.points ? std::optional(to_hundredths(*sum + *mark.points)) : std::nullopt;
    if (const std::string said = sentences({mark.credit.note, mark.by_hand}); !said.empty())
      notes.push_back(
          fmt::format("{}{}: {}", column.heading, mark.points ? "" : " not graded", said));
    marks.parts.push_back(std::move(mark));
  }
  if (student && lacks_a_file && !student->unused.empty())
    notes.push_back(fmt::format("Sent, and not used: {}.", fmt::join(student->unused, ", ")));
  marks.notes = sentences(notes);
  std::ranges::replace(marks.notes, '\n', ' ');
  return marks;
}

std::string clock_text(const Ledger& ledger) {
  const std::string card = ledger.card().value_or("");
  return card.empty() ? "Every time is an estimate, from the simulator."
                      : fmt::format("Every time was measured on the {}.", card);
}

std::string sentences(const std::vector<std::string>& each) {
  std::string text;
  for (const std::string& one : each)
    if (!support::trim(one).empty())
      text.append(text.empty() ? "" : " ").append(support::trim(one));
  return text;
}

}  // namespace lab::classroom
