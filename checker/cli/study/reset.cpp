#include <fmt/format.h>

#include "cli/study/commands.hpp"
#include "cli/study/storage.hpp"
#include "course/catalog/blank.hpp"
#include "report/layout.hpp"
#include "support/files.hpp"

namespace lab::cli {
namespace {

namespace fs = std::filesystem;

std::string shown(const fs::path& file) { return report::printable(support::shown_path(file)); }

std::string bytes_in(const fs::path& file) {
  support::require_source(file);
  const auto bytes = support::read_file(file);
  if (!bytes) throw support::CannotJudge(fmt::format("Cannot read {}.", shown(file)));
  return *bytes;
}

// The learner's file is replaced only once its copy is on the disk.
std::string swap_in(const course::Lesson& lesson, const std::optional<std::string>& blank) {
  const std::string text = blank ? *blank : bytes_in(lesson.starter());
  const char* what = blank ? "the contract alone" : "the starter";
  const support::Descriptor lock = lock_study_folder();
  std::string said =
      fmt::format("{} is {} {}.\n", shown(lesson.file()), what, blank ? "now" : "again");
  if (exists(lesson.file())) {
    const std::string work = bytes_in(lesson.file());
    if (work == text)
      return fmt::format("{} is {} already, so there was nothing to keep.\n", shown(lesson.file()),
                         what);
    fs::create_directory(study_folder() / "backups");
    const fs::path backup = unused_name(study_folder() / "backups" / lesson.file().filename());
    support::replace_file(backup, work);
    said += fmt::format("Your version is kept as {}\n", shown(backup));
  }
  support::replace_file(lesson.file(), text);
  return said;
}

std::string start_over(const course::Lesson& lesson, const std::optional<std::string>& blank) {
  try {
    return swap_in(lesson, blank);
  } catch (const std::runtime_error& error) {
    throw support::CannotJudge(fmt::format(
        "Lesson {} was not reset, and your file is as it was. {}", lesson.number, error.what()));
  }
}

// The record of a pass stays, so the backup counts again if it is copied back.
std::string start_blank(const course::Lesson& lesson, Progress& progress) {
  support::require_source(lesson.starter());
  const std::optional<std::string> blank = course::blank_of(lesson);
  if (!blank)
    throw support::UsageError(
        fmt::format("Lesson {0} has no blank form: --blank is for lessons whose task is to write a "
                    "kernel. Your "
                    "file is as it was.\nFor its starter: ./lab reset {0}",
                    lesson.number));
  const std::string said = start_over(lesson, blank);
  progress.note_opened(lesson);
  return said + fmt::format("Write the rest, then: ./lab check {}\n", lesson.number);
}

}  // namespace

std::string restore_starter(const course::Lesson& lesson, Progress& progress) {
  std::string said = start_over(lesson, std::nullopt);
  progress.forget(lesson);
  return said;
}

int reset(const std::string& name, bool blank) {
  const course::Lesson lesson = course::find_lesson(name);
  Progress progress;
  fmt::print("{}", blank ? start_blank(lesson, progress) : restore_starter(lesson, progress));
  progress.print_notice();
  return judge::passed;
}

}  // namespace lab::cli
