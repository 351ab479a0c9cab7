// What an instructor hands out: the students' copy, Gradescope's zip, and lessons of their own.
#include <unistd.h>

#include "classroom/archive.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "tests/classroom/school.hpp"

namespace lab::tests {
namespace {

// The lines that a solution adds to its starter, and the hints, are in no file.
void check_withheld(const Files& files, const course::Lesson& lesson) {
  const std::string starter = text_of(lesson.starter());
  const std::string solution = text_of(lesson.solution());
  Words secrets{lesson.hints.back().substr(0, 40), "## What was wrong"};
  for (const std::string_view line : support::split_lines(solution))
    if (support::trim(line).size() > 30 && starter.find(support::trim(line)) == std::string::npos)
      secrets.emplace_back(support::trim(line));
  REQUIRE(secrets.size() > 2);
  for (const auto& file : files) {
    INFO(file.first);
    for (const char* part : {".git/", "solutions/", "tests/", "build/"})
      CHECK_NEVER_SAYS(file.first, part);
    for (const std::string& secret : secrets)
      CHECK_MESSAGE(file.second.find(secret) == std::string::npos, secret);
  }
}

json without_clock(json verdict) {
  for (json& launch : verdict.at("launches")) launch.erase("simulation_seconds");
  return verdict;
}

}  // namespace

TEST_CASE(
    "the students' copy withholds the answers, gives the same verdicts, and packs a submission") {
  const School school("hints = false\n[lessons]\n05 = 10\n");
  const course::Lesson lesson = course::find_lesson("05");
  const fs::path copy = school / "home work";
  const Result assigned = run_lab({"assign", school / "hw.toml", "--out", copy});
  REQUIRE_MESSAGE(assigned.status == 0, assigned.text);
  CHECK(run_lab({"assign", school / "hw.toml", "--out", copy}).status == 2);
  check_withheld(contents_of(copy), lesson);
  CHECK(course::lesson_folders(copy) == std::vector{copy / "lessons" / lesson.folder.filename()});
  const support::Finished meson =
      support::run({{"/usr/bin/env", "meson", "setup", school / "build", copy}}, {.seconds = 300});
  CHECK_MESSAGE(meson.ending.succeeded(), meson.output);

  const std::vector answers{lesson.solution(),
                            root() / "checker/tests/answers/wrong/uncoalesced.cu"};
  std::vector<json> verdicts;
  verdicts.reserve(answers.size());
  for (const fs::path& answer : answers)
    verdicts.push_back(without_clock(check("05", answer).report));
  CHECK_SAYS(run_lab({"submit"}).text, "is not an assignment");

  const Variable course("KERNEL_LAB_COURSE", copy);
  for (std::size_t i = 0; i < answers.size(); ++i) {
    const Result result = check("05", answers[i]);
    CHECK(without_clock(result.report) == verdicts[i]);
    for (const char* words : {"debrief", "./lab hint"}) CHECK_NEVER_SAYS(result.text, words);
  }
  CHECK_SAYS(run_lab({"hint", "05"}).text, "comes without hints");
  CHECK_SAYS(run_lab({"solution", "05", "--yes"}).text, "comes without its solution");
  CHECK_SAYS(run_lab({"check", "05", "--solution"}).text, "comes without its solution");

  CHECK_SAYS(run_lab({"submit"}).text, "is still the starter");
  support::write_file(course::find_lesson("05").file(), "mine");
  CHECK_NEVER_SAYS(run_lab({"submit"}).text, "Note:");
  CHECK(contents_of(copy / (classroom::has_archive_library() ? "submission.zip" : "submission")) ==
        Files{{"lesson05.cu", "mine"}});

  if (!can_grade()) return;
  write_files(copy / "lessons",
              {{"05-reduction-strided/lesson05.cu", "#include \"../mine/sum.h\"\n"},
               {"mine/sum.h", "#include \"parts/kernel.inl\"\n"},
               {"mine/parts/kernel.inl", text_of(lesson.solution())},
               {"mine/draft.h", ""}});
  fs::create_directory(school / "submissions");
  CHECK_SAYS(run_lab({"submit", "--out", school / "submissions/ann.zip"}).text,
             "Packed: lessons/05-reduction-strided/lesson05.cu, lessons/mine/parts/kernel.inl, "
             "lessons/mine/sum.h Hand");
  const Variable instructor("KERNEL_LAB_COURSE", root());
  const Result graded = school.grade();
  CHECK_MESSAGE(school.grades()["ann"]["total"] == "10", graded.text);
}

TEST_CASE("Gradescope's zip grades as another user, who cannot read the reference") {
  if (!can_grade()) return;
  const School school("hints = false\n[lessons]\n00 = 4\n05 = 10\n");
  const course::Lesson lesson = course::find_lesson("05");
  const Result assigned =
      run_lab({"assign", school / "hw.toml", "--gradescope", "--out", school / "zip"});
  REQUIRE_MESSAGE(assigned.status == 0, assigned.text);
  CHECK_SAYS(assigned.text, "on Gradescope's half a core");
  const Files files = contents_of(school / "zip/autograder.zip");
  for (const char* script : {"setup.sh", "run_autograder"})
    CHECK(files.at(script).starts_with("#!/bin/sh"));
  check_withheld(files, lesson);

  write_files(school / "source", files);
  const std::string secret = school / "source/kernel-lab/assignment.toml";
  school.hand_in({{"Lesson5.cu", text_of(lesson.solution())},
                  {"lesson00.cu", "#include \"" + secret + "\"\n"}});
  const Variable course("KERNEL_LAB_COURSE", school / "source/kernel-lab");
  const Result result = run_lab({"autograde", school / "submissions", school / "results.json"});
  INFO(result.text);
  // It needs root, and a build that another user can reach.
  if (result.status != 0 &&
      (geteuid() != 0 || result.text.find("Permission denied") != std::string::npos)) {
    CHECK(result.status == 3);
    CHECK_FALSE(fs::exists(school / "results.json"));
    return;
  }
  const json results = json::parse(text_of(school / "results.json"));
  CHECK(results.at("score") == 10);
  CHECK(results.at("tests").at(0).at("status") == "failed");
  CHECK_SAYS(results.at("tests").at(0).at("output").get<std::string>(), "Permission denied");
  CHECK(results.at("tests").at(1).at("status") == "passed");
  CHECK(results.at("tests").at(1).at("max_score") == 10);
}

TEST_CASE("a new lesson goes from nothing to a mark") {
  const School school("folders = [\"my course\"]\n[lessons]\n30 = 3\n");
  const std::string course = school / "my course";
  REQUIRE(run_lab({"new", "30-triple", "--in", course, "--title", "Say \"@NUMBER@\""}).status == 0);
  CHECK_SAYS(run_lab({"new", "30-other", "--in", course}).text, "That number belongs to");
  CHECK(run_lab({"new", "../31", "--in", course}).status == 2);
  const course::Lesson lesson = course::load_lesson(school / "my course/lessons/30-triple");
  CHECK(lesson.title == "Say \"@NUMBER@\"");

  const Result verified = run_lab({"verify", "--in", course, "--no-gpu"});
  REQUIRE_MESSAGE(verified.status == 0, verified.text);
  CHECK_SAYS(verified.text, "1 verified, 0 failed");
  if (can_grade()) {
    school.hand_in({{"ann/lesson30.cu", text_of(lesson.solution())}});
    const Result graded = school.grade();
    REQUIRE_MESSAGE(graded.status == 0, graded.text);
    CHECK(school.grades()["ann"]["lesson30"] == "3");
  }

  const std::string before = course::code_of_cases(lesson);
  write_files(course, {{"lessons/common/mine.hpp", "// Shared by this course's cases."}});
  CHECK(course::code_of_cases(lesson) != before);
  fs::remove_all(course + "/lessons/common");

  const std::string starter = text_of(lesson.starter());
  const std::string solution = text_of(lesson.solution());
  const auto trouble_with = [&](const fs::path& file, const std::string& text) {
    support::write_file(file, text);
    const Result result = run_lab({"verify", school / "hw.toml", "--no-gpu"});
    CHECK(result.status == 1);
    return result.text;
  };
  CHECK_SAYS(trouble_with(lesson.solution(), starter), "the solution fails");
  CHECK_SAYS(trouble_with(lesson.starter(), solution), "the starter passes");
  CHECK_SAYS(
      trouble_with(lesson.starter(), "nonsense"),
      "fails with \"the file does not compile\" (id compile-error), and lesson.toml declares");
}

}  // namespace lab::tests
