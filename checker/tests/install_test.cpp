// What is built and installed, and the copies that kernel-lab makes.
#include "config.hpp"
#include "support/files.hpp"
#include "support/process.hpp"
#include "tests/support.hpp"
#include "toolchain/search_path.hpp"

namespace lab::tests {
namespace {

class Installed {
 public:
  Installed() {
    const support::Finished meson = support::run(
        {{toolchain::find_program("meson").value_or("meson"), "install", "-C", config::build,
          "--no-rebuild", "--quiet", "--destdir", folder_.path() / "root"}});
    REQUIRE_MESSAGE(meson.ending.succeeded(), meson.output);
    for (const fs::path& file : fs::recursive_directory_iterator(folder_.path() / "root"))
      if (fs::is_symlink(file))
        command_ = folder_.path() / "root" / fs::read_symlink(file).relative_path();
    REQUIRE(fs::exists(command_));
  }

  fs::path share() const { return command_.parent_path().parent_path().parent_path(); }
  fs::path copy() const { return folder_.path() / "my $(lab)"; }

  Result kernel_lab(Words arguments, const fs::path& from = {}) const {
    arguments.insert(arguments.begin(), command_);
    const support::Finished finished =
        support::run({arguments, from.empty() ? folder_.path() : from});
    return {finished.ending.code, finished.output, {}};
  }

 private:
  TemporaryFolder folder_;
  fs::path command_;
};

fs::path answer_to(const std::string& number, const char* within = "") {
  const course::Lesson lesson = course::find_lesson(number);
  return "lessons" / lesson.folder.filename() / within / lesson.file().filename();
}

}  // namespace

TEST_CASE("a learner's build has all that a check runs, and no test or benchmark") {
  const support::Finished ninja =
      support::run({{toolchain::find_program("ninja").value_or("ninja"), "-C", config::build, "-t",
                     "commands", "product"}});
  REQUIRE_MESSAGE(ninja.ending.succeeded(), ninja.output);
  for (const char* made : {"-o checker/cli/lab ", "-o checker/runtime/libcudart.so",
                           "-o checker/judge/lab-worker ", "-o checker/judge/lab-confine "})
    CHECK_SAYS(ninja.output, made);
  // Compiled by the names that Ninja generates them under, so that one build brings them up to
  // date.
  for (const char* generated :
       {"-c checker/runtime/stubs.cpp", "-c checker/report/page_template.cpp"})
    CHECK_SAYS(ninja.output, generated);
  for (const char* spared : {"-o checker/tests/", "-o checker/benchmarks/"})
    CHECK_NEVER_SAYS(ninja.output, spared);
}

TEST_CASE_FIXTURE(Installed,
                  "a copy has fresh starters, and a new version keeps the learner's work") {
  support::write_file(share() / answer_to("05"), "the installer's own answer");
  support::write_file(share() / "lessons/common/old.cpp", "");
  REQUIRE(kernel_lab({"init", copy()}).status == 0);
  CHECK(text_of(copy() / answer_to("05")) == text_of(course::find_lesson("05").starter()));
  CHECK((fs::status(copy() / "lab").permissions() & fs::perms::owner_exec) != fs::perms::none);

  support::write_file(copy() / answer_to("05"), "mine");
  support::write_file(copy() / "docs/setup.md", "my notes");
  fs::create_directory(copy() / ".progress");
  support::write_file(copy() / ".progress/progress.json", "my progress");
  fs::remove(share() / "lessons/common/old.cpp");
  for (const char* number : {"05", "06"})
    support::write_file(share() / answer_to(number, ".starter"), "newer");
  support::write_file(share() / "lab", "#!/bin/sh\necho \"the new lab ran: $*\"\n");

  const Result again = kernel_lab({"init", copy()});
  REQUIRE_MESSAGE(again.status == 0, again.text);
  CHECK(text_of(copy() / answer_to("05")) == "mine");
  CHECK(text_of(copy() / answer_to("06")) == "newer");
  CHECK(text_of(copy() / ".progress/progress.json") == "my progress");
  CHECK_FALSE(fs::exists(copy() / "lessons/common/old.cpp"));
  Words kept;
  for (const fs::path& file : fs::recursive_directory_iterator(copy() / ".progress"))
    if (fs::is_regular_file(file)) kept.push_back(text_of(file));
  std::ranges::sort(kept);
  CHECK(kept == Words{"my notes", "my progress"});
  CHECK(kernel_lab({"hint", "0 5"}, copy() / "lessons").text == "the new lab ran: hint 0 5\n");

  for (const Words& arguments : {Words{"init"},
                                 {"init", "--help"},
                                 {"init", copy() / "docs"},
                                 {"init", copy() / "lab"},
                                 {"init", share() / "inside"},
                                 {"check", "05"}})
    CHECK(kernel_lab(arguments).status == 2);
}

}  // namespace lab::tests
