#include "course/grading/lesson_cases.hpp"

#include <fmt/format.h>

#include "config.hpp"
#include "course/grading/cases.hpp"
#include "support/files.hpp"
#include "support/process.hpp"
#include "support/text.hpp"
#include "toolchain/cache.hpp"

namespace lab::course {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t longest_complaint = 4000;

// A template's error comes after many lines that say how it was reached.
std::string from_first_error(const std::string& output) {
  std::string kept;
  for (const std::string_view line : support::split_lines(output))
    if (line.find("error") != std::string_view::npos ||
        line.find("required from here") != std::string_view::npos ||
        line.find(" | ") != std::string_view::npos)
      kept += std::string(line.substr(0, 400)) + "\n";
  return (kept.empty() ? output : kept).substr(0, longest_complaint);
}

// Its symbols are hidden, so that two lessons can use one namespace.
std::shared_ptr<const CaseLibrary> compile_cases(const Lesson& lesson,
                                                 const std::vector<std::string>& sources,
                                                 const std::string& code) {
  const toolchain::Cache cache(fmt::format(
      "{}\n{}", fs::last_write_time("/proc/self/exe").time_since_epoch().count(), code));
  if (const auto entry = cache.find()) return load_case_library(entry->binary, lesson.number);

  const fs::path root = config::root;
  const support::TemporaryFolder folder;
  // Links, because naming /usr/include itself would break the standard library's #include_next.
  for (const fs::path library : config::library_headers)
    fs::create_directory_symlink(library, folder.path() / library.filename());
  support::Command command{
      {config::cxx, "-std=c++20", "-O2", "-shared", "-fPIC", "-fvisibility=hidden",
       "-ffp-contract=off", "-o", "cases.so", "-include", root / "checker/released/names.hpp"},
      folder.path()};
  for (const fs::path& headers :
       {root / "checker", root / "checker/released", fs::path(config::generated), root / "lessons",
        lesson.folder.parent_path(), folder.path()})
    command.arguments.insert(command.arguments.end(), {"-I", headers});
  command.arguments.insert(command.arguments.end(), {"-iquote", lesson.folder});
  command.arguments.insert(command.arguments.end(), sources.begin(), sources.end());
  const support::Finished compiler = support::run(command, {.seconds = 600});
  if (!compiler.ending.succeeded())
    throw support::CannotJudge(fmt::format("Lesson {}'s cases do not compile:\n{}", lesson.number,
                                           from_first_error(compiler.output)));
  return load_case_library(cache.store({folder.path() / "cases.so", folder.path()}, {}, {}),
                           lesson.number);
}

const CaseLibrary& library_of(const Lesson& lesson, const std::vector<std::string>& sources,
                              const std::string& code) {
  static std::map<std::string, std::shared_ptr<const CaseLibrary>> by_code;
  std::shared_ptr<const CaseLibrary>& library = by_code[code];
  if (!library) library = compile_cases(lesson, sources, code);
  return *library;
}

const CaseLibrary& library_in(const fs::path& file, const Lesson& lesson) {
  return library_of(lesson, {file}, file.string() + code_from(file) + code_of_cases(lesson));
}

// Null for a lesson with no cases of its own.
const CaseLibrary* own_cases(const Lesson& lesson) {
  std::vector<std::string> sources;
  for (const auto& [name, text] : code_in(lesson.folder))
    if (name.ends_with(".cpp")) sources.push_back(lesson.folder / name);
  return sources.empty() ? nullptr : &library_of(lesson, sources, code_of_cases(lesson));
}

struct Home {
  const CaseLibrary* library;  // Null for the lab's own.
  const Lesson* lesson;        // Whose rules go with the suite.
};

Home home_of(const Lesson& lesson, const std::string& suite) {
  if (const CaseLibrary* own = own_cases(lesson); own && has_suite(own, suite))
    return {own, &lesson};
  if (has_suite(nullptr, suite)) return {nullptr, &lesson};
  static std::map<fs::path, Lesson> lenders;
  for (const fs::path& folder : lesson_folders(config::root)) {
    if (support::read_file(folder / "lesson.toml").value_or("").find('"' + suite + '"') ==
        std::string::npos)
      continue;
    const Lesson& lender = lenders.try_emplace(folder, load_lesson(folder)).first->second;
    if (const CaseLibrary* lent = own_cases(lender); lent && has_suite(lent, suite))
      return {lent, lesson.has_rules ? &lesson : &lender};
  }
  throw support::CannotJudge(
      fmt::format("The lesson names the suite \"{}\", which has no cases.", suite));
}

}  // namespace

void load_cases(const Lesson& lesson) {
  for (const Lesson::Suite& suite : lesson.suites) home_of(lesson, suite.name);
}

void run_suite_of(const Lesson& lesson, const std::string& suite, Grading& current) {
  const Home home = home_of(lesson, suite);
  current.enter(suite, home.lesson->rules);
  run_suite(home.library, suite, current);
}

void load_cases_in(const fs::path& file, const Lesson& lesson) { library_in(file, lesson); }

void run_cases_in(const fs::path& file, const Lesson& lesson, Grading& current) {
  run_written_in(library_in(file, lesson), file, current);
}

}  // namespace lab::course
