#include "cli/tools/estimated_profile.hpp"

#include <fmt/format.h>

#include "cli/output.hpp"
#include "cli/pictures/places.hpp"
#include "cli/tools/session.hpp"
#include "course/grading/check.hpp"
#include "report/json.hpp"
#include "report/layout.hpp"
#include "report/profile.hpp"
#include "support/files.hpp"

namespace lab::cli {
namespace {

void print(const ToolRequest& request, bool quiet, const std::string& text) {
  if (!quiet && request.json != "-") fmt::print("{}", text);
}

std::string with_pointer_to_page(const judge::CallProfile& profile, const report::Style& style,
                                 const std::string& subject) {
  std::string text = report::to_text(profile, style);
  if (profile.kernels.empty()) return text;
  return text + fmt::format("\nFor a roofline, and each line's PTX: ./lab show {}\n",
                            report::printable(subject));
}

int profile_program(const ToolRequest& request, judge::RunOptions options,
                    const std::string& subject, bool quiet) {
  options.profiles = true;
  options.card_model = request.program.options.card_model;
  options.unattended = quiet || request.json == "-";
  options.keep_launches = request.json.has_value();
  report::Style style = style_for(stdout);
  style.whole_paths = options.files.size() > 1;
  const judge::Run run = judge::run_program(options, [&](const protocol::Finding& finding) {
    print(request, quiet, report::to_text(finding, style));
  });
  support::pass_on_interrupt();
  if (run.exit_status() != judge::passed)
    print(request, quiet, report::closing_text(run, style) + "\n");
  if (run.program_status || !run.profile.kernels.empty())
    print(request, quiet, with_pointer_to_page(run.profile, style, subject));
  if (request.json) write_report(*request.json, report::to_json(run));
  return run.exit_status();
}

// A lesson that is not timed has only a small example to run.
int profile_example(const ToolRequest& request, const course::Lesson& lesson,
                    const std::filesystem::path& file, const std::string& subject, bool quiet) {
  if (!lesson.example)
    throw support::UsageError(
        fmt::format("Lesson {0} has no kernel to profile. Try: ./lab show {0}", lesson.number));
  judge::RunOptions options;
  options.files = {file};
  options.compile.epilogue = support::read_file(*lesson.example).value_or("");
  judge::RunOptions alone = options;
  alone.compile.epilogue.clear();
  alone.compile.executable = options.compile.executable = true;
  const bool has_main = !toolchain::compile(file, options.compile).program &&
                        toolchain::compile(file, alone.compile).program;
  return profile_program(request, has_main ? alone : options, subject, quiet);
}

}  // namespace

int estimate_profile(const ToolRequest& request, bool quiet) {
  if (request.is_program()) {
    if (request.file) throw support::UsageError("--file goes with a lesson.");
    const judge::RunOptions options = checked(request.program);
    std::string subject;
    for (const std::string& file : request.program.files)
      subject += (subject.empty() ? "" : " ") + report::shell_word(file);
    for (const std::filesystem::path& file : options.files)
      if (request.json) require_report_path(*request.json, file);
    return profile_program(request, options, subject, quiet);
  }
  const course::Lesson lesson = course::find_lesson(request.lesson);
  const std::filesystem::path file = file_of(request, lesson);
  if (request.json) require_report_path(*request.json, file);
  const std::string subject =
      lesson.number + (request.file       ? " --file " + report::shell_word(*request.file)
                       : request.solution ? " --solution"
                                          : "");
  if (!lesson.grades(judge::Row::time) && lesson.rules.budgets.empty())
    return profile_example(request, lesson, file, subject, quiet);

  const judge::Verdict verdict =
      course::check(lesson, {.file = file,
                             .use_card = false,
                             .time_any_technique = true,
                             .profiles = true,
                             .card_model = request.program.options.card_model});
  support::pass_on_interrupt();
  if (request.json) write_report(*request.json, report::to_json(verdict));
  const bool is_wrong = verdict.rows[judge::Row::answers].status == judge::Row::failed ||
                        verdict.rows[judge::Row::faults].status == judge::Row::failed;
  if (is_wrong || verdict.obstacle) {
    print(request, quiet,
          report::to_feedback(verdict, style_for(stdout)) +
              (is_wrong ? fmt::format("\nOnly right code has a time worth explaining. Mend that "
                                      "first: ./lab check {}\n",
                                      report::printable(subject))
                        : ""));
    return verdict.exit_status();
  }
  print(request, quiet, with_pointer_to_page(verdict.profile, style_for(stdout), subject));
  return judge::passed;
}

}  // namespace lab::cli
