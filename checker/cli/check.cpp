#include "course/grading/check.hpp"

#include <fmt/format.h>

#include <random>

#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/study/last_verdict.hpp"
#include "cli/study/progress.hpp"
#include "report/json.hpp"
#include "support/files.hpp"
#include "support/process.hpp"

namespace lab::cli {

void require_solution(const course::Lesson& lesson) {
  if (lesson.reference)
    throw support::UsageError(fmt::format(
        "Lesson {} is part of an assignment, so it comes without its solution.", lesson.number));
}

std::filesystem::path file_of(const Subject& subject, const course::Lesson& lesson) {
  if (subject.solution) require_solution(lesson);
  std::filesystem::path file = subject.solution ? lesson.solution() : lesson.file();
  if (subject.file) file = support::full_path(*subject.file);
  support::require_source(file);
  return file;
}

int check(const CheckRequest& request) {
  const course::Lesson lesson = course::find_lesson(request.lesson);
  const std::filesystem::path file = file_of(request, lesson);
  if (request.json) require_report_path(*request.json, file);

  const bool is_own = !request.solution && !request.file;
  const std::string checked = is_own ? fingerprint(file) : "";
  const judge::Verdict verdict =
      course::check(lesson, {file, request.seed.value_or(std::random_device{}()), !request.no_gpu});
  support::pass_on_interrupt();
  const bool json_to_terminal = request.json == "-";
  std::FILE* stream = json_to_terminal ? stderr : stdout;
  fmt::print(stream, "{}", report::to_text(verdict, style_for(stream)));
  std::fflush(stream);
  if (is_own) {
    keep_verdict(lesson, verdict);
    Progress progress;
    progress.note_check(lesson, checked, verdict.exit_status());
    progress.print_notice();
  }
  if (request.json) write_report(*request.json, report::to_json(verdict));
  return verdict.exit_status();
}

}  // namespace lab::cli
