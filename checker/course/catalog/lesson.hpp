#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "course/catalog/rules.hpp"
#include "judge/verdict.hpp"

namespace lab::course {

// A folder under lessons/, as its lesson.toml describes it.
struct Lesson {
  struct Suite {
    std::string name;  // "technique/tree"
    judge::Row::Name row;
  };

  std::string number;  // "05", or "06b"
  std::string title;
  std::filesystem::path folder;
  std::vector<Suite> suites;
  std::vector<std::string> hints;
  std::vector<std::string> starter_findings;          // What the starter gives, by id or title.
  std::optional<std::filesystem::path> harness = {};  // Compiled after the answer, for the cases.
  std::optional<std::filesystem::path> example = {};  // A main() that calls the answer, for tools.
  bool needs_mpi = false;
  std::string bench = {};  // The suite that ./lab bench runs, if there is one.
  std::optional<std::filesystem::path> peer = {};  // What that compares the answers with.
  std::string peer_library = {};  // Which it links. The simulator has no such library.
  std::optional<std::filesystem::path> reference =
      {};                    // Stands in for the solution: reference.hpp.
  bool can_be_blank = true;  // The task is to write a kernel.
  std::vector<std::string> later_findings =
      {};  // A half-mended starter's: ids, or words from titles.
  Rules rules = {};
  bool has_rules = false;                      // In its own lesson.toml.
  std::vector<std::string> unknown_keys = {};  // Which are like no known one, and do nothing.
  unsigned least_architecture = 0;             // An older real card is not used.

  bool is_challenge() const;  // Its number ends in a letter, and it is written from nothing.
  std::optional<std::string> why_too_old(std::string_view card, unsigned architecture) const;
  bool has_solution() const { return !reference && std::filesystem::exists(solution()); }
  bool grades(judge::Row::Name row) const {
    return std::ranges::count(suites, row, &Suite::row) != 0;
  }
  std::filesystem::path file() const { return folder / ("lesson" + number + ".cu"); }
  std::filesystem::path starter() const { return folder / ".starter" / file().filename(); }
  std::filesystem::path solution() const {
    return folder.parent_path().parent_path() / "solutions" / folder.filename() / file().filename();
  }
};

// It holds lessons/ and solutions/: the checkout, unless KERNEL_LAB_COURSE names another.
std::filesystem::path course_folder();
// In order. A stock lesson is left out if one of the user's own has its number.
std::vector<std::filesystem::path> lesson_folders(
    const std::filesystem::path& course = course_folder());
std::map<std::string, std::string> code_in(const std::filesystem::path& folder);  // C++, by name.
std::string code_of_cases(
    const Lesson& lesson);  // With what lessons share, to tell if any has changed.
std::string code_from(const std::filesystem::path& file);  // With the headers that it includes.
Lesson load_lesson(const std::filesystem::path& folder);
// By "5", "06B", "lesson05", or the folder's name. The first of the folders that fits is taken.
Lesson find_lesson(std::string_view name,
                   const std::vector<std::filesystem::path>& folders = lesson_folders());

}  // namespace lab::course
