#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/study/commands.hpp"
#include "cli/study/course.hpp"
#include "cli/study/typeset.hpp"
#include "course/catalog/hints.hpp"
#include "report/layout.hpp"

namespace lab::cli {

std::string hint_text(const course::Lesson& lesson, std::size_t which, const report::Style& style) {
  const std::string title =
      fmt::format("Lesson {}, hint {} of {}", lesson.number, which, lesson.hints.size());
  return fmt::format("{}\n\n  {}\n", paint(title, Look::bold, style),
                     report::wrap(report::printable(lesson.hints.at(which - 1)), 2, style.width));
}

std::string hint_warning(const course::Lesson& lesson) {
  if (lesson.is_challenge() || course::is_built_on_starter(lesson, lesson.file())) return "";
  return "These hints are about the starter's mistakes, and your file is not the starter's code.";
}

int hint(const std::optional<std::string>& name, std::optional<int> which) {
  const course::Lesson lesson = lesson_or_current(name);
  const std::size_t count = lesson.hints.size();
  if (count == 0) throw support::UsageError(no_hints);
  if (which && (*which < 1 || std::size_t(*which) > count))
    throw support::UsageError(fmt::format("Lesson {} has hints 1 to {}.", lesson.number, count));
  Progress progress;
  const std::size_t shown = progress.note_hint(lesson, which.value_or(0));
  if (const std::string warning = hint_warning(lesson); !warning.empty())
    fmt::print("{}\n\n", report::wrap(warning, 0, style_for(stdout).width));
  fmt::print("{}\n", hint_text(lesson, shown, style_for(stdout)));
  if (shown < count)
    fmt::print("Still stuck? ./lab hint {} {}\n", lesson.number, shown + 1);
  else
    fmt::print("That is the last hint. To see the first again: ./lab hint {} 1\n{}", lesson.number,
               lesson.has_solution() ? "Still stuck? ./lab solution " + lesson.number + "\n" : "");
  progress.print_notice();
  return judge::passed;
}

}  // namespace lab::cli
