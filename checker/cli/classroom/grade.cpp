#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include "classroom/calibration.hpp"
#include "classroom/gradebook/exchange.hpp"
#include "classroom/names.hpp"
#include "classroom/scheme.hpp"
#include "classroom/similarity/report.hpp"
#include "classroom/slurm.hpp"
#include "classroom/stored.hpp"
#include "cli/classroom/commands.hpp"
#include "cli/classroom/summary.hpp"
#include "config.hpp"
#include "report/layout.hpp"
#include "support/files.hpp"

namespace lab::cli {
namespace {

namespace fs = std::filesystem;
using classroom::Assignment;
using classroom::Ledger;
using classroom::Sandbox;

// A log gets a line for each twentieth.
classroom::ShowProgress progress_line() {
  return [start = std::chrono::steady_clock::now(), shown = SIZE_MAX](std::size_t done,
                                                                      std::size_t all) mutable {
    const bool is_terminal = isatty(STDERR_FILENO) != 0;
    if (const std::size_t step = is_terminal ? done : 20 * done / all;
        std::exchange(shown, step) == step)
      return;
    const std::chrono::duration<double, std::ratio<60>> spent =
        std::chrono::steady_clock::now() - start;
    const double left = done == 0 ? 0 : spent.count() * double(all - done) / double(done);
    const std::string line =
        fmt::format("Checked {} of {} files{}", done, all,
                    left < 1 ? "." : fmt::format("; about {:.0f} min to go.", left));
    fmt::print(
        stderr, "{}",
        is_terminal ? fmt::format("\r{:<60}{}", line, done == all ? "\n" : "") : line + "\n");
  };
}

Sandbox sandbox_for(const GradeRequest& request, const Assignment& assignment,
                    const Ledger& ledger) {
  Sandbox sandbox{request.no_sandbox ? Sandbox::none : Sandbox::bubblewrap,
                  {config::root, config::cache, ledger.folder(), fs::absolute(request.submissions),
                   support::temporary_root()}};
  if (request.gradebook) sandbox.hidden.push_back(fs::absolute(*request.gradebook));
  sandbox.hidden.push_back(fs::absolute(request.assignment));
  for (const Assignment::Part& part : assignment.parts) {
    sandbox.hidden.insert(
        sandbox.hidden.end(),
        {part.lesson.folder.parent_path(), part.lesson.solution().parent_path().parent_path()});
    for (const classroom::HiddenGroup& group : part.cases.hidden)
      if (!group.cases.empty()) sandbox.hidden.push_back(group.cases);
  }
  for (const std::string& folder : request.exposed) {
    if (!fs::exists(folder))
      throw support::UsageError(fmt::format("--expose names {}, which is not there.", folder));
    sandbox.exposed.push_back(fs::absolute(folder));
  }
  return sandbox;
}

classroom::Student& submission_of(const std::string& id, const classroom::People& people,
                                  Ledger& ledger) {
  const classroom::Person person = people.named(id);
  if (!person.sent)
    throw support::UsageError(fmt::format("{} ({}) has sent nothing.", person.name, person.id));
  return ledger.contents.students.at(person.sent->id);
}

void apply_rulings(const GradeRequest& request, const Assignment& assignment, Ledger& ledger) {
  const classroom::People people(ledger);
  for (const std::string& typed : request.late) {
    const std::size_t sign = people.find(typed) ? std::string::npos : typed.rfind('=');
    rule_late(submission_of(typed.substr(0, sign), people, ledger),
              sign == std::string::npos ? "" : typed.substr(sign + 1), assignment.deadline);
  }
  for (const std::string& id : request.on_time)
    rule_late(submission_of(id, people, ledger), "0", assignment.deadline);
  for (const std::string& id : request.regrade)
    for (auto& [lesson, work] : submission_of(id, people, ledger).work) ++work.regrades;
  if (request.regrade_all) ledger.regrade_all();
}

bool is_for_other_lessons(const classroom::Download& download, const Assignment& assignment) {
  bool names_another = false;
  for (const classroom::Student& student : download.students) {
    if (!student.work.empty()) return false;
    for (const fs::path file : student.unused)
      names_another |=
          classroom::lesson_named_by(file.filename(), assignment.challenges).has_value();
  }
  return names_another;
}

void take_in(const GradeRequest& request, const Assignment& assignment, Ledger& ledger) {
  classroom::Class& contents = ledger.contents;
  ledger.remember_records();
  contents.seed = request.seed.value_or(contents.seed);
  contents.use_card = !request.no_gpu;
  contents.sandbox = sandbox_for(request, assignment, ledger);
  ledger.set_lessons(assignment);
  if (!ledger.exists()) ledger.save();  // So that the next run knows the folder for its own.

  const classroom::Download download =
      read_download(request.submissions, ledger.folder(), assignment, ledger.keeper());
  if (download.students.empty())
    throw support::UsageError(fmt::format(
        "{} holds no submission{}. It should be a Canvas or Moodle download, or hold a folder for "
        "each student.",
        request.submissions,
        download.unmatched.empty() ? "" : ", only files such as " + download.unmatched[0]));
  if (!ledger.jobs().empty() && is_for_other_lessons(download, assignment))
    throw support::UsageError(fmt::format(
        "{} has answers only to other lessons. Is it another assignment's?", request.submissions));
  if (!request.fix)
    return print_list(
        "These files were sent before, and then replaced. They count again. Is the download an old "
        "one?",
        ledger.merge(download));
  const classroom::People people(ledger);
  for (const classroom::Student& choices : download.students)
    if (!choices.work.empty()) Ledger::fix(submission_of(choices.id, people, ledger), choices);
}

bool knows_who_is_late(const Ledger& ledger) {
  return std::ranges::any_of(ledger.contents.students, [&](const auto& entry) {
    const classroom::Student& student = entry.second;
    return student.source == classroom::Student::canvas || student.is_late() ||
           (student.source == classroom::Student::moodle && !ledger.contents.roster.empty());
  });
}

void require_groups(const Assignment& assignment, const Ledger& ledger) {
  for (const Assignment::Part& part : assignment.parts)
    if (const auto calibration = classroom::read_stored(
            ledger.calibration_file(part.lesson.number, ledger.card().value_or("")));
        calibration && part.cases.any())
      require_groups(part, *calibration);
}

void mark_pending(const GradeRequest& request, const Ledger& ledger) {
  if (request.slurm) wait_for_array(ledger, progress_line());
  const std::size_t pending = ledger.count_pending();
  fmt::print(stderr, "Students: {}. Files: {}. Still to grade: {}.\n",
             ledger.contents.students.size(), ledger.jobs().size(), pending);
  if (pending == 0) return;
  if (!request.slurm) require_sandbox(ledger.contents.sandbox);
  seal_solutions(ledger);
  if (!request.slurm)
    return mark(ledger, {}, request.jobs != 0 ? request.jobs : classroom::count_cores(),
                progress_line());

  const std::string job =
      submit_array(ledger, std::min(request.tasks, ledger.jobs().size()), request.sbatch_options);
  fmt::print(
      stderr,
      "Slurm has it as job {}. If you stop waiting, the same command collects the results.\n", job);
  wait_for_array(ledger, progress_line());
}

void print_summary(const GradeRequest& request, const Assignment& assignment, Ledger& ledger,
                   const classroom::Results& results, std::size_t similar_pairs) {
  const std::string out = report::printable(support::shown_path(ledger.folder()));
  fmt::print("\n{} of {} students are graded. {}\n", results.graded, results.students,
             clock_text(ledger));
  for (const char* name : {"grades.csv", "class.html", "feedback/", "leaderboard.html"})
    fmt::print("  {}/{}\n", out, name);
  if (results.has_feedback_zip)
    fmt::print("  {}/feedback.zip, for Moodle's \"Upload multiple feedback files\"\n", out);
  fmt::print("  {}/similar.html, with {} to look at\n", out,
             report::counted(similar_pairs, "pair"));
  if (const std::size_t kept = ledger.count_from_older_labs(); kept != 0)
    fmt::print(
        "\nMarks kept from an older version of the lab: {}. To grade by this one, add --regrade ID "
        "or --regrade-all.\n",
        kept);
  if (assignment.penalises() && !knows_who_is_late(ledger))
    fmt::print(
        "\nOnly Canvas's download and Moodle's worksheet say who was late. For any other student, "
        "add --late ID=DAYS.\n");
  print_questions(results.questions);
  print_edits(results.notices);
  if (!print_changes(results, ledger) && (request.regrade_all || !request.regrade.empty()))
    fmt::print("\nNo mark changed.\n");
  print_gradebook(results, ledger);
  print_list("Not graded:", results.not_graded);
  if (std::ranges::any_of(results.not_graded, [](const std::string& line) {
        return line.find("may be meant") != std::string::npos;
      }))
    fmt::print("To choose a file, put it at fixes/ID/lessonNN.cu, and grade fixes with --fix.\n");
  print_list("Enrolled, and sent nothing:", results.absent);
  print_list("Files that match nobody:", ledger.contents.unmatched);
  std::vector<std::string> options;
  options.reserve(results.how_late.size());
  for (const std::string& id : results.how_late)
    options.push_back("--late " + report::shell_word(id + "=DAYS"));
  print_list(
      "How many days after the due date did these come? The site says only that they were late. "
      "Give a fresh worksheet if it is Moodle, or add:",
      options);
}

}  // namespace

int grade(const GradeRequest& request) {
  if (!request.slurm && !request.sbatch_options.empty())
    throw support::UsageError("What follows -- is for sbatch, so it needs --slurm.");
  const Assignment assignment = classroom::load_assignment(request.assignment);
  if (!fs::is_directory(request.submissions)) support::require_source(request.submissions);
  if (std::error_code ignored; fs::equivalent(request.submissions, request.out, ignored))
    throw support::UsageError("--out must not be the folder of the submissions.");
  const support::Janitor janitor;
  Ledger ledger(request.out);
  const support::Descriptor lock = ledger.lock();
  print_questions(assignment.questions);
  // They were made to the results of the last run.
  if (!ledger.contents.scheme.is_null())
    print_edits(take_edits(ledger, classroom::assignment_from(ledger.contents.scheme)));
  take_in(request, assignment, ledger);
  if (request.gradebook) ledger.contents.column = request.column.value_or("");
  read_roster(ledger, assignment, request.gradebook);
  apply_rulings(request, assignment, ledger);
  if (request.gradebook) keep_export(ledger, *request.gradebook);
  ledger.save();
  print_edits(take_changes_on_site(ledger, assignment));

  mark_pending(request, ledger);
  require_groups(assignment, ledger);
  const std::size_t similar_pairs = classroom::similarity::write_report(assignment, ledger);
  print_edits(take_edits(ledger, assignment));  // Grading may have taken hours.
  const classroom::Results results = write_results(assignment, ledger);
  print_summary(request, assignment, ledger, results, similar_pairs);
  ledger.end_regrade();
  ledger.save();
  if (ledger.count_pending() == 0) return judge::passed;
  const std::string out = report::printable(support::shown_path(ledger.folder()));
  fmt::print("\nThe same command tries again what the machine did not finish.{}\n",
             request.slurm ? " The tasks' logs are in " + out + "/slurm." : "");
  return judge::not_judged;
}

int grade_slice(const std::string& out, std::size_t index, std::size_t count) {
  const support::Janitor janitor;
  mark(Ledger(out), {index, count}, classroom::count_cores(), progress_line());
  return judge::passed;
}

}  // namespace lab::cli
