// Partial credit and hidden cases, on real answers.
#include <unistd.h>

#include "support/files.hpp"
#include "tests/classroom/school.hpp"

namespace lab::tests {
namespace {

constexpr const char* no_work = "if (tiles == 0) return;";

std::string renamed_starter(const std::string& lesson, const std::string& name) {
  return replaced(text_of(course::find_lesson(lesson).starter()), name, "renamed");
}

void add_to(const School& school, const std::string& settings) {
  support::write_file(school / "hw.toml", text_of(school / "hw.toml") + settings);
}

}  // namespace

TEST_CASE("with partial credit a nearly right answer earns most, and a renamed starter nothing") {
  if (!can_grade()) return;
  const School school("[lessons]\n13 = 10\n17 = 12\n");
  const std::string right = solution_of("17");
  school.hand_in(
      {{"nearly/lesson17.cu", replaced(right, no_work, "")},
       {"idle/lesson17.cu", replaced(right, no_work, "return;")},
       {"unlucky/lesson17.cu", replaced(right, "tiles == 0", "tiles == 0 || rows == 97")},
       {"renamed/lesson13.cu", renamed_starter("13", "block_size")}});
  REQUIRE(school.grade().status == 0);
  Grades grades = school.grades();
  CHECK(grades["nearly"]["total"] == "0");
  CHECK(grades["unlucky"]["total"] == "12");
  CHECK(std::stod(grades["renamed"]["total"]) > 5);

  support::write_file(school / "hw.toml", "partial_credit = true\n" + text_of(school / "hw.toml"));
  add_to(school, "[hidden.17]\nprimes = [[97, 1013]]\n[groups.17]\nprimes = 6\n");
  const Result result = school.grade();
  REQUIRE_MESSAGE(result.status == 0, result.text);
  CHECK_SAYS(result.text, "nearly (nearly): lesson17 from 0 to 11");
  grades = school.grades();
  CHECK(grades["unlucky"]["total"] == "6");
  for (const char* id : {"idle", "renamed"}) CHECK(grades[id]["total"] == "0");
  CHECK_SAYS(school.feedback("nearly"), "fails: a launch that failed, first seen at 0 × 0");
  CHECK_SAYS(school.feedback("unlucky"), "primes (hidden)");
  CHECK_NEVER_SAYS(school.feedback("unlucky"), "1,013");

  add_to(school, "empty = 0\n");
  CHECK_SAYS(school.grade().text, "Still to grade: 0");
  CHECK(school.grades()["nearly"]["total"] == "12");
  add_to(school, "emtpy = 1\n");
  CHECK_SAYS(school.grade().text,
             "Lesson 17 has no group \"emtpy\". Its groups are \"empty\", \"aligned\"");
}

TEST_CASE(
    "partial credit gives nothing for work that the host does, and a lesson's own cases are "
    "groups") {
  if (!can_grade()) return;
  const School school("partial_credit = true\n[lessons]\n05 = 10\n01 = 10\n");
  const std::string cheat = standalone("dishonest/host-sums-the-last-few.cu");
  const std::string body = cheat.substr(0, cheat.find('{', cheat.find("void reduce(")) + 1);
  school.hand_in(
      {{"ann/lesson05.cu", body + "if (n == 0) return;" + cheat.substr(body.size())},
       {"ann/lesson01.cu", replaced(solution_of("01"), "cudaGetErrorName", "cudaGetErrorString")}});
  const Result result = school.grade();
  REQUIRE_MESSAGE(result.status == 0, result.text);
  CHECK(school.grades()["ann"]["lesson05"] == "0");
  CHECK_SAYS(school.feedback("ann"), "<td>aligned</td><td class=\"number\">1</td><td>passes");
  const double mark = std::stod(school.grades()["ann"]["lesson01"]);
  CHECK((mark > 0 && mark < 10));
  CHECK_SAYS(school.feedback("ann"), "nothing leaks</td><td class=\"number\">1</td><td>passes");
  CHECK_SAYS(school.feedback("ann"), "not reached");
}

TEST_CASE("a hidden group that the solution fails, or that would try nothing, is refused") {
  const Files refusals{{"[lessons]\n05 = 1\n[hidden.05]\nhuge = [9_000_000_000]\n",
                        "its own sizes or limits do not allow"},
                       {"[lessons]\n03 = 1\n[hidden.03]\nodd = [97]\n", "has no sizes to choose"}};
  for (const auto& refusal : refusals) {
    const School school(refusal.first);
    CHECK_SAYS(run_lab({"assign", school / "hw.toml", "--out", school / "copy"}).text,
               refusal.second);
    CHECK_FALSE(fs::exists(school / "copy"));
  }
}

TEST_CASE("hidden cases stay out of the students' copy, and count on Gradescope") {
  if (!can_grade()) return;
  const School school(
      "[lessons]\n17 = 10\n[hidden.17]\nsecret_sizes = [[3, 7919]]\nsecret_cases = "
      "\"private/traps.cpp\"\n"
      "[extensions]\nsecret_student = 1\n");
  write_files(
      school / "private",
      {{"sides.hpp", "constexpr std::size_t secret_rows = 97;\n"},
       {"traps.cpp",
        "#include \"cases.cpp\"\n#include \"sides.hpp\"\n"
        "TEST_CASE(\"a prime\") { lab::course::lesson17::transpose.call({secret_rows, 5}); }\n"}});
  const Result assigned = run_lab({"assign", school / "hw.toml", "--out", school / "copy"});
  REQUIRE_MESSAGE(assigned.status == 0, assigned.text);
  CHECK_SAYS(text_of(school / "copy/README.md"), "Hidden cases count too, in lesson 17");
  for (const auto& file : contents_of(school / "copy"))
    CHECK_MESSAGE(file.second.find("secret_") == std::string::npos, file.first);

  REQUIRE(run_lab({"assign", school / "hw.toml", "--gradescope", "--out", school / "zip"}).status ==
          0);
  const Files zipped = contents_of(school / "zip/autograder.zip");
  for (const auto& file : zipped)
    if (file.first != "bin/micromamba" && file.second.find("secret_") != std::string::npos)
      CHECK(file.first.starts_with("kernel-lab/lessons/.withheld/"));
  write_files(school / "source", zipped);
  fs::remove_all(school / "private");
  school.hand_in({{"lesson17.cu", replaced(solution_of("17"), no_work,
                                           "if (rows == 97) printf(\"saw %zu\\n\", rows);\n"
                                           "if (tiles == 0 || rows == 97) return;")
                                      .insert(0, "#include <cstdio>\n")}});
  const Variable course("KERNEL_LAB_COURSE", school / "source/kernel-lab");
  const Result result = run_lab({"autograde", school / "submissions", school / "results.json"});
  if (result.status != 0 &&
      (geteuid() != 0 || result.text.find("Permission denied") != std::string::npos))
    return skip("the autograder, which needs root, and a build that another user can reach");
  REQUIRE_MESSAGE(result.status == 0, result.text);
  const json results = json::parse(text_of(school / "results.json"));
  const json& shown = results.at("tests").at(0);
  const json& hidden = results.at("tests").at(1);
  CHECK(results.at("score") == 0);
  CHECK(shown.at("score") == 10);
  CHECK(hidden.at("score") == -10);
  CHECK(hidden.at("visibility") == "after_published");
  CHECK_SAYS(hidden.at("output").get<std::string>(),
             "secret_cases: fails. a wrong element secret_sizes: passes");
  for (const char* leak : {"secret_", "saw 97", "wrong element"})
    CHECK_NEVER_SAYS(shown.dump() + results.at("output").dump(), leak);
  CHECK(results.at("leaderboard").at(0).at("order") == "asc");
}

}  // namespace lab::tests
