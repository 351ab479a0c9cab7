#include "classroom/marks.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "support/text.hpp"

namespace lab::classroom {
namespace {

using judge::Row;
using nlohmann::json;

// The sum is right, but it is not the student's kernel that made it.
constexpr std::array evasions{"library", "host-sum", "too-fast"};

double to_hundredths(double points) { return std::round(points * 100) / 100; }

bool row_is(const json& verdict, Row::Name row, const char* status) {
  return verdict.at("rows").at(row).at("status") == status;
}

bool is_wrong(const json& verdict) {
  const auto evades = [](const json& finding) {
    return std::ranges::count(evasions, finding.at("kind").get<std::string>()) != 0;
  };
  return row_is(verdict, Row::answers, "failed") || row_is(verdict, Row::faults, "failed") ||
         std::ranges::any_of(verdict.at("findings"), evades);
}

// A fault explains a wrong answer, so it comes first.
std::string main_mistake(const json& verdict) {
  const json& findings = verdict.at("findings");
  for (const json& finding : findings)
    if (finding.at("row") == "faults") return finding.at("title");
  return findings.empty() ? "" : findings[0].at("title");
}

double share_for_time(const json& verdict) {
  if (row_is(verdict, Row::time, "passed") && !row_is(verdict, Row::technique, "failed")) return 1;
  const json& time = verdict.at("time");
  // Code too slow to be worth timing has no figure, or only an estimate where all others were
  // measured.
  if (time.is_null() || time.at("estimated") != verdict.at("environment").at("gpu").is_null())
    return 0;
  return std::min(1.0, time.at("solution_us").get<double>() / time.at("us").get<double>());
}

Mark mark_in(const Ledger& ledger, const Student& student, const std::string& lesson,
             const Shares& points) {
  const auto work = student.work.find(lesson);
  if (work == student.work.end()) return {.points = 0, .note = "Not submitted."};
  if (work->second.sha256.empty()) return {.note = work->second.note};
  const Job job{&student, lesson};
  const std::optional<json> record = ledger.record_of(job);
  Mark mark = record ? mark_for(*record, points) : Mark{.note = ledger.failure_of(job)};
  mark.note = std::string(support::trim(mark.note + " " + work->second.note));
  return mark;
}

}  // namespace

bool ran_on(const json& verdict, const std::string& card) {
  const json& environment = verdict.at("environment");
  return environment.at("why_no_gpu") == judge::needs_no_card ||
         environment.at("gpu") == (card.empty() ? json() : json(card));
}

std::string machine_failure(const json& verdict, const std::string& card) {
  const json& obstacle = verdict.at("could_not_judge");
  if (is_wrong(verdict)) return "";
  if (!obstacle.is_null()) return obstacle.at("kind") == "lab" ? obstacle.at("message") : "";
  if (!ran_on(verdict, card)) {
    const json& why = verdict.at("environment").at("why_no_gpu");
    return fmt::format("It was not run on the {}: {}.", card,
                       why.is_null() ? "another card answered" : why.get<std::string>());
  }
  const json& time = verdict.at("rows").at(Row::time);
  if (time.at("graded") == true && time.at("status") == "unchecked")
    return fmt::format("Its time is {}", time.at("summary").get<std::string>());
  return "";
}

Mark mark_for(const json& record, const Shares& points) {
  const json& verdict = record.at("verdict");
  Mark mark{.points = 0, .feedback = record.at("feedback"), .mistake = main_mistake(verdict)};
  if (record.at("untouched")) {
    mark.mistake = "the starter, unchanged";
  } else if (const json& obstacle = verdict.at("could_not_judge");
             !obstacle.is_null() && !is_wrong(verdict)) {
    return {.note = obstacle.at("message"), .feedback = mark.feedback};
  } else if (!is_wrong(verdict)) {
    mark.earned = {points[correctness],
                   row_is(verdict, Row::technique, "passed") ? points[technique] : 0,
                   points[speed] * share_for_time(verdict)};
    mark.points = mark.earned[correctness] + mark.earned[technique] + mark.earned[speed];
  }
  if (!mark.mistake.empty()) {
    mark.note = mark.mistake + ".";
    // A name such as cudaMemcpy keeps its case.
    const std::string word = mark.note.substr(0, mark.note.find(' '));
    if (word.find_first_not_of("abcdefghijklmnopqrstuvwxyz,.-") == std::string::npos)
      mark.note[0] = char(std::toupper(mark.note[0]));
  }
  return mark;
}

Marks marks_of(const Student& student, const Assignment& assignment, const Ledger& ledger) {
  Marks marks{{}, 0, {}};
  std::vector<std::string> notes = student.notes;
  const double penalty = student.is_late() ? assignment.late_penalty : 0;
  if (student.is_late())
    notes.push_back(penalty > 0 ? fmt::format("Late: {}% off.", penalty) : "Late.");
  bool lacks_a_file = false;
  for (const Assignment::Part& part : assignment.parts) {
    const std::string& lesson = part.lesson.number;
    Mark mark = mark_in(ledger, student, lesson, assignment.points_for(part));
    if (mark.points) mark.points = to_hundredths(*mark.points * (1 - penalty / 100));
    marks.total = marks.total && mark.points
                      ? std::optional(to_hundredths(*marks.total + *mark.points))
                      : std::nullopt;
    if (!mark.note.empty())
      notes.push_back(
          fmt::format("lesson{}{}: {}", lesson, mark.points ? "" : " not graded", mark.note));
    lacks_a_file |= !student.work.contains(lesson);
    marks.lessons.push_back(std::move(mark));
  }
  if (lacks_a_file && !student.unused.empty())
    notes.push_back(fmt::format("Sent, and not used: {}.", fmt::join(student.unused, ", ")));
  marks.notes = fmt::format("{}", fmt::join(notes, " "));
  std::ranges::replace(marks.notes, '\n', ' ');
  return marks;
}

std::string clock_text(const Ledger& ledger) {
  const std::string card = ledger.card().value_or("");
  return card.empty() ? "Every time is an estimate, from the simulator."
                      : fmt::format("Every time was measured on the {}.", card);
}

std::string breakdown(const Mark& mark, const Shares& points) {
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < points.size(); ++i)
    if (points[i] > 0)
      parts.push_back(fmt::format("{} {} of {}", aspect_names[i], points_text(mark.earned[i]),
                                  points_text(points[i])));
  const bool in_proportion = mark.earned[speed] > 0 && mark.earned[speed] < points[speed];
  return parts.empty()
             ? ""
             : fmt::format("Points for {}.{}", fmt::join(parts, "; "),
                           in_proportion
                               ? " Short of a pass, time earns the solution's time over yours."
                               : "");
}

std::string points_text(std::optional<double> points) {
  return points ? fmt::format("{:.10g}", to_hundredths(*points)) : "not graded";
}

}  // namespace lab::classroom
