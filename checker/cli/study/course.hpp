#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/study/progress.hpp"
#include "report/terminal.hpp"

namespace lab::cli {

// Every lesson, and how the learner stands with it.
class Course {
 public:
  Course();
  void refresh();  // Looks at the progress and the learner's files again.

  const std::vector<course::Lesson>& lessons() const { return lessons_; }
  Standing standing(std::size_t index) const { return standings_[index]; }
  std::size_t passed() const;
  bool complete() const { return passed() == lessons_.size(); }

  std::optional<std::size_t> index_of(const std::string& number) const;
  // The next other lesson that is not passed, going round to the first after the last.
  std::optional<std::size_t> next_after(std::size_t index) const;
  std::size_t current() const;  // Where the learner left off, or what follows if that is passed.

  std::string bar(const report::Style& style) const;
  std::string row(std::size_t index, bool marked, const report::Style& style) const;

  Progress progress;

 private:
  // A challenge that is not begun, though the repair after it is passed.
  bool is_left_behind(std::size_t index) const;

  std::vector<course::Lesson> lessons_;
  std::vector<Standing> standings_;
};

course::Lesson lesson_or_current(const std::optional<std::string>& name);

}  // namespace lab::cli
