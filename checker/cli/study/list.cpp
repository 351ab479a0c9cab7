#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "cli/output.hpp"
#include "cli/study/commands.hpp"
#include "cli/study/course.hpp"
#include "support/files.hpp"

namespace lab::cli {
namespace {

std::string to_json(const Course& course) {
  using Json = nlohmann::ordered_json;
  constexpr std::array standing_names{"todo", "started", "changed", "passed"};
  Json lessons = Json::array();
  for (std::size_t i = 0; i < course.lessons().size(); ++i) {
    const course::Lesson& lesson = course.lessons()[i];
    lessons.push_back({{"lesson", lesson.number},
                       {"title", lesson.title},
                       {"file", support::shown_path(lesson.file())},
                       {"status", standing_names[std::size_t(course.standing(i))]},
                       {"hints_seen", course.progress.hints_seen(lesson)}});
  }
  const std::string& notice = course.progress.notice();
  const Json document{
      {"format", 1},
      {"current", course.complete() ? Json() : Json(course.lessons()[course.current()].number)},
      {"passed", course.passed()},
      {"lessons", lessons},
      {"notice", notice.empty() ? Json() : Json(notice)}};
  return document.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string to_text(const Course& course, const report::Style& style) {
  std::string text;
  bool any_lapsed = false;
  for (std::size_t i = 0; i < course.lessons().size(); ++i) {
    text += course.row(i, i == course.current() && !course.complete(), style) + "\n";
    any_lapsed |= course.standing(i) == Standing::lapsed;
  }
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
  if (json) require_report_path(*json, {});
  std::FILE* stream = json == "-" ? stderr : stdout;
  fmt::print(stream, "{}", to_text(course, style_for(stream)));
  std::fflush(stream);
  if (json) write_report(*json, to_json(course));
  course.progress.print_notice();
  return judge::passed;
}

}  // namespace lab::cli
