#include "classroom/handout.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <sstream>

#include "classroom/calibration.hpp"
#include "classroom/credit.hpp"
#include "classroom/scheme.hpp"
#include "classroom/templates.hpp"
#include "config.hpp"
#include "course/catalog/reference.hpp"
#include "course/grading/check.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace lab::classroom {
namespace {

constexpr std::array whole_files{
    "lab",        "meson.build",         "meson_options.txt", "environment.yml",  ".clangd",
    ".gitignore", "lessons/meson.build", "lessons/list.sh",   "lessons/stock.txt"};
constexpr std::array whole_folders{"checker", "docs", "lessons/common"};
constexpr std::array with_answers{"checker/tests", "checker/benchmarks",
                                  "checker/classroom/templates/lesson"};
// Named, so that a backup or a draft of the instructor's stays behind.
constexpr std::array lesson_extensions{".cpp", ".svg", ".png", ".jpg"};

void copy_one(const fs::path& from, const fs::path& to) {
  fs::create_directories(to.parent_path());
  fs::copy_file(from, to, fs::copy_options::skip_existing);
  fs::permissions(to, fs::perms::owner_write, fs::perm_options::add);
}

void copy_lab(const fs::path& copy) {
  const fs::path root = config::root;
  for (const char* file : whole_files) copy_one(root / file, copy / file);
  for (const char* folder : whole_folders)
    for (fs::recursive_directory_iterator at(root / folder), end; at != end; ++at) {
      const fs::path name = at->path().lexically_relative(root);
      if (std::ranges::count(with_answers, name.string()) != 0 ||
          name.filename().string().starts_with('.'))
        at.disable_recursion_pending();
      else if (at->is_regular_file())
        copy_one(*at, copy / name);
    }
}

// Written anew, since a comment in it may give the answer.
std::string settings_of(const course::Lesson& lesson, bool hints) {
  toml::table settings = toml::parse(
      support::normalise_source(support::read_file(lesson.folder / "lesson.toml").value_or("")));
  if (!hints) settings.insert_or_assign("hints", toml::array{});
  std::ostringstream text;
  text << settings << '\n';
  return text.str();
}

void copy_lesson(const course::Lesson& lesson, const fs::path& folder, bool hints) {
  // The file that stands beside the page may be the instructor's own answer.
  for (const fs::path& place : {folder, folder / ".starter"})
    copy_one(lesson.starter(), place / lesson.file().filename());
  support::write_file(folder / "lesson.toml", settings_of(lesson, hints));
  for (const fs::path& file : fs::directory_iterator(lesson.folder))
    if (file.filename() == "README.md" || toolchain::is_header(file) || file == lesson.harness ||
        file == lesson.example || file == lesson.peer ||
        std::ranges::count(lesson_extensions, file.extension().string()) != 0)
      copy_one(file, folder / file.filename());
  std::error_code none;
  for (const fs::path& file : fs::directory_iterator(lesson.folder.parent_path() / "common", none))
    if (toolchain::is_header(file) || file == lesson.harness || file == lesson.example ||
        file == lesson.peer)
      copy_one(file, folder.parent_path() / "common" / file.filename());
}

std::string row_for(const Assignment& assignment, const Assignment::Part& part) {
  const Shares points = assignment.points_for(part);
  return fmt::format("| [{} {}](lessons/{}/README.md) | {} | {} | {} | {} |\n", part.lesson.number,
                     part.lesson.title, part.lesson.folder.filename().string(),
                     points_text(part.points), points_text(points[correctness]),
                     points_text(points[technique]), points_text(points[speed]));
}

std::string groups_text(const Assignment::Part& part, const nlohmann::json& calibration) {
  std::vector<std::string> groups;
  for (const std::string name : calibration.at("groups"))
    groups.push_back(fmt::format("{} {}", name, points_text(share_of(part.shares, name))));
  double hidden = 0;
  for (const HiddenGroup& group : part.cases.hidden) hidden += share_of(part.shares, group.name);
  if (!part.cases.hidden.empty()) groups.push_back("hidden cases " + points_text(hidden));
  return fmt::format("- Lesson {}: {}.\n", part.lesson.number, fmt::join(groups, "; "));
}

std::string rules_text(const Assignment& assignment, const Calibrations& calibrations) {
  std::string shares;
  std::vector<std::string> hidden;
  for (const Assignment::Part& part : assignment.parts) {
    if (part.cases.partial_credit) shares += groups_text(part, calibrations.at(part.lesson.number));
    if (!part.cases.hidden.empty()) hidden.push_back(part.lesson.number);
  }
  std::string text;
  if (!shares.empty())
    text +=
        "\nBut these lessons give partial credit, by [groups of "
        "cases](docs/classroom-reference.md#partial-credit) with\n"
        "these shares. The mark runs from 0 for the starter to full points for a pass.\n\n" +
        shares;
  if (!hidden.empty())
    text += fmt::format(
        "\nHidden cases count too, in lesson {}. They keep to the lesson's contract, and ./lab "
        "check lacks them.\n",
        fmt::join(hidden, ", "));
  for (const Assignment::HandPart& part : assignment.by_hand)
    text += fmt::format(
        "\nA person marks your {0}, out of {1}. Put it in this folder as `{0}.pdf`, or with "
        "another\nending, and it is packed too.\n",
        part.name, points_text(part.points));
  if (const std::string rule = lateness_rule(assignment); !rule.empty()) text += "\n" + rule + "\n";
  return text;
}

}  // namespace

Calibrations write_handout(const Assignment& assignment, const fs::path& folder, bool for_cards) {
  const fs::path place = (fs::weakly_canonical(fs::absolute(folder)) / "").parent_path();
  if (fs::exists(place) && !(fs::is_directory(place) && fs::is_empty(place)))
    throw support::UsageError(
        fmt::format("{} is there already, and may hold somebody's work. Name a new folder.",
                    support::shown_path(place)));
  fs::create_directories(place.parent_path());
  const support::TemporaryFolder drafts(place.parent_path());
  const fs::path copy = drafts.path() / "copy";

  std::string rows;
  Calibrations calibrations;
  for (const Assignment::Part& part : assignment.parts) {
    const course::Lesson& lesson = part.lesson;
    const fs::path lesson_copy = copy / "lessons" / lesson.folder.filename();
    if (!lesson.has_solution())
      throw support::UsageError(fmt::format("Lesson {} has no solution at {}.", lesson.number,
                                            support::shown_path(lesson.solution())));
    course::seal(lesson, lesson_copy / course::reference_name, for_cards);
    copy_lesson(lesson, lesson_copy, assignment.hints);
    rows += row_for(assignment, part);
    if (part.cases.any()) calibrations[lesson.number] = calibrate_here(part);
  }
  copy_lab(copy);
  support::write_file(copy / assignment_name, to_toml(assignment));
  write_from_template("README.md", copy / "README.md",
                      {{"TITLE", assignment.title},
                       {"ROWS", rows},
                       {"FIRST", assignment.parts[0].lesson.number},
                       {"RULES", rules_text(assignment, calibrations)}});
  fs::rename(copy, place);
  return calibrations;
}

}  // namespace lab::classroom
