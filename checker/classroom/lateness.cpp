#include "classroom/lateness.hpp"

#include <fmt/format.h>

#include <cmath>

#include "classroom/cells.hpp"

namespace lab::classroom {
namespace {

constexpr double most_days_late = 1000;

// Marks that an older lab gave stand, unless the assignment has since asked for more.
bool is_spared(const Student& student, const Deadline& deadline) {
  return student.predates_worksheets && student.ruling == Student::no_ruling && !deadline.due &&
         deadline.penalty_per_day == 0 && deadline.grace == 0 && deadline.extensions.empty();
}

std::optional<Seconds> ruled_lateness(const Student& student, const Deadline& deadline) {
  if (student.ruling != Student::ruled_late) return std::nullopt;
  if (student.ruled_sent_at != 0 && deadline.due) return student.ruled_sent_at - *deadline.due;
  return student.ruled_late_by != 0 ? std::optional(student.ruled_late_by) : std::nullopt;
}

Lateness charged(std::string what, double percent) {
  percent = std::min(percent, 100.0);
  return {percent, percent > 0 ? fmt::format("{}: {:g}% off.", what, percent) : what + "."};
}

}  // namespace

LatePolicy::LatePolicy(const Assignment& assignment, const People& people)
    : assignment_(assignment) {
  for (const auto& [id, extension] : assignment.deadline.extensions) {
    if (const auto person = people.find(id))
      extensions_[person->keys[0]] = extension;
    else
      questions_.push_back(fmt::format(
          "[extensions] names \"{}\", which is no id in this class so far. Is it right?", id));
  }
  std::set<std::string> asked;
  for (const Person& person : people.all()) {
    if (person.in_team() && person.sent && person.sent->id != person.id &&
        assignment.deadline.extensions.contains(person.sent->id) &&
        asked.insert(person.sent->id).second)
      questions_.push_back(
          fmt::format("[extensions] names {}, which is taken for a participant's number. If you "
                      "mean \"{}\", give that name.",
                      person.sent->id, person.enrolled->group));
    if (person.sent && assignment.penalises()) ask_about(person);
  }
}

void LatePolicy::ask_about(const Person& person) {
  const Student& student = *person.sent;
  const char* doubt = nullptr;
  if (person.enrolled && person.enrolled->late && is_spared(student, assignment_.deadline))
    doubt = "was late, by the worksheet, and the mark from an older lab has no penalty.";
  else if (student.sent_since && student.ruling == Student::ruled_on_time)
    doubt = "has sent other files since your --on-time.";
  else if (student.sent_since && student.source == Student::moodle && person.enrolled)
    doubt = "has sent files since the worksheet was given, and a fresh one would say when.";
  if (doubt)
    questions_.push_back(
        fmt::format("{0} ({1}) {2} Is a penalty due? Add --late {1}=DAYS, or --on-time {1}.",
                    person.name, person.id, doubt));
}

std::optional<Seconds> LatePolicy::extension_of(const Person& person) const {
  for (const std::string& key : person.keys)
    if (extensions_.contains(key)) return extensions_.at(key);
  return std::nullopt;
}

Lateness LatePolicy::of(const Person& person) const {
  if (!person.sent || person.sent->ruling == Student::ruled_on_time) return {};
  const Student& student = *person.sent;
  const Deadline& deadline = assignment_.deadline;
  const Enrolled* row = person.enrolled && person.enrolled->late && !is_spared(student, deadline)
                            ? person.enrolled
                            : nullptr;
  if (!student.is_late() && !row) return {};

  std::optional<Seconds> extension = extension_of(person);
  std::optional<Seconds> late_by = ruled_lateness(student, deadline);
  if (!late_by && row && row->late_by != 0) {
    late_by = row->late_by;
    if (row->extended) extension.reset();
  }
  if (!late_by) {
    const bool may_be_excused =
        student.ruling == Student::no_ruling && (deadline.grace > 0 || extension);
    if (assignment_.penalises() && (deadline.penalty_per_day > 0 || may_be_excused))
      return {std::nullopt, "Late, by a time that is not yet known."};
    return charged("Late", assignment_.late_penalty);
  }
  if (*late_by <= 0) return {};
  const Seconds over = *late_by - extension.value_or(0);
  if (over <= deadline.grace)
    return {0, fmt::format("Late by {}, which is within the {}.", duration_text(*late_by),
                           extension ? "extension" : "grace period")};
  return charged(
      fmt::format("Late by {}{}", duration_text(over), extension ? " after the extension" : ""),
      assignment_.late_penalty + deadline.penalty_per_day * std::ceil(double(over) / one_day));
}

void rule_late(Student& student, const std::string& how_late, const Deadline& deadline) {
  student.ruling = Student::ruled_late;
  student.sent_since = false;
  student.ruled_late_by = student.ruled_sent_at = 0;
  if (how_late.empty()) return;
  const std::optional<double> days = figure_in(how_late);
  if (const std::optional<Seconds> late_by =
          days && *days <= most_days_late ? std::llround(*days * one_day) : duration_in(how_late)) {
    student.ruled_late_by = *late_by;
    if (*late_by == 0) student.ruling = Student::ruled_on_time;
    return;
  }
  const std::optional<Seconds> sent_at = moment_in(how_late, deadline.zone);
  if (!sent_at)
    throw support::UsageError(fmt::format(
        "\"{}\" does not say how late. Give days, such as 2; a time, such as \"3 hours\"; or when "
        "it was sent, with the year first, such as \"2027-02-07 09:30\".",
        how_late));
  if (!deadline.due)
    throw support::UsageError(fmt::format(
        "To tell how late \"{}\" is, the assignment needs `due`. Add it, and grade again.",
        how_late));
  student.ruled_sent_at = *sent_at;
}

}  // namespace lab::classroom
