#include "course/catalog/lesson.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>

#include "config.hpp"
#include "course/catalog/lesson_id.hpp"
#include "course/catalog/reference.hpp"
#include "course/catalog/settings.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "toolchain/compiler.hpp"
#include "toolchain/targets.hpp"

namespace lab::course {

using namespace judge;

namespace {

namespace fs = std::filesystem;

constexpr const char* settings_name = "lesson.toml";

std::optional<fs::path> file_named(const toml::table& settings, std::string_view key,
                                   const fs::path& folder) {
  if (!settings.contains(key)) return std::nullopt;
  fs::path file = (folder / settings[key].value_or("")).lexically_normal();
  // A lesson that is kept elsewhere shares the lab's ../common.
  if (!fs::exists(file))
    file = (config::root / ("lessons" / folder.filename()) / settings[key].value_or(""))
               .lexically_normal();
  if (!fs::is_regular_file(file))
    throw std::runtime_error(fmt::format("`{}` must name a file", key));
  return file;
}

unsigned capability_in(const toml::table& settings) {
  const auto given = settings["needs_capability"];
  if (!given) return 0;
  std::string name = given.value_or(std::string());
  if (given.is_integer()) name = std::to_string(given.value_or(0));
  if (given.is_floating_point()) name = fmt::format("{:.1f}", given.value_or(0.0));
  if (const auto architecture = toolchain::architecture_named(name)) return *architecture;
  throw std::runtime_error(R"(`needs_capability` must be "7.5", "8.0", "8.6", "8.9" or "9.0")");
}

Lesson::Suite suite_named(const std::string& name) {
  const auto* row = std::ranges::find(Row::names, name.substr(0, name.find('/')));
  if (row == Row::names.end())
    throw std::runtime_error(fmt::format("the suite \"{}\" must begin with one of: {}", name,
                                         fmt::join(Row::names, ", ")));
  return {name, Row::Name(row - Row::names.begin())};
}

}  // namespace

bool Lesson::is_challenge() const { return is_challenge_id(number); }

std::optional<std::string> Lesson::why_too_old(std::string_view card, unsigned architecture) const {
  if (architecture >= least_architecture) return std::nullopt;
  return fmt::format("this lesson needs compute capability {}, and the {} has {}",
                     toolchain::capability_text(least_architecture), card,
                     toolchain::capability_text(architecture));
}

fs::path course_folder() {
  const char* named = std::getenv("KERNEL_LAB_COURSE");
  if (!named || !*named) return config::root;
  if (std::error_code ignored; !fs::is_directory(fs::path(named) / "lessons", ignored))
    throw support::UsageError(
        fmt::format("KERNEL_LAB_COURSE names {}, which has no lessons folder.", named));
  return fs::canonical(named);
}

std::vector<fs::path> lesson_folders(const fs::path& course) {
  std::vector<fs::path> folders;
  for (const fs::directory_entry& entry : fs::directory_iterator(course / "lessons"))
    if (entry.is_directory() && fs::exists(entry.path() / settings_name))
      folders.push_back(entry.path());
  std::set<std::string> users_own;
  for (const fs::path& folder : folders)
    if (!is_stock(folder)) users_own.insert(id_of(folder));
  std::erase_if(folders, [&](const fs::path& folder) {
    return is_stock(folder) && users_own.contains(id_of(folder));
  });
  std::ranges::sort(folders);
  return folders;
}

std::map<std::string, std::string> code_in(const fs::path& folder) {
  std::map<std::string, std::string> code;
  std::error_code missing;
  for (const fs::path& file : fs::directory_iterator(folder, missing))
    if (file.extension() == ".cpp" || toolchain::is_header(file))
      code[file.filename()] = support::read_file(file).value_or("");
  return code;
}

std::string code_of_cases(const Lesson& lesson) {
  std::string all;
  for (const fs::path& folder : {lesson.folder, lesson.folder.parent_path() / "common",
                                 fs::path(config::root) / "lessons/common"})
    for (const auto& [name, text] : code_in(folder)) all += name + text;
  return all;
}

std::string code_from(const fs::path& file) {
  std::string all;
  for (const support::SourceFile& each : toolchain::with_headers(file)) all += each.bytes;
  return all;
}

Lesson load_lesson(const fs::path& folder) {
  try {
    const toml::table settings = read_settings(folder / settings_name);
    // A lesson without these may be older than the check, and have keys of its author's own.
    const bool has_rules = settings.contains("budget") || settings["time"].is_table();
    const std::vector<std::string> unknown = unknown_keys(settings, plain_keys, has_rules);
    Lesson lesson{id_of(folder),
                  settings["title"].value_or(""),
                  folder,
                  {},
                  strings(settings, "hints"),
                  strings(settings, "starter_findings")};
    if (lesson.title.empty()) throw std::runtime_error("`title` is missing");
    for (const std::string& name : strings(settings, "suites"))
      lesson.suites.push_back(suite_named(name));
    lesson.harness = file_named(settings, "harness", folder);
    lesson.example = file_named(settings, "example", folder);
    lesson.bench = settings["bench"].value_or("");
    lesson.peer = file_named(settings, "peer", folder);
    lesson.peer_library = settings["peer_library"].value_or("");
    if (!std::ranges::all_of(lesson.peer_library,
                             [](unsigned char c) { return std::isalnum(c) || c == '_'; }))
      throw std::runtime_error("`peer_library` must be a plain name, such as \"cublas\"");
    lesson.needs_mpi = settings["needs_mpi"].value_or(false);
    lesson.least_architecture = capability_in(settings);
    lesson.can_be_blank = settings["blank"].value_or(true);
    if (settings.contains("later_findings"))
      lesson.later_findings = strings(settings, "later_findings");
    lesson.rules = rules_in(settings, strings(settings, "suites"));
    lesson.has_rules = has_rules;
    lesson.unknown_keys = unknown;
    if (fs::exists(folder / reference_name)) lesson.reference = folder / reference_name;
    return lesson;
  } catch (const toml::parse_error& error) {
    throw support::CannotJudge(fmt::format("{}:{}: {}.",
                                           support::shown_path(folder / settings_name),
                                           error.source().begin.line, error.description()));
  } catch (const std::runtime_error& error) {
    throw support::CannotJudge(
        fmt::format("{}: {}.", support::shown_path(folder / settings_name), error.what()));
  }
}

Lesson find_lesson(std::string_view name, const std::vector<fs::path>& folders) {
  std::set<std::string> numbers;
  for (const fs::path& folder : folders) {
    if (support::lower(id_of(folder)) == id_typed_as(name) || folder.filename() == name)
      return load_lesson(folder);
    numbers.insert(id_of(folder));
  }
  throw support::UsageError(fmt::format("There is no lesson \"{}\". The lessons are {}.", name,
                                        fmt::join(numbers, ", ")));
}

}  // namespace lab::course
