#include "classroom/names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <regex>

#include "support/text.hpp"

namespace lab::classroom {
namespace {

constexpr std::size_t longest_file_name = 600;  // std::regex recurses once a character.

bool marks_a_copy(const std::string& addition) {
  static const std::regex copy(R"((?:[ _+]*\(\d+\)|[ -]\d+|(?: -)? copy)*)");
  return addition.size() <= longest_file_name && std::regex_match(addition, copy);
}

}  // namespace

std::optional<Label> label_from_site(const std::string& name, bool is_file) {
  static const std::regex moodle(R"((.*?)_(\d+)_assignsubmission_[a-z]+_?(.*))");
  static const std::regex anonymous(
      R"((LATE_)?anon_([A-Za-z0-9]+)_(?:\d+_(.+)|((?:text|link)\.html)))");
  // The first two numbers are Canvas's. Any more are in the student's own name for the file.
  static const std::regex canvas(R"((.*?)_(LATE_)?(\d+)_(?:\d+_(.+)|((?:text|link)\.html)))");
  if (name.size() > longest_file_name) return std::nullopt;
  std::smatch part;
  if (std::regex_match(name, part, moodle)) {
    Label label{{part[2], part[1], Student::moodle}, part[3]};
    if (name.find("_assignsubmission_file") != std::string::npos)
      label.student.moodle_prefix = name.substr(0, part.position(3)) + (is_file ? "" : "/");
    return label;
  }
  if (is_file && std::regex_match(name, part, anonymous))
    return Label{{part[2], "anon", Student::canvas, part[1].matched}, part.str(3) + part.str(4)};
  if (is_file && std::regex_match(name, part, canvas))
    return Label{{part[3], part[1], Student::canvas, part[2].matched}, part.str(4) + part.str(5)};
  return std::nullopt;
}

std::optional<LessonName> lesson_named_by(const std::string& file,
                                          const std::set<std::string>& challenges) {
  static const std::regex named(R"((.*)lesson[ _+-]?0*(\d{1,4})(\D.*?)??(?:\.cu)+(?:\.txt)?)");
  const std::string name = support::lower(std::string(support::trim(file)));
  std::smatch part;
  if (name.size() > longest_file_name || !std::regex_match(name, part, named)) return std::nullopt;
  std::string number = fmt::format("{:0>2}", part.str(2));
  std::string rest = part.str(3);
  const bool begins_word = rest.size() > 1 && rest[1] >= 'a' && rest[1] <= 'z';
  if (!rest.empty() && !begins_word && challenges.contains(number + rest[0])) {
    number += rest[0];
    rest.erase(0, 1);
  }
  return LessonName{number, part.length(1) == 0 && marks_a_copy(rest)};
}

bool is_copy_of(const std::string& file, const std::string& original) {
  const std::filesystem::path name = support::lower(file);
  const std::filesystem::path wanted = support::lower(original);
  const std::string stem = wanted.stem();
  return name.extension() == wanted.extension() && name.string().starts_with(stem) &&
         marks_a_copy(name.stem().string().substr(stem.size()));
}

bool may_be_an_answer(const std::string& file) {
  static const std::regex source(
      R"(.*\.cu(\.txt|\.gz)?|lesson[ _-]?\d+[a-z]?(\.(c|cc|cpp|cuh|txt))?|(online)?text\.html)");
  const std::string name = support::lower(file);
  return name.size() <= longest_file_name && std::regex_match(name, source) &&
         !name.ends_with("example.cu") && name != "harness.cu";
}

bool is_litter(const std::string& name) {
  return name.starts_with("._") || name.starts_with(".#") ||
         std::ranges::count(std::array{"__macosx", ".ds_store", "thumbs.db", "desktop.ini", ".git",
                                       ".ipynb_checkpoints"},
                            support::lower(name)) != 0;
}

bool is_labs_own(const std::vector<std::string>& path) {
  constexpr std::array folders{".starter", ".progress", ".reference", "checker"};
  const bool is_stock_solution = path.size() >= 3 && path[path.size() - 3] == "solutions" &&
                                 path[path.size() - 2].find_first_not_of("0123456789") == 2;
  return is_stock_solution || std::ranges::find_first_of(path, folders) != path.end();
}

}  // namespace lab::classroom
