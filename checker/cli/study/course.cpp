#include "cli/study/course.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/study/typeset.hpp"
#include "report/layout.hpp"
#include "support/files.hpp"

namespace lab::cli {

Course::Course() {
  for (const std::filesystem::path& folder : course::lesson_folders())
    lessons_.push_back(course::load_lesson(folder));
  if (lessons_.empty())
    throw support::CannotJudge(fmt::format(
        "There are no lessons in {}.", support::shown_path(course::course_folder() / "lessons")));
  refresh();
}

void Course::refresh() {
  progress.reload();
  standings_.clear();
  for (const course::Lesson& lesson : lessons_) standings_.push_back(progress.standing(lesson));
}

std::size_t Course::passed() const { return std::ranges::count(standings_, Standing::passed); }

std::optional<std::size_t> Course::index_of(const std::string& number) const {
  const auto found = std::ranges::find(lessons_, number, &course::Lesson::number);
  if (found == lessons_.end()) return std::nullopt;
  return found - lessons_.begin();
}

bool Course::is_left_behind(std::size_t index) const {
  if (!lessons_[index].is_challenge() || standing(index) != Standing::not_started) return false;
  while (index < lessons_.size() && lessons_[index].is_challenge()) ++index;
  return index < lessons_.size() && standing(index) == Standing::passed;
}

std::optional<std::size_t> Course::next_after(std::size_t index) const {
  // Someone who has gone on past a challenge meets it after the last lesson, and is not sent back.
  const bool is_catching_up = lessons_[index].is_challenge();
  for (std::size_t next = index + 1; next < lessons_.size(); ++next)
    if (standing(next) != Standing::passed && (is_catching_up || !is_left_behind(next)))
      return next;
  for (std::size_t step = 1; step < lessons_.size(); ++step)
    if (const std::size_t next = (index + step) % lessons_.size();
        standing(next) != Standing::passed)
      return next;
  return std::nullopt;
}

std::size_t Course::current() const {
  const std::size_t last = index_of(progress.last_opened()).value_or(0);
  return standing(last) == Standing::passed ? next_after(last).value_or(last) : last;
}

std::string Course::bar(const report::Style& style) const {
  const std::string count = fmt::format("{} of {} passed", passed(), lessons_.size());
  const std::size_t length = std::clamp<std::size_t>(style.width, 28, 52) - 20;
  const std::size_t full = length * passed() / lessons_.size();
  return fmt::format("[{}{}] {}", paint(std::string(full, '#'), Look::green, style),
                     std::string(length - full, '-'), count);
}

std::string Course::row(std::size_t index, bool marked, const report::Style& style) const {
  std::string state;
  switch (standing(index)) {
    case Standing::not_started: state = "to do  "; break;
    case Standing::started: state = paint("started", Look::yellow, style); break;
    case Standing::lapsed: state = paint("changed", Look::yellow, style); break;
    case Standing::passed: state = paint("passed ", Look::green, style); break;
  }
  const course::Lesson& lesson = lessons_[index];
  const std::string title = report::printable(lesson.title);
  std::size_t widest = 0;
  for (const course::Lesson& other : lessons_) widest = std::max(widest, other.number.size());
  return fmt::format("{} {:<{}}  {}  {}", marked ? '>' : ' ', report::printable(lesson.number),
                     widest, state, marked ? paint(title, Look::bold, style) : title);
}

course::Lesson lesson_or_current(const std::optional<std::string>& name) {
  if (name) return course::find_lesson(*name);
  const Course course;
  return course.lessons()[course.current()];
}

}  // namespace lab::cli
