#include "classroom/handout.hpp"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <sstream>

#include "classroom/bundle.hpp"
#include "classroom/marks.hpp"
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

std::optional<std::string> own_header_in(const std::string& source, const course::Lesson& lesson) {
  std::error_code ignored;
  for (const std::string_view line : support::split_lines(source))
    if (const std::string_view name = support::quoted_include(line);
        !name.empty() && fs::exists(lesson.folder / name, ignored))
      return std::string(name);
  return std::nullopt;
}

}  // namespace

void write_handout(const Assignment& assignment, const fs::path& folder, bool for_cards) {
  const fs::path place = (fs::weakly_canonical(fs::absolute(folder)) / "").parent_path();
  if (fs::exists(place) && !(fs::is_directory(place) && fs::is_empty(place)))
    throw support::UsageError(
        fmt::format("{} is there already, and may hold somebody's work. Name a new folder.",
                    support::shown_path(place)));
  fs::create_directories(place.parent_path());
  const support::TemporaryFolder drafts(place.parent_path());
  const fs::path copy = drafts.path() / "copy";

  std::string rows;
  for (const Assignment::Part& part : assignment.parts) {
    const course::Lesson& lesson = part.lesson;
    const fs::path lesson_copy = copy / "lessons" / lesson.folder.filename();
    if (!lesson.has_solution())
      throw support::UsageError(fmt::format("Lesson {} has no solution at {}.", lesson.number,
                                            support::shown_path(lesson.solution())));
    course::seal(lesson, lesson_copy / course::reference_name, for_cards);
    copy_lesson(lesson, lesson_copy, assignment.hints);
    rows += row_for(assignment, part);
  }
  copy_lab(copy);
  support::write_file(copy / assignment_name, to_toml(assignment));
  write_from_template("README.md", copy / "README.md",
                      {{"TITLE", assignment.title},
                       {"ROWS", rows},
                       {"FIRST", assignment.parts[0].lesson.number},
                       {"LATE", assignment.late_penalty > 0
                                    ? fmt::format(" Late work loses {}%.", assignment.late_penalty)
                                    : ""}});
  fs::rename(copy, place);
}

Packed pack_submission(const Assignment& assignment, fs::path zip) {
  const support::TemporaryFolder files;
  Packed packed;
  for (const Assignment::Part& part : assignment.parts) {
    const fs::path file = part.lesson.file();
    const std::string name = support::shown_path(file);
    const std::optional<std::string> source = support::read_file(file);
    if (!source) {
      packed.warnings.push_back(name + " is missing, and is left out.");
      continue;
    }
    support::write_file(files.path() / file.filename(), *source);
    if (is_untouched(*source, part.lesson))
      packed.warnings.push_back(name + " is still the starter, which earns nothing.");
    else if (const auto header = own_header_in(support::normalise_source(*source), part.lesson))
      packed.warnings.push_back(fmt::format(
          "{} includes {}, which is not handed in. Paste its code into the file.", name, *header));
  }
  if (fs::is_empty(files.path()))
    throw support::UsageError(
        "There is nothing to hand in. ./lab reset NN brings a lesson's file back.");
  if (has_archive_library())
    write_zip(zip, files.path());
  else
    fs::copy(files.path(), zip.replace_extension(),
             fs::copy_options::overwrite_existing | fs::copy_options::recursive);
  packed.place = std::move(zip);
  return packed;
}

}  // namespace lab::classroom
