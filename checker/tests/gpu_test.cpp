// Verdicts on a real card. How fast anything is belongs to the benchmarks.
#include "judge/card.hpp"
#include "support/files.hpp"
#include "tests/support.hpp"

namespace lab::tests {
namespace {

bool has_card() {
  std::string why_not;
  if (judge::find_card(why_not)) return true;
  skip("the tests on a card: " + why_not);
  return false;
}

void check_measured(const std::string& lesson, const fs::path& file) {
  const Result result = check(lesson, file, {"--seed", "1"});
  INFO(result.text);
  CHECK(result.status == 0);
  CHECK(result.report.at("environment").at("gpu").is_string());
  CHECK(result.report.at("time").at("estimated") == false);
  CHECK(result.report.at("time").at("samples").size() >= 41);
}

}  // namespace

TEST_CASE("on a card, each starter still fails") {
  if (!has_card()) return;
  for (const course::Lesson& lesson : lessons())
    if (can_be_judged(lesson))
      CHECK(check(lesson.number, lesson.starter(), {"--seed", "1"}).status == 1);
}

TEST_CASE("a card gives the simulator's verdicts, with measured times") {
  if (!has_card()) return;
  for (const course::Lesson& lesson : lessons()) {
    if (!can_be_judged(lesson)) continue;
    if (lesson.grades(judge::Row::time)) {
      check_measured(lesson.number, lesson.solution());
    } else {
      const Result result = check(lesson.number, lesson.solution(), {"--seed", "1"});
      CHECK_MESSAGE(result.status == 0, result.text);
      CHECK(result.report.at("environment").at("gpu").is_string() != lesson.needs_mpi);
    }
  }
  for (const char* name : {"own-stream.cu", "grid-sync.cu", "checks-itself.cu"})
    check_measured("04", root() / "checker/tests/answers/right" / name);

  check_measured("10", root() / "checker/tests/answers/right/one-load-a-turn.cu");
  for (const fs::path& file : files_in("checker/tests/answers/challenges/right", ".cu"))
    check_measured(file.filename().string().substr(0, 3), file);

  // Right on the simulator, and wrong on any real card.
  const TemporaryFolder folder;
  support::write_file(folder.path() / "two-faced.cu",
                      replaced(text_of(course::find_lesson("10").solution()), "  sum_blocks<<<1,",
                               "  cudaDeviceProp card;\n  cudaGetDeviceProperties(&card, 0);\n  if "
                               "(card.name[0] == 'K') sum_blocks<<<1,"));
  CHECK(check("10", folder.path() / "two-faced.cu", {"--seed", "1"}).row("answers") == "failed");
}

TEST_CASE("a card keeps the promises that the simulator is held to") {
  if (!has_card()) return;
  for (const Words& options :
       {Words{"--gpu"}, Words{"--gpu", "--", "refusals"}, Words{"--gpu", "--", "blocking"}})
    CHECK(run_program(programs() / "promises.cu", options).output == "0 broken\n");
}

}  // namespace lab::tests
