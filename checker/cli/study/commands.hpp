// The commands of self-study. Each returns the exit status, and with no name takes the current
// lesson.
#pragma once

#include <optional>
#include <string>

#include "cli/study/progress.hpp"
#include "report/terminal.hpp"

namespace lab::cli {

int watch(const std::optional<std::string>& name, bool no_gpu);
int list(const std::optional<std::string>& json);
int read_lesson(const std::optional<std::string>& name);
int hint(const std::optional<std::string>& name, std::optional<int> which);
int solution(const std::optional<std::string>& name, bool sure);
int reset(const std::string& name, bool blank);
int doctor();

// What the loop shares with them.
std::string hint_text(const course::Lesson& lesson, std::size_t which, const report::Style& style);
std::string hint_warning(const course::Lesson& lesson);  // Empty if the hints suit the file.
std::string solution_text(const course::Lesson& lesson, const report::Style& style);
std::string restore_starter(const course::Lesson& lesson, Progress& progress);  // Says what it did.

}  // namespace lab::cli
