#include "cli/study/view.hpp"

#include <fmt/format.h>

#include "cli/output.hpp"
#include "cli/study/commands.hpp"
#include "cli/study/markdown.hpp"
#include "cli/study/typeset.hpp"
#include "report/layout.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace lab::cli {
namespace {

using report::printable;
using report::Style;

constexpr std::size_t list_heading_rows = 2;

std::string verdict_pane(const View& view, const course::Lesson& lesson, const Style& style) {
  std::string text =
      view.outcome ? view.outcome->text
                   : paint(fmt::format("lesson{}  {}", lesson.number, printable(lesson.title)),
                           Look::bold, style) +
                         "\n\n  Checking...\n";
  for (std::size_t which = 1; which <= view.hints; ++which)
    text += "\n" + hint_text(lesson, which, style);
  return text;
}

std::string list_pane(const View& view, const Course& course, const Style& style) {
  std::string text = paint("Lessons", Look::bold, style) + "\n\n";
  for (std::size_t i = 0; i < course.lessons().size(); ++i)
    text += rows_of(course.row(i, i == view.cursor, style), style.width).front() + "\n";
  return text;
}

std::string pane_text(const View& view, const Course& course, const Style& style) {
  const course::Lesson& lesson = course.lessons()[view.lesson];
  try {
    if (view.pane == View::page) return render_page(lesson.folder / "README.md", style);
    if (view.pane == View::solution) return solution_text(lesson, style);
  } catch (const std::runtime_error& error) {
    return printable(error.what());
  }
  return view.pane == View::list ? list_pane(view, course, style)
                                 : verdict_pane(view, lesson, style);
}

std::string after_a_pass(const View& view, const Course& course, const Style& style) {
  const std::optional<std::size_t> next = course.next_after(view.lesson);
  const bool has_debrief = course.lessons()[view.lesson].has_solution();
  if (!next)
    return paint("Passed, and that is the whole course. Well done!", Look::green, style) +
           (has_debrief ? " Press d for the debrief." : " To hand it in: ./lab submit");
  return paint("Passed.", Look::green, style) +
         fmt::format(" Press {}n for {} {}. Or stay and experiment.",
                     has_debrief ? "d for the debrief, or " : "",
                     course.lessons()[*next].is_challenge() ? "challenge" : "lesson",
                     course.lessons()[*next].number);
}

// What to do now.
std::string advice(const View& view, const Course& course, const Style& style) {
  const course::Lesson& lesson = course.lessons()[view.lesson];
  if (view.question == View::really_reset)
    return paint("Go back to the starter? Your version is kept as a backup. [y/N]", Look::yellow,
                 style);
  if (view.question == View::really_show)
    return paint("You have not passed this lesson yet. Show the solution anyway? [y/N]",
                 Look::yellow, style);
  if (!view.message.empty()) return printable(view.message);
  if (view.pane == View::list) return "Choose a lesson with the arrow keys, and press Enter.";

  std::string edit =
      fmt::format("Edit {} and save it.",
                  paint(printable(support::shown_path(lesson.file())), Look::cyan, style));
  if (view.outcome && view.outcome->status == judge::not_judged)
    return "No verdict: the lab could not judge this. Press s to skip the lesson for now, or c to "
           "try again. ./lab doctor looks for what is missing.";
  if (view.outcome && course.standing(view.lesson) == Standing::passed)
    return view.pane == View::solution && course.next_after(view.lesson)
               ? "Press n for the next lesson."
               : after_a_pass(view, course, style);
  if (view.pane == View::verdict && course.standing(view.lesson) == Standing::not_started)
    return fmt::format("This is {}. Press r to read the lesson.\n{}",
                       lesson.is_challenge() ? "a challenge, which you write from nothing"
                                             : "the starter, and it is meant to fail",
                       edit);
  return edit;
}

std::string keys(const View& view, const Course& course, const Style& style) {
  std::string text;
  const auto offer = [&](std::string_view key, std::string_view action) {
    text += fmt::format("{}{}:{}", text.empty() ? "" : "  ", paint(key, Look::bold, style), action);
  };
  const bool passed = course.standing(view.lesson) == Standing::passed;
  if (view.pane != View::verdict) offer("b", "back");
  if (passed) offer("n", "next");
  if (view.pane != View::page) offer("r", "read");
  const course::Lesson& lesson = course.lessons()[view.lesson];
  if (view.offers_hints()) offer("h", "hint");
  if (view.pane != View::solution && lesson.has_solution())
    offer("d", passed ? "debrief" : "solution");
  if (view.pane != View::list) offer("l", "list");
  if (!passed) offer("s", "skip");
  if (view.pane == View::verdict) offer("c", "check");
  offer("x", "reset");
  offer("q", "quit");
  return fold(text, style.width);
}

std::string rule(std::size_t above, std::size_t below, const Style& style) {
  std::string text;
  if (below > 0)
    text = fmt::format("-- {} more line{} below: Space or Down ", below, below == 1 ? "" : "s");
  else if (above > 0)
    text = "-- more above: Up ";
  text.resize(style.width, '-');
  return text;
}

}  // namespace

std::vector<std::string> frame_of(View& view, const Course& course, Screen::Size size) {
  Style style = style_for(stdout);
  style.width = std::clamp<std::size_t>(size.columns - 1, 1, Style{}.width);
  // A page's prose is broken into lines already, and its code may use the whole window.
  const std::size_t room =
      view.pane == View::verdict ? style.width : std::max(size.columns - 1, style.width);
  const std::vector<std::string> pane = rows_of(pane_text(view, course, style), room);

  const std::string& notice = course.progress.notice();
  std::vector<std::string> foot =
      rows_of(fmt::format("{}{}{}\n{}\n{}", printable(notice), notice.empty() ? "" : "\n",
                          support::trim(advice(view, course, style)), course.bar(style),
                          keys(view, course, style)),
              style.width);
  view.height = std::max(size.rows, foot.size() + 2) - foot.size() - 1;

  std::size_t& top = view.top[view.pane];
  if (view.pane == View::list) {
    const std::size_t row = view.cursor + list_heading_rows;
    top = std::max(row + 1, view.height) - view.height;
  }
  top = std::min(top, std::max(pane.size(), view.height) - view.height);
  const std::size_t end = std::min(pane.size(), top + view.height);

  std::vector<std::string> rows(pane.begin() + top, pane.begin() + end);
  rows.resize(view.height);
  rows.push_back(rule(top, pane.size() - end, style));
  rows.insert(rows.end(), foot.begin(), foot.end());
  rows.resize(size.rows);
  return rows;
}

}  // namespace lab::cli
