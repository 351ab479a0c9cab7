// `new` and `verify`.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <random>
#include <ranges>
#include <set>

#include "classroom/calibration.hpp"
#include "classroom/scaffold.hpp"
#include "cli/classroom/commands.hpp"
#include "cli/classroom/mutants.hpp"
#include "cli/classroom/summary.hpp"
#include "cli/output.hpp"
#include "course/catalog/lesson_id.hpp"
#include "course/grading/check.hpp"
#include "report/layout.hpp"
#include "support/files.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace lab::cli {
namespace {

using Part = classroom::Assignment::Part;

std::vector<Part> parts_named(const std::vector<std::string>& names,
                              const std::filesystem::path& course) {
  if (!is_directory(course / "lessons"))
    throw support::UsageError(support::shown_path(course) + " has no lessons folder.");
  const std::vector<std::filesystem::path> folders = course::lesson_folders(canonical(course));
  std::vector<Part> parts;
  for (const std::string& name : names) {
    if (!support::lower(name).ends_with(".toml")) {
      parts.push_back({course::find_lesson(name, folders)});
      continue;
    }
    const classroom::Assignment assignment = classroom::load_assignment(name);
    print_questions(assignment.questions);
    parts.insert(parts.end(), assignment.parts.begin(), assignment.parts.end());
  }
  if (names.empty())
    for (const std::filesystem::path& folder : folders)
      parts.push_back({course::load_lesson(folder)});
  if (parts.empty()) throw support::UsageError(support::shown_path(course) + " has no lessons.");
  return parts;
}

judge::ExitStatus verify_groups(const Part& part) try {
  std::vector<std::string> names = classroom::calibrate_here(part).at("groups");
  if (!part.cases.partial_credit) names.clear();
  for (const classroom::HiddenGroup& group : part.cases.hidden)
    names.push_back(group.name + " (hidden)");
  fmt::print("{:18}groups: {}\n", "", report::printable(fmt::to_string(fmt::join(names, "; "))));
  return judge::passed;
} catch (const std::runtime_error& error) {
  support::pass_on_interrupt();
  fmt::print("  FAIL  lesson{}  {}\n", part.lesson.number, report::printable(error.what()));
  return judge::not_passed;
}

// Empty if the starter fails as its lesson declares.
std::string starter_trouble(const course::Lesson& lesson, const judge::Verdict& verdict) {
  if (!verdict.failed()) return "the starter passes";
  std::set<std::string> names;
  std::set<std::string> shown;
  for (const judge::Row& row : verdict.rows)
    for (const protocol::Finding& finding : row.findings) {
      names.insert({finding.title, finding.stable_id()});
      shown.insert(fmt::format("\"{}\" (id {})", finding.title, finding.stable_id()));
    }
  const auto is_found = [&](const std::string& name) { return names.contains(name); };
  if (!lesson.starter_findings.empty() && std::ranges::all_of(lesson.starter_findings, is_found))
    return "";
  return fmt::format("the starter fails with {}, and lesson.toml declares \"{}\"",
                     fmt::join(shown, ", "), fmt::join(lesson.starter_findings, "\", \""));
}

judge::ExitStatus verify_lesson(const course::Lesson& lesson, bool no_gpu) {
  const auto say = [&](const char* mark, const std::string& text) {
    fmt::print("  {:<4}  lesson{}  {}\n", mark, lesson.number, report::printable(text));
  };
  for (const std::string& key : lesson.unknown_keys)
    say("note", fmt::format("lesson.toml has the key `{}`, which the lab does not use", key));
  std::string card;
  std::string rows;
  bool has_failed = false;
  // The solution comes first, since an author writes it first.
  for (const bool solved : {true, false}) {
    if (solved && lesson.reference) continue;
    const std::filesystem::path file = solved ? lesson.solution() : lesson.starter();
    if (!is_regular_file(file)) {
      say("FAIL", support::shown_path(file) + " is missing");
      return judge::not_passed;
    }
    const judge::Verdict verdict = course::check(lesson, {file, std::random_device{}(), !no_gpu});
    support::pass_on_interrupt();
    if (verdict.obstacle && !verdict.failed()) {
      const std::string& why = verdict.obstacle->message;
      say("--", why.substr(0, why.find('\n')));
      for (const auto lines = support::split_lines(why);
           const std::string_view line : lines | std::views::drop(1))
        fmt::print("        {}\n", report::printable(line));
      return has_failed ? judge::not_passed : judge::not_judged;
    }
    const std::string trouble = !solved            ? starter_trouble(lesson, verdict)
                                : verdict.failed() ? "the solution fails"
                                                   : "";
    if (!trouble.empty()) {
      say("FAIL", trouble);
      fmt::print("\n{}\n", report::to_feedback(verdict, style_for(stdout)));
      if (const auto& wrong = verdict.rows[judge::Row::answers].findings;
          solved && !wrong.empty() && wrong[0].mismatch &&
          verdict.rows[judge::Row::faults].findings.empty())
        fmt::print(
            "Or else the reference in the lesson's cases is wrong. Check the order of its "
            "parameters, and\n"
            "that it returns a Real: a plain float must match exactly.\n");
      has_failed = true;
      continue;
    }
    if (solved) card = verdict.environment.card;
    for (const judge::Row::Name row : {judge::Row::technique, judge::Row::time})
      if (solved && lesson.grades(row))
        rows += fmt::format("{:18}{}: {}\n", "", judge::Row::names[row],
                            report::printable(verdict.rows[row].summary));
  }
  if (has_failed) return judge::not_passed;
  if (lesson.reference) {
    say("--", "the starter fails as declared; the solution is withheld");
    return judge::not_judged;
  }
  say("ok", "the starter fails as declared, and the solution passes" +
                (card.empty() ? "" : " on the " + card));
  fmt::print("{}", rows);
  if (support::read_file(lesson.file()) != support::read_file(lesson.starter()))
    fmt::print("{:18}The starter is {}. The file beside the page differs from it.\n", "",
               support::shown_path(lesson.starter()));
  return judge::passed;
}

}  // namespace

