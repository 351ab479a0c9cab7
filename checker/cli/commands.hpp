// One function for each command. Each returns the exit status.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "course/catalog/lesson.hpp"
#include "judge/run.hpp"

namespace lab::cli {

// A lesson, and the answer to it that a command is about.
struct Subject {
  std::string lesson;
  std::optional<std::string> file;
  bool solution = false;
};

struct CheckRequest : Subject {
  bool no_gpu = false;
  std::optional<std::uint64_t> seed;
  std::optional<std::string> json;
};

struct RunRequest {
  std::string file;
  std::vector<std::string> include_folders;
  judge::RunOptions options;
  std::optional<std::string> json;
  std::optional<std::string> html;
};

inline constexpr const char* no_hints = "This lesson comes without hints.";
void require_solution(const course::Lesson& lesson);
std::filesystem::path file_of(const Subject& subject, const course::Lesson& lesson);

int run(RunRequest request);
int check(const CheckRequest& request);

}  // namespace lab::cli
