// `read` and `solution`.
#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

#include <iostream>

#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/study/commands.hpp"
#include "cli/study/course.hpp"
#include "cli/study/diff.hpp"
#include "cli/study/markdown.hpp"
#include "cli/study/typeset.hpp"
#include "report/layout.hpp"
#include "support/files.hpp"
#include "support/process.hpp"
#include "support/text.hpp"
#include "toolchain/compiler.hpp"

namespace lab::cli {
namespace {

namespace fs = std::filesystem;

bool agrees(const std::string& question) {
  fmt::print(stderr, "{} [y/N] ", question);
  // A script may pipe in an answer, or may leave its input open and never say anything.
  constexpr int moment_ms = 100;
  constexpr int moments_for_script = 20;
  const bool by_hand = isatty(STDIN_FILENO) != 0;
  pollfd input{STDIN_FILENO, POLLIN, 0};
  for (int moments = 0; input.revents == 0 && (by_hand || moments < moments_for_script);
       ++moments) {
    poll(&input, 1, moment_ms);
    support::pass_on_interrupt();
  }
  std::string reply;
  if (input.revents != 0) std::getline(std::cin, reply);
  if (!by_hand || std::cin.eof()) fmt::print(stderr, "\n");
  return support::trim(reply).find_first_of("yY") == 0;
}

std::string source_in(const fs::path& file) {
  support::require_source(file);
  return support::normalise_source(support::read_file(file).value_or(""));
}

}  // namespace

int read_lesson(const std::optional<std::string>& name) {
  fmt::print("{}", render_page(lesson_or_current(name).folder / "README.md", style_for(stdout)));
  return judge::passed;
}

std::string solution_text(const course::Lesson& lesson, const report::Style& style) {
  const std::string debrief = render_page(lesson.solution().parent_path() / "README.md", style);
  const std::string solution = source_in(lesson.solution());
  const auto changes_from = [&](const fs::path& file) {
    const std::string hunks = diff(source_in(file), solution, style);
    if (hunks.empty()) return std::string();
    return fmt::format("--- {}\n+++ {}\n{}", report::printable(support::shown_path(file)),
                       report::printable(support::shown_path(lesson.solution())), hunks);
  };

  std::error_code missing;
  const bool has_own = fs::file_size(lesson.file(), missing) <= toolchain::largest_source;
  std::string changes = has_own ? changes_from(lesson.file()) : "";
  std::string title = "From your file (-) to the solution (+)";
  if (changes.empty()) {
    changes = changes_from(lesson.starter());
    title = has_own ? "Your file is the same as the solution. " : "";
    title += "From the starter (-) to the solution (+)";
  }
  return fmt::format("{}\n{}\n\n{}", debrief, paint(title, Look::bold, style), changes);
}

int solution(const std::optional<std::string>& name, bool sure) {
  const course::Lesson lesson = lesson_or_current(name);
  require_solution(lesson);
  const Progress progress;
  progress.print_notice();
  if (!sure && progress.standing(lesson) != Standing::passed &&
      !agrees(fmt::format("You have not passed lesson {} yet. Show the solution anyway?",
                          lesson.number))) {
    fmt::print(stderr,
               "Not shown. For a nudge: ./lab hint {0}\n"
               "To see it without being asked: ./lab solution {0} --yes\n",
               lesson.number);
    return judge::not_passed;
  }
  fmt::print("{}", solution_text(lesson, style_for(stdout)));
  return judge::passed;
}

}  // namespace lab::cli
