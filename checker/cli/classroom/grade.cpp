#include <fmt/format.h>
#include <unistd.h>

#include "classroom/marks.hpp"
#include "classroom/results.hpp"
#include "classroom/slurm.hpp"
#include "cli/classroom/commands.hpp"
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
  for (const Assignment::Part& part : assignment.parts)
    sandbox.hidden.insert(
        sandbox.hidden.end(),
        {part.lesson.folder.parent_path(), part.lesson.solution().parent_path().parent_path()});
  for (const std::string& folder : request.exposed) {
    if (!fs::exists(folder))
      throw support::UsageError(fmt::format("--expose names {}, which is not there.", folder));
    sandbox.exposed.push_back(fs::absolute(folder));
  }
  return sandbox;
}

void take_in(const GradeRequest& request, const Assignment& assignment, Ledger& ledger) {
  classroom::Class& contents = ledger.contents;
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
  request.fix ? ledger.fix(download) : ledger.merge(download);

  for (const std::string& id : request.late)
    ledger.student(id).ruling = classroom::Student::ruled_late;
  for (const std::string& id : request.on_time)
    ledger.student(id).ruling = classroom::Student::ruled_on_time;
  for (const std::string& id : request.regrade)
    for (auto& [lesson, work] : ledger.student(id).work) ++work.regrades;
}

// The export is kept, so that no later run leaves gradebook.csv behind the marks.
std::optional<classroom::Gradebook> gradebook_for(const GradeRequest& request,
                                                  const Assignment& assignment, Ledger& ledger) {
  const fs::path kept = ledger.folder() / ".export.csv";
  if (!request.gradebook && !fs::exists(kept)) return std::nullopt;
  std::string& column = ledger.contents.column;
  if (request.gradebook) column = request.column.value_or("");
  classroom::Gradebook book(request.gradebook.value_or(kept), assignment,
                            column.empty() ? std::nullopt : std::optional(column),
                            ledger.contents.students);
  support::replace_file(kept, book.bytes());
  return book;
}

bool knows_who_is_late(const Ledger& ledger) {
  return std::ranges::any_of(ledger.contents.students, [](const auto& entry) {
    return entry.second.source == classroom::Student::canvas || entry.second.is_late();
  });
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

void print_list(const std::string& heading, const std::vector<std::string>& lines) {
  if (!lines.empty()) fmt::print("\n{}\n", report::printable(heading));
  for (const std::string& line : lines) fmt::print("  {}\n", report::printable(line));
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
  take_in(request, assignment, ledger);
  std::optional<classroom::Gradebook> gradebook = gradebook_for(request, assignment, ledger);
  ledger.save();

  mark_pending(request, ledger);
  const std::vector<std::string> not_graded =
      write_results(assignment, ledger, gradebook ? &*gradebook : nullptr);
  const std::string out = report::printable(support::shown_path(ledger.folder()));
  const std::size_t students = ledger.contents.students.size();
  fmt::print(
      "{0} of {1} students are graded. {2}\n  {3}/grades.csv\n  {3}/class.html\n  {3}/feedback/\n",
      students - not_graded.size(), students, clock_text(ledger), out);
  if (const std::size_t kept = ledger.count_from_older_labs(); kept != 0)
    fmt::print(
        "\nMarks kept from an older version of the lab: {}. To grade a student by this one, add "
        "--regrade ID.\n",
        kept);
  if (assignment.late_penalty > 0 && !knows_who_is_late(ledger))
    fmt::print("\nOnly Canvas says who was late. To give a student the penalty, add --late ID.\n");
  if (gradebook)
    print_list(out + "/gradebook.csv is your export, with the totals:", gradebook->remarks());
  print_list("Not graded:", not_graded);
  print_list("Files that match nobody:", ledger.contents.unmatched);
  if (ledger.count_pending() == 0) return judge::passed;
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
