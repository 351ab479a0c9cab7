#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "cli/output.hpp"
#include "cli/study/commands.hpp"
#include "cli/study/course.hpp"
#include "cli/study/typeset.hpp"
#include "course/catalog/syllabus.hpp"
#include "report/layout.hpp"
#include "support/files.hpp"

namespace lab::cli {
namespace {

std::string to_json(const Course& course, const course::Syllabus& syllabus) {
  using Json = nlohmann::ordered_json;
  constexpr std::array standing_names{"todo", "started", "changed", "passed"};
  Json lessons = Json::array();
  for (std::size_t i = 0; i < course.lessons().size(); ++i) {
    const course::Lesson& lesson = course.lessons()[i];
    const auto [part, needs] = syllabus.place_of(lesson);
    lessons.push_back({{"lesson", lesson.number},
                       {"title", lesson.title},
                       {"file", support::shown_path(lesson.file())},
                       {"status", standing_names[std::size_t(course.standing(i))]},
                       {"hints_seen", course.progress.hints_seen(lesson)},
                       {"part", part.empty() ? Json() : Json(part)},
                       {"needs", needs}});
  }
  Json paths = Json::array();
  for (const auto& [name, numbers] : syllabus.paths)
    paths.push_back({{"name", name}, {"lessons", numbers}});
  const std::string& notice = course.progress.notice();
  const Json document{
      {"format", 1},
      {"current", course.complete() ? Json() : Json(course.lessons()[course.current()].number)},
      {"passed", course.passed()},
      {"lessons", lessons},
      {"paths", paths},
      {"notice", notice.empty() ? Json() : Json(notice)}};
  return document.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string joined(const std::vector<std::string>& numbers) {
  return report::printable(fmt::to_string(fmt::join(numbers, ", ")));
}

std::string heading(const std::string& name, const report::Style& style) {
  return "\n" + paint(report::printable(name), Look::bold, style) + "\n";
}

std::string parts_text(const Course& course, const course::Syllabus& syllabus,
                       const report::Style& style) {
  std::string text;
  std::string others;
  std::string last_part;
  for (std::size_t i = 0; i < course.lessons().size(); ++i) {
    const auto [part, needs] = syllabus.place_of(course.lessons()[i]);
    const std::string row = course.row(i, i == course.current() && !course.complete(), style) +
                            (needs.empty() ? "" : "  (after " + joined(needs) + ")") + "\n";
    if (part.empty())
      others += row;
    else
      text += (std::exchange(last_part, part) == part ? "" : heading(part, style)) + row;
  }
  if (text.empty()) return others;
  return text.substr(1) + (others.empty() ? "" : heading("Other lessons", style) + others);
}

std::string to_text(const Course& course, const course::Syllabus& syllabus,
                    const report::Style& style) {
  std::string text = parts_text(course, syllabus, style);
  if (!syllabus.paths.empty()) text += heading("Shorter paths", style);
  for (const auto& [name, numbers] : syllabus.paths)
    text += "  " + report::wrap(report::printable(name) + ": " + joined(numbers), 4, style.width) +
            "\n";
  bool any_lapsed = false;
  for (std::size_t i = 0; i < course.lessons().size(); ++i)
    any_lapsed |= course.standing(i) == Standing::lapsed;
  text += fmt::format("\n{}\n", course.bar(style));
  if (std::ranges::any_of(course.lessons(), &course::Lesson::is_challenge))
    text += "A number with a letter is a challenge, which you write from nothing.\n";
  if (any_lapsed) text += "A file that has changed since it passed counts once it passes again.\n";
  if (course.complete()) return text + "That is the whole course. Well done.\n";
  return text +
         fmt::format("To work on lesson {}: ./lab\n", course.lessons()[course.current()].number);
}

}  // namespace

int list(const std::optional<std::string>& json) {
  const Course course;
  const course::Syllabus syllabus = course::load_syllabus();
  if (json) require_report_path(*json, {});
  std::FILE* stream = json == "-" ? stderr : stdout;
  fmt::print(stream, "{}", to_text(course, syllabus, style_for(stream)));
  std::fflush(stream);
  if (json) write_report(*json, to_json(course, syllabus));
  course.progress.print_notice();
  return judge::passed;
}

}  // namespace lab::cli
