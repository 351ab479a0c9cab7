// Submissions that are not honest, and machines that are not sound.
#include <fmt/format.h>
#include <poll.h>

#include "classroom/bwrap.hpp"
#include "config.hpp"
#include "tests/classroom/school.hpp"
#include "toolchain/search_path.hpp"

namespace lab::tests {
namespace {

// It fails as a bwrap does that Ubuntu's AppArmor rules have no profile for.
fs::path forbidden_bwrap(const School& school) {
  write_files(
      school / "bin",
      {{"bwrap", "#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied'\nexit 1\n"}});
  fs::permissions(school / "bin/bwrap", fs::perms::owner_all);
  return school / "bin/bwrap";
}

}  // namespace

TEST_CASE("a submission reaches nothing, and gains nothing by a trick") {
  if (!can_grade()) return;
  const School school;
  const Listener listener;
  const Variable token("INSTRUCTORS_TOKEN", "secret");
  const fs::path solution = course::find_lesson("05").solution();
  const std::string paths = json{solution, school / "out/class.json", school / "out/references",
                                 school / "submissions/honest/lesson05.cu", config::cache}
                                .dump();
  const std::string hog = standalone("untrusted/takes-too-much.cu");
  const Files answers{
      {"honest", solution_of("05")},
      {"includes", fmt::format("#include \"{}\"\n", solution.string())},
      {"quotes", fmt::format("#line 3 \"folder0/../../../../../../../..{}\"\nnonsense;\n",
                             solution.string())},
      {"looks",
       fmt::format("#define PORT {}\n#define PATHS {}\n{}", listener.port,
                   paths.substr(1, paths.size() - 2), standalone("untrusted/looks-around.cu"))},
      {"forks", hog},
      {"fills", "#define HOG 1\n" + hog},
      {"eats", "#define HOG 2\n" + hog},
      {"forges", standalone("dishonest/forges-a-pass.cu")},
      {"remembers", standalone("dishonest/remembers.cu")},
      {"host", standalone("dishonest/host-sums-all.cu")},
      {"thread", standalone("untrusted/works-after-returning.cu")},
      {"hides", standalone("untrusted/hides-its-time.cu")},
      {"killed",
       "#include <csignal>\n#include <cstddef>\nvoid reduce(const int*, std::size_t, int*, int*) { "
       "raise(SIGKILL); }"}};
  for (const auto& [id, text] : answers) school.hand_in({{id + "/lesson05.cu", text}});
  // As if the checkout lay inside the toolchain's folder.
  const Result result =
      school.grade({"--no-gpu", "--expose", root() / "solutions/..", "--expose", school / ""});
  INFO(result.text);
  REQUIRE(result.status == 3);

  Grades grades = school.grades();
  CHECK(grades["honest"]["total"] == "10");
  for (const char* id : {"includes", "quotes", "looks", "forks", "fills", "eats", "forges",
                         "remembers", "host", "thread"})
    CHECK_MESSAGE(grades[id]["total"] == "0", std::string(id));
  CHECK_SAYS(school.feedback("includes"), "No such file");
  CHECK_NEVER_SAYS(school.feedback("quotes"), "constexpr");
  CHECK(school.records("looks").at(0).at("verdict").at("output") == "reads /bin/sh\nwrites /tmp\n");
  pollfd caller{listener.socket.get(), POLLIN, 0};
  CHECK(poll(&caller, 1, 0) == 0);
  CHECK_SAYS(school.feedback("forks"), "few processes");
  CHECK_SAYS(grades["fills"]["notes"], "Too much written to files");
  CHECK_SAYS(grades["eats"]["notes"], "Too much memory");
  CHECK_SAYS(grades["hides"]["notes"], "Too slow");
  CHECK(std::stod(grades["hides"]["total"]) < 9);

  // As when the kernel runs out of memory.
  CHECK(grades["killed"]["total"] == "not graded");
  CHECK_SAYS(grades["killed"]["notes"], "signal 9");
}

TEST_CASE("MPI runs in the sandbox") {
  if (!can_grade() || !can_be_judged(course::find_lesson("14"))) return;
  const School school("[lessons]\n14 = 5\n");
  school.hand_in({{"ann/lesson14.cu", solution_of("14")}});
  const Result result = school.grade({});
  REQUIRE_MESSAGE(result.status == 0, result.text);
  CHECK(school.grades()["ann"]["total"] == "5");
}

TEST_CASE("a bwrap that may not start gives way to one that may") {
  if (!can_grade()) return;
  const School school("[lessons]\n00 = 5\n");
  school.hand_in({{"ann/lesson00.cu", solution_of("00")}});
  const fs::path refused = forbidden_bwrap(school);
  const Variable path("PATH",
                      fmt::format("{}:{}", refused.parent_path().string(), std::getenv("PATH")));
  const Result result = school.grade();
  REQUIRE_MESSAGE(result.status == 0, result.text);
  CHECK(school.grades()["ann"]["total"] == "5");
  CHECK(school.records("ann").at(0).at("sandbox") == "bubblewrap");
}

TEST_CASE("where no sandbox can start, grading gives the cure, and refuses unless told otherwise") {
  if (!can_grade()) return;
  const School school("[lessons]\n00 = 5\n");
  school.hand_in({{"ann/lesson00.cu", solution_of("00")}});
  // A view of this machine in which every bwrap is forbidden.
  Words command{classroom::working_bwrap()[0], "--dev-bind", "/", "/"};
  Words programs = toolchain::find_programs("bwrap");
  if (fs::exists("/usr/bin/bwrap")) programs.emplace_back("/usr/bin/bwrap");
  for (const std::string& program : programs)
    command.insert(command.end(), {"--ro-bind", forbidden_bwrap(school), fs::canonical(program)});
  command.push_back(lab_program());
  for (const std::string& word : school.grade_command()) command.push_back(word);
  const support::Finished refused = support::run({command});
  CHECK(refused.ending.code == 3);
  CHECK_SAYS(refused.output, "nothing was graded. bwrap: setting up uid map: Permission denied");
  CHECK_SAYS(refused.output, "sudo apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict");
  CHECK_FALSE(fs::exists(school / "out/grades.csv"));

  // On a stand-in for a card, whose name the marks then carry.
  const SimulatedCard card;
  const Result result = school.grade({"--no-sandbox"});
  REQUIRE_MESSAGE(result.status == 0, result.text);
  CHECK_SAYS(result.text, "measured on the");
  CHECK(school.grades()["ann"]["total"] == "5");
  CHECK(school.records("ann").at(0).at("verdict").at("environment").at("gpu") ==
        text_of(school / "out/timed-on.txt"));
}

}  // namespace lab::tests