int new_lesson(const std::string& name, const std::string& title,
               const std::optional<std::string>& course) {
  const course::Lesson lesson = classroom::scaffold(
      course ? std::filesystem::absolute(*course) : course::course_folder(), name, title);
  fmt::print(
      "Here is a small lesson that works, to turn into yours:\n  {}\n  {}\n"
      "docs/writing-a-lesson.md says how. After each change: ./lab verify {}{}\n",
      support::shown_path(lesson.folder), support::shown_path(lesson.solution().parent_path()),
      lesson.number, course ? " --in " + report::shell_word(*course) : "");
  for (const std::string& stock : course::stock_folders())
    if (course::id_of(stock) == lesson.number)
      fmt::print("Wherever both are found, it takes the place of the lab's own {}.\n", stock);
  return judge::passed;
}

int verify(const std::vector<std::string>& names, const std::optional<std::string>& course,
           const VerifyOptions& options) {
  std::map<judge::ExitStatus, std::size_t> counts;
  MutantCounts mutants;
  for (const Part& part : parts_named(names, course.value_or(course::course_folder()))) {
    const course::Lesson& lesson = part.lesson;
    judge::ExitStatus status = verify_lesson(lesson, options.no_gpu);
    if (part.cases.any() && status == judge::passed) status = verify_groups(part);
    std::fflush(stdout);
    if (options.mutants && status == judge::passed)
      status = verify_mutants(lesson, options.jobs, mutants);
    ++counts[status];
    std::fflush(stdout);
  }
  fmt::print("\n{} verified, {} failed, {} not judged.\n", counts[judge::passed],
             counts[judge::not_passed], counts[judge::not_judged]);
  if (options.mutants) fmt::print("{}.\n", summary_of(mutants));
  if (counts[judge::not_passed] != 0) return judge::not_passed;
  return counts[judge::not_judged] != 0 ? judge::not_judged : judge::passed;
}

}  // namespace lab::cli
