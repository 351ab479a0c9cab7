#include "classroom/gradescope.hpp"

#include <fmt/format.h>
#include <sys/resource.h>

#include <cmath>

#include "classroom/examiner.hpp"
#include "classroom/handout.hpp"
#include "classroom/marking.hpp"
#include "classroom/marks.hpp"
#include "classroom/templates.hpp"
#include "support/files.hpp"
#include "toolchain/search_path.hpp"

namespace lab::classroom {
namespace {

// Gradescope's defaults.
constexpr double given_cores = 0.5;
constexpr double given_mb = 768;
constexpr double given_seconds = 600;
// For a slower machine, and for answers that cost more than the two that are tried.
constexpr double time_margin = 3;
constexpr double memory_margin = 1.2;

double children_seconds() {
  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  return double(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
         double(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

std::vector<std::string> advice_on_limits(const Assignment& assignment, const fs::path& copy) {
  double seconds = 0;
  double mb = 0;
  for (const Assignment::Part& part : assignment.parts) {
    const course::Lesson& lesson = part.lesson;
    const auto reference =
        course::load_lesson(copy / "lessons" / lesson.folder.filename()).reference;
    double slower = 0;
    for (const fs::path& file : {lesson.starter(), lesson.solution()}) {
      const double before = children_seconds();
      std::size_t peak = 0;
      examine({lesson.folder, reference.value_or(""), file, 1, {Sandbox::none}}, &peak);
      slower = std::max(slower, children_seconds() - before);
      mb = std::max(mb, double(peak) / (1 << 20));
    }
    seconds += slower / given_cores;
  }
  std::vector<std::string> advice{
      fmt::format("Here, the starters and solutions take up to {:.0f} MB, and an estimated {:.0f} "
                  "s on Gradescope's half a core.",
                  mb, seconds)};
  if (mb * memory_margin > given_mb)
    advice.push_back(fmt::format("Raise the container's memory from 768 MB to {} GB or more.",
                                 std::ceil(2 * mb * memory_margin / 1024) / 2));
  if (seconds * time_margin > given_seconds)
    advice.push_back(fmt::format(
        "Raise the time limit from 10 minutes to {:.0f}, or the container's cores to match.",
        std::ceil(seconds * time_margin / 60)));
  if (advice.size() == 1) advice.emplace_back("That fits its default limits.");
  return advice;
}

// Root's alone, in a container where every other user is a stranger.
Ledger ledger_in(const fs::path& folder, const Assignment& assignment) {
  Ledger ledger(folder);
  ledger.contents.use_card = false;
  ledger.contents.sandbox.kind = Sandbox::separate_user;
  ledger.set_lessons(assignment);
  return ledger;
}

}  // namespace

std::vector<std::string> write_autograder(const Assignment& assignment, const fs::path& zip) {
  if (!has_archive_library()) write_zip(zip, {});  // Says what is missing, before the work.
  const support::TemporaryFolder source;
  const fs::path copy = source.path() / "kernel-lab";
  write_handout(assignment, copy, false);
  for (const char* script : {"setup.sh", "run_autograder"}) {
    write_from_template(script, source.path() / script);
    fs::permissions(source.path() / script, fs::perms(0755));
  }

  std::vector<std::string> advice = advice_on_limits(assignment, copy);
  // Without it, setup.sh downloads one.
  if (const auto micromamba = toolchain::find_program("micromamba")) {
    fs::create_directory(source.path() / "bin");
    fs::copy_file(*micromamba, source.path() / "bin/micromamba");
  }
  if (assignment.late_penalty > 0)
    advice.emplace_back("The autograder takes nothing off for lateness. Do that in Gradescope.");
  write_zip(zip, source.path());
  return advice;
}

void rehearse_autograder() {
  const support::TemporaryFolder folder;
  rehearse(ledger_in(folder.path(), assignment_of_this_copy()), "", "");
}

void autograde(const fs::path& submission, const fs::path& results) {
  const support::Janitor janitor;
  const Assignment assignment = assignment_of_this_copy();
  const support::TemporaryFolder folder;
  Ledger ledger = ledger_in(folder.path(), assignment);
  require_sandbox(ledger.contents.sandbox);
  ledger.merge({{read_submission(submission, assignment, ledger.keeper())}, {}});
  for (const Job& job : ledger.jobs()) mark_one(ledger, job, "", "");

  const Student& student = ledger.contents.students.begin()->second;
  const Marks marks = marks_of(student, assignment, ledger);
  nlohmann::json tests = nlohmann::json::array();
  nlohmann::json records = nlohmann::json::object();
  for (std::size_t i = 0; i < assignment.parts.size(); ++i) {
    const Assignment::Part& part = assignment.parts[i];
    const Mark& mark = marks.lessons[i];
    const std::string& lesson = part.lesson.number;
    const auto work = student.work.find(lesson);
    if (work != student.work.end() && !work->second.sha256.empty()) {
      const auto record = ledger.record_of({&student, lesson});
      if (!record)
        throw support::CannotJudge(
            fmt::format("Lesson {} is not graded, so there are no results. {}", lesson, mark.note));
      records[lesson] = *record;
    }
    // Gradescope has no "not graded". The student sees this at once, and can hand in again.
    const std::string heading =
        mark.points ? breakdown(mark, assignment.points_for(part))
                    : "Not graded. Mend this and hand in again, or ask your instructor.";
    tests.push_back({{"name", fmt::format("Lesson {}: {}", lesson, part.lesson.title)},
                     {"number", lesson},
                     {"max_score", part.points},
                     {"status", mark.points >= part.points - 0.005 ? "passed" : "failed"},
                     {"output", fmt::format("{} {}\n\n{}", heading, mark.note, mark.feedback)},
                     {"output_format", "text"},
                     {"visibility", "visible"}});
    if (mark.points) tests.back()["score"] = *mark.points;
  }
  double score = 0;
  for (const Mark& mark : marks.lessons) score += mark.points.value_or(0);
  const nlohmann::json document{{"score", std::round(score * 100) / 100},
                                {"output", fmt::format("{} {}", clock_text(ledger), marks.notes)},
                                {"output_format", "text"},
                                {"stdout_visibility", "hidden"},
                                {"tests", tests},
                                {"extra_data", {{"records", records}}}};
  support::replace_file(
      results, document.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n");
}

}  // namespace lab::classroom
