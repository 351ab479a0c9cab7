#include "course/grading/check.hpp"

#include <fmt/format.h>

#include "config.hpp"
#include "course/catalog/blank.hpp"
#include "course/catalog/hints.hpp"
#include "course/catalog/reference.hpp"
#include "course/grading/lesson_cases.hpp"
#include "support/files.hpp"
#include "toolchain/mpi.hpp"

namespace lab::course {

using namespace judge;

namespace {

Verdict::Subject subject_of(const Lesson& lesson, const std::filesystem::path& file) {
  std::error_code ignored;
  if (equivalent(file, lesson.solution(), ignored)) return Verdict::solution;
  if (!equivalent(file, lesson.file(), ignored)) return Verdict::other_file;
  const std::optional<std::string> text = support::read_file(file);
  if (text == support::read_file(lesson.starter())) return Verdict::starter;
  return text && text == blank_of(lesson) ? Verdict::blank : Verdict::own_work;
}

bool is_correct_so_far(const Verdict& verdict) {
  return verdict.rows[Row::answers].status != Row::failed &&
         verdict.rows[Row::faults].status != Row::failed;
}

bool is_selected(const Grading& grading, Row::Name row) {
  const Selection* selection = grading.selection();
  if (!selection || row == Row::answers) return true;
  if (row == Row::faults) return !selection->names && !grading.calls().empty();
  return !selection->answers_only;
}

void run_suites(const Lesson& lesson, Grading& grading, Verdict& verdict, bool time_any_technique) {
  for (auto suite = lesson.suites.begin(); suite != lesson.suites.end(); ++suite) {
    const bool times_anyway =
        time_any_technique && suite->row == Row::time && is_correct_so_far(verdict);
    if (!is_selected(grading, suite->row)) continue;
    if (verdict.failed() && !times_anyway) continue;
    grading.enter(suite->row);
    run_suite_of(lesson, suite->name, grading);
    // The time row is set by its figures, and may stay unchecked.
    const bool is_last_of_row =
        std::ranges::count(suite + 1, lesson.suites.end(), suite->row, &Lesson::Suite::row) == 0;
    Row& row = verdict.rows[suite->row];
    // A fault may have ended the cases before they could sum up.
    const bool cut_short = verdict.failed() && row.summary.empty();
    if (is_last_of_row && suite->row != Row::time && row.status == Row::unchecked && !cut_short)
      row.status = Row::passed;
    // Every call so far was watched for faults, whether or not the lesson has cases for them.
    if (is_last_of_row && suite->row == Row::answers && !lesson.grades(Row::faults) &&
        !verdict.failed())
      verdict.rows[Row::faults] = {Row::passed, "none of your own making", {}};
  }
}

// What the learner printed at the size that failed, or else in the first call that printed.
Output output_to_show(const Grading& grading, const Verdict& verdict) {
  std::optional<std::size_t> size;
  for (const Row::Name row : {Row::faults, Row::answers})
    if (!verdict.rows[row].findings.empty()) size = verdict.rows[row].findings[0].size;
  for (const Call& call : grading.calls())
    if (!call.output.empty() && call.size == size.value_or(call.size))
      return {call.output, call.size};
  return {};
}

void explain_unchecked(const Lesson& lesson, Verdict& verdict) {
  for (const Row::Name row : {Row::technique, Row::time})
    verdict.rows[row].graded = lesson.grades(row);
  for (Row& row : verdict.rows) {
    if (row.status != Row::unchecked || (&row == &verdict.rows[Row::time] && verdict.timing))
      continue;
    row.summary = "not checked";
    if (!row.graded)
      row.summary = "not part of this lesson";
    else if (verdict.failed())
      row.summary = is_correct_so_far(verdict) ? "checked once the technique passes"
                                               : "checked once that is mended";
  }
}

// An error in the harness is either the echo of one in the file, or a change to what it calls.
std::vector<Finding> own_errors(const toolchain::Compiled& compiled,
                                const std::filesystem::path& file, toolchain::CompileOptions how) {
  if (how.epilogue.empty() || !compiled.errors[0].locations.empty()) return compiled.errors;
  how.epilogue.clear();
  how.executable = false;
  if (const toolchain::Compiled alone = toolchain::compile(file, how); !alone.program)
    return alone.errors;
  return {
      {"missing-function", "the lab cannot call this file",
       "The file compiles, but the lab's code that calls it does not. " +
           compiled.errors[0].message,
       "Keep the names, parameters and return types that the starter has, outside any namespace."}};
}

toolchain::Compiled solution_of(const Lesson& lesson, const toolchain::CompileOptions& how) {
  if (lesson.reference) return {toolchain::Program(binary_in(*lesson.reference)), {}};
  return toolchain::compile(lesson.solution(), how);
}

void grade(const Lesson& lesson, const CheckOptions& options, Verdict& verdict) {
  verdict.environment = {{}, "--no-gpu", config::cuda_version};
  std::future cases = std::async(std::launch::async, load_cases, lesson);  // Beside nvcc.
  if (lesson.needs_mpi) verdict.environment = {{}, needs_no_card, config::cuda_version, true};
  const std::optional<Card> card = options.use_card && !lesson.needs_mpi
                                       ? card_for(lesson, verdict.environment.why_no_card)
                                       : std::nullopt;
  if (card) verdict.environment = {card->name, {}, config::cuda_version};

  const toolchain::CompileOptions how = options_for(lesson, card);
  toolchain::CompileOptions learners = how;
  learners.tree = options.tree;
  // Only a comparison needs the solution.
  const std::shared_future solution =
      std::async(lesson.grades(Row::time) ? std::launch::async : std::launch::deferred, solution_of,
                 lesson, how)
          .share();
  const toolchain::Compiled learner = verdict.subject == Verdict::solution
                                          ? solution.get()
                                          : toolchain::compile(options.file, learners);
  cases.get();
  if (!learner.program) {
    verdict.rows[Row::answers] = {Row::failed, {}, own_errors(learner, options.file, learners)};
    return;
  }
  if (options.on_compiled) options.on_compiled(*learner.program);
  if (const unsigned compiled = learner.program->architecture();
      compiled != protocol::card::architecture)
    verdict.remarks.push_back(fmt::format(
        "The file does not compile for compute capability 9.0, so the simulated card had {}.",
        toolchain::capability_text(compiled)));
  Grading grading(lesson, verdict, *learner.program, solution, card, options);
  if (options.selection && !options.selection->cases.empty())
    run_cases_in(options.selection->cases, lesson, grading);
  else
    run_suites(lesson, grading, verdict, options.time_any_technique);
  if (!verdict.failed() && lesson.grades(Row::technique) && is_selected(grading, Row::technique))
    for (const Budget& budget : lesson.rules.budgets)
      if (!grading.has_checked(budget))
        throw support::CannotJudge(
            fmt::format("No case of lesson {} checks the budget \"{}\". Budgets need a lesson that "
                        "is described "
                        "as in docs/writing-a-lesson.md.",
                        lesson.number, budget.title));
  grading.explain_shapes();
  verdict.output = output_to_show(grading, verdict);
}

}  // namespace

std::optional<Card> card_for(const Lesson& lesson, std::string& why_not) {
  const std::optional<Card> card = find_card(why_not);
  const auto why = card ? lesson.why_too_old(card->name, card->architecture) : std::nullopt;
  why_not = why.value_or(why_not);
  return why ? std::nullopt : card;
}

toolchain::CompileOptions options_for(const Lesson& lesson, const std::optional<Card>& card) {
  toolchain::CompileOptions how{.card = card ? card->architecture : 0};
  how.least_architecture = std::max(how.least_architecture, lesson.least_architecture);
  if (lesson.harness) {
    how.epilogue = support::read_file(*lesson.harness).value_or("");
    how.include_folders = {lesson.harness->parent_path()};
  }
  if (lesson.needs_mpi) {
    how.executable = true;
    how.flags = toolchain::find_mpi().compile_flags;
    how.flags.emplace_back("-Xlinker=--wrap=main");  // The harness has the main() that runs.
  }
  return how;
}

Verdict check(const Lesson& lesson, const CheckOptions& options) {
  Verdict verdict;
  verdict.lesson = lesson.number;
  verdict.title = lesson.title;
  verdict.file = support::shown_path(options.file);
  verdict.page = support::shown_path(lesson.folder / "README.md");
  if (lesson.has_solution())
    verdict.debrief = support::shown_path(lesson.solution().parent_path() / "README.md");
  verdict.subject = subject_of(lesson, options.file);
  verdict.seed = options.seed;
  try {
    grade(lesson, options, verdict);
  } catch (const std::exception& error) {
    verdict.obstacle = obstacle_from(error);
  }
  if (verdict.rows[Row::answers].status != Row::failed)
    std::erase_if(verdict.notes,
                  [](const Finding& note) { return note.severity == protocol::Severity::clue; });
  explain_unchecked(lesson, verdict);
  verdict.offers_hints = verdict.failed() && hints_fit(lesson, options.file, verdict);
  return verdict;
}

void seal(const Lesson& lesson, const std::filesystem::path& reference, bool for_cards) {
  const Verdict verdict = check(lesson, {lesson.solution(), 0, false});
  support::pass_on_interrupt();
  if (verdict.exit_status() != passed)
    throw support::CannotJudge(
        fmt::format("Lesson {0}'s solution does not pass here. {1}To see more: ./lab verify {0}",
                    lesson.number, verdict.obstacle ? verdict.obstacle->message + " " : ""));
  toolchain::CompileOptions how = options_for(lesson, std::nullopt);
  how.sealed = true;
  write_reference(reference, verdict.solution_figures,
                  for_cards && lesson.grades(Row::time)
                      ? toolchain::compile(lesson.solution(), how).program
                      : std::nullopt);
}

}  // namespace lab::course
