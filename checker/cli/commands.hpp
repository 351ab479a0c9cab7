// One function for each command. Each returns the exit status.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "course/catalog/lesson.hpp"
#include "judge/run.hpp"

namespace lab::cli {

// A whole program, as it was named.
struct ProgramRequest {
  std::vector<std::string> files;
  std::vector<std::string> include_folders;
  judge::RunOptions options;
};

judge::RunOptions checked(const ProgramRequest& request);  // Throws UsageError.

// A lesson, and the answer to it that a command is about.
struct Subject {
  std::string lesson;
  std::optional<std::string> file;
  bool solution = false;
  ProgramRequest program = {};  // In place of the lesson, for the commands that take one.

  bool is_program() const { return !program.files.empty(); }
};

struct CheckRequest : Subject {
  bool no_gpu = false;
  std::optional<std::uint64_t> seed;
  std::optional<std::string> json;
};

inline constexpr const char* no_hints = "This lesson comes without hints.";
void require_solution(const course::Lesson& lesson);
std::filesystem::path file_of(const Subject& subject, const course::Lesson& lesson);

int check(const CheckRequest& request);

}  // namespace lab::cli
