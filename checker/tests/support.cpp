#include "tests/support.hpp"

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <sstream>

#include "config.hpp"
#include "support/files.hpp"
#include "support/process.hpp"
#include "toolchain/search_path.hpp"

namespace lab::tests {
namespace {

constexpr support::Limits patience{.seconds = 600};
bool skipped = false;

}  // namespace

std::string Result::row(std::string_view name) const {
  for (const json& row : report.at("rows"))
    if (row.at("name") == name) return row.at("status");
  return "missing";
}

json Result::first_finding() const {
  const json& findings = report.at("findings");
  INFO(text);
  REQUIRE_FALSE(findings.empty());
  const auto fault = std::ranges::find(
      findings, "faults", [](const json& finding) { return finding.value("row", ""); });
  return fault != findings.end() ? *fault : findings[0];
}

Words Result::titles() const {
  Words titles;
  for (const json& finding : report.at("findings")) titles.push_back(finding.at("title"));
  return titles;
}

Variable::Variable(const char* name, const std::string& value) : name_(name) {
  if (const char* before = std::getenv(name)) before_ = before;
  setenv(name, value.c_str(), 1);
}

Variable::~Variable() {
  if (before_)
    setenv(name_, before_->c_str(), 1);
  else
    unsetenv(name_);
}

// By a link, since LD_PRELOAD cannot hold a space.
SimulatedCard::SimulatedCard() : preload_("LD_PRELOAD", folder_.path() / "runtime") {
  fs::create_symlink(config::simulator, folder_.path() / "runtime");
}

fs::path root() { return config::root; }
std::string lab_program() { return fs::path(config::build) / "checker/cli/lab"; }

Result run_lab(Words arguments) {
  arguments.insert(arguments.begin(), lab_program());
  const support::Finished finished = support::run({arguments, root()}, patience);
  INFO(finished.output);
  REQUIRE(finished.ending.why == support::Ending::exited);
  return {finished.ending.code, finished.output, {}};
}

Result check(const std::string& lesson, const fs::path& file, Words options) {
  const TemporaryFolder folder;
  const fs::path report = folder.path() / "verdict.json";
  options.insert(options.begin(), {"check", lesson, "--file", file, "--json", report});
  Result result = run_lab(options);
  INFO(result.text);
  result.report = json::parse(text_of(report));
  CHECK(result.report.at("exit_status") == result.status);
  return result;
}

Result check_text(const std::string& lesson, std::string_view text, const std::string& name) {
  const TemporaryFolder folder;
  support::write_file(folder.path() / name, text);
  return check(lesson, folder.path() / name);
}

Result run_program(const fs::path& file, Words options) {
  const TemporaryFolder folder;
  options.insert(options.begin(), {"/bin/sh", "-c", "exec \"$@\" >output", "sh", lab_program(),
                                   "run", file, "--json", "report"});
  const support::Finished finished = support::run({options, folder.path()}, patience);
  INFO(finished.output);
  REQUIRE(finished.ending.why == support::Ending::exited);
  return {finished.ending.code, finished.output, json::parse(text_of(folder.path() / "report")),
          text_of(folder.path() / "output")};
}

std::vector<course::Lesson> lessons() {
  std::vector<course::Lesson> all;
  for (const fs::path& folder : course::lesson_folders())
    all.push_back(course::load_lesson(folder));
  REQUIRE_FALSE(all.empty());
  return all;
}

bool is_reduction(const course::Lesson& lesson) {
  return lesson.folder.filename().string().find("-reduction-") != std::string::npos;
}

bool can_be_judged(const course::Lesson& lesson) {
  if (!lesson.needs_mpi || toolchain::find_program("mpirun")) return true;
  skip("lesson " + lesson.number + ", which needs MPI");
  return false;
}

std::vector<fs::path> files_in(const fs::path& folder, std::string_view extension) {
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(root() / folder))
    if (entry.path().extension() == extension) files.push_back(entry.path());
  REQUIRE_FALSE(files.empty());
  std::ranges::sort(files);
  return files;
}

std::string text_of(const fs::path& file) {
  const auto text = support::read_file(file);
  REQUIRE_MESSAGE(text.has_value(), file.string());
  return text.value_or("");
}

std::string replaced(std::string text, std::string_view old_part, std::string_view new_part) {
  std::size_t at = text.find(old_part);
  REQUIRE_MESSAGE(at != std::string::npos, std::string(old_part));
  for (; at != std::string::npos; at = text.find(old_part, at + new_part.size()))
    text.replace(at, old_part.size(), new_part);
  return text;
}

std::string squeezed(std::string_view text) {
  std::istringstream words{std::string(text)};
  std::string joined;
  for (std::string word; words >> word;) joined += (joined.empty() ? "" : " ") + word;
  return joined;
}

void skip(const std::string& why) {
  std::cout << "Skipped: " << why << '\n';
  skipped = true;
}

bool anything_skipped() { return skipped; }

}  // namespace lab::tests
