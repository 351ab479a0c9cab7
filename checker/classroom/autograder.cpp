// What runs inside Gradescope's container.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "classroom/gradescope.hpp"
#include "classroom/group_checks.hpp"
#include "classroom/handout.hpp"
#include "classroom/marking.hpp"
#include "classroom/marks.hpp"
#include "classroom/scheme.hpp"
#include "classroom/stored.hpp"
#include "support/files.hpp"

namespace lab::classroom {
namespace {

// Its folder is root's alone, in a container where every other user is a stranger.
struct Autograder {
  Autograder() {
    const fs::path withheld = withheld_in(course::course_folder());
    Calibrations calibrations;
    assignment.by_hand.clear();
    for (Assignment::Part& part : assignment.parts) {
      const std::optional<nlohmann::json> kept =
          read_stored(withheld / (part.lesson.number + ".json"));
      if (!kept) continue;
      kept->at("cases").get_to(part.cases);
      kept->at("shares").get_to(part.shares);
      calibrations[part.lesson.number] = kept->at("calibration");
      for (HiddenGroup& group : part.cases.hidden)
        if (!group.cases.empty()) group.cases = withheld / group.cases;
    }
    ledger.contents.use_card = false;
    ledger.contents.sandbox.kind = Sandbox::separate_user;
    ledger.set_lessons(assignment);
    for (const auto& [lesson, calibration] : calibrations)
      write_stored(ledger.calibration_file(lesson, ""), calibration);
  }

  Assignment assignment = assignment_of_this_copy();
  support::TemporaryFolder folder;
  Ledger ledger{folder.path()};
};

std::string group_lines(const Credit& credit, bool hidden) {
  std::string lines;
  for (const GroupMark& group : credit.groups)
    if (group.hidden == hidden)
      lines += fmt::format("{}: {}\n", group.name,
                           group.passed ? "passes" : sentences({"fails.", group.mistake}));
  return lines;
}

nlohmann::json test_for(const Assignment& assignment, const Assignment::Part& part,
                        const Credit& credit) {
  // Gradescope has no "not graded". The student sees this at once, and can hand in again.
  const std::string heading =
      sentences({credit.points ? breakdown(credit, assignment.points_for(part))
                               : "Not graded. Mend this and hand in again, or ask your instructor.",
                 credit.note, credit.rest,
                 part.cases.hidden.empty()
                     ? ""
                     : "This takes the hidden cases as passed. If they are not, it will fall."});
  nlohmann::json test{
      {"name", fmt::format("Lesson {}: {}", part.lesson.number, part.lesson.title)},
      {"number", part.lesson.number},
      {"max_score", part.points},
      {"status", credit.points >= part.points - 0.005 ? "passed" : "failed"},
      {"output", fmt::format("{}\n{}\n{}", heading, group_lines(credit, false), credit.feedback)},
      {"output_format", "text"},
      {"visibility", "visible"}};
  if (credit.points) test["score"] = to_hundredths(*credit.points);
  return test;
}

// It takes off what the visible test gave in advance.
nlohmann::json hidden_test_for(const Assignment::Part& part, const Credit& shown,
                               const Credit& whole) {
  const bool passes =
      whole.points && std::ranges::none_of(whole.groups, [](const GroupMark& group) {
        return group.hidden && !group.passed;
      });
  const std::string lines = whole.points ? group_lines(whole, true) : "Not graded. " + whole.note;
  return {{"name", fmt::format("Lesson {}: hidden cases", part.lesson.number)},
          {"number", part.lesson.number + ".1"},
          {"score", to_hundredths(to_hundredths(whole.points.value_or(0)) -
                                  to_hundredths(shown.points.value_or(0)))},
          {"max_score", 0},
          {"status", passes && !lines.empty() ? "passed" : "failed"},
          {"output", lines.empty() ? "They were not tried." : lines},
          {"output_format", "text"},
          {"visibility", "after_published"}};
}

}  // namespace

void rehearse_autograder() {
  const Autograder grader;
  rehearse(grader.ledger, "", "");
  for (const Assignment::Part& part : grader.assignment.parts)
    load_hidden_cases(part.cases, part.lesson);
}

void autograde(const fs::path& submission, const fs::path& results) {
  const support::Janitor janitor;
  Autograder grader;
  const Assignment& assignment = grader.assignment;
  Ledger& ledger = grader.ledger;
  require_sandbox(ledger.contents.sandbox);
  ledger.merge({{read_submission(submission, assignment, ledger.keeper())}, {}});
  for (const Job& job : ledger.jobs()) mark_one(ledger, job, "", "");

  const People people(ledger);
  const Student& student = *people.all().at(0).sent;
  const Marks marks = marks_of(people.all()[0], assignment, ledger, LatePolicy(assignment, people));
  nlohmann::json tests = nlohmann::json::array();
  nlohmann::json leaderboard = nlohmann::json::array();
  nlohmann::json records = nlohmann::json::object();
  std::vector<std::string> notes{clock_text(ledger), sentences(student.notes)};
  double score = 0;
  for (std::size_t i = 0; i < assignment.parts.size(); ++i) {
    const Assignment::Part& part = assignment.parts[i];
    const Credit& whole = marks.parts[i].credit;
    const std::string& lesson = part.lesson.number;
    Credit shown = whole;
    if (const auto work = student.work.find(lesson);
        work != student.work.end() && !work->second.sha256.empty()) {
      const auto record = ledger.record_of({&student, lesson});
      if (!record)
        throw support::CannotJudge(fmt::format(
            "Lesson {} is not graded, so there are no results. {}", lesson, whole.note));
      records[lesson] = *record;
      if (whole.points) {
        shown = mark_for(without_hidden_results(*record), assignment.points_for(part), part.shares);
        shown.note = sentences({shown.note, work->second.note});
      }
    }
    tests.push_back(test_for(assignment, part, shown));
    if (!part.cases.hidden.empty()) tests.push_back(hidden_test_for(part, shown, whole));
    if (shown.us)
      leaderboard.push_back({{"name", fmt::format("Lesson {}, estimated µs", lesson)},
                             {"value", to_hundredths(*shown.us)},
                             {"order", "asc"}});
    if (!shown.note.empty()) notes.push_back(fmt::format("lesson{}: {}", lesson, shown.note));
    score += marks.parts[i].points.value_or(0);
  }
  if (!student.unused.empty())
    notes.push_back(fmt::format("Sent, and not used: {}.", fmt::join(student.unused, ", ")));
  const nlohmann::json document{{"score", to_hundredths(score)},
                                {"output", sentences(notes)},
                                {"output_format", "text"},
                                {"stdout_visibility", "hidden"},
                                {"tests", tests},
                                {"leaderboard", leaderboard},
                                {"extra_data", {{"records", records}}}};
  support::replace_file(
      results, document.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n");
}

}  // namespace lab::classroom
