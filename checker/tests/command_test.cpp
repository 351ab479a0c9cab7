#include <csignal>

#include "support/files.hpp"
#include "support/process.hpp"
#include "tests/support.hpp"

namespace lab::tests {

TEST_CASE("a lesson has several names") {
  for (const char* name : {"7", "07", "lesson07", "07-reduction-add-on-load"}) {
    const Result result = run_lab({"check", name, "--solution", "--no-gpu"});
    CHECK(result.status == 0);
    CHECK(result.text.starts_with("lesson07  Reduction #4"));
  }
}

TEST_CASE("wrong usage is status 2, with the cause") {
  const std::vector<std::pair<Words, std::string>> cases{
      {{"check", "99"}, "no lesson \"99\". The lessons are"},
      {{"check", ""}, "no lesson"},
      {{"check"}, "lesson is required"},
      {{"chek", "05"}, "chek"},
      {{"check", "05", "--file", "absent.cu"}, "absent.cu: No such file"},
      {{"check", "05", "--file", "lessons"}, "not an ordinary file"},
      {{"check", "05", "--file", "a.cu", "--solution"}, "excludes"},
      {{"check", "05", "--seed", "-1"}, "whole number"},
      {{"check", "05", "--seed", "99999999999999999999"}, "whole number"},
      {{"check", "05", "--solution", "--json", "no/such/folder.json"}, "Cannot write"},
      {{"hint", "05", "4"}, "hints 1 to 3"}};
  for (const auto& [arguments, words] : cases) {
    const Result result = run_lab(arguments);
    CHECK(result.status == 2);
    CHECK_SAYS(result.text, words);
  }
}

TEST_CASE("--json never replaces source code") {
  const TemporaryFolder folder;
  const fs::path work = folder.path() / "work.cu";
  support::write_file(work, "// mine\n");
  CHECK(run_lab({"check", "05", "--solution", "--json", work}).status == 2);
  CHECK(text_of(work) == "// mine\n");
}

TEST_CASE("a seed repeats its inputs, and without one they are fresh") {
  const fs::path starter = course::find_lesson("09").starter();
  const Result first = check("09", starter, {"--no-gpu"});
  const std::string seed = first.report.at("seed").dump();
  CHECK_SAYS(first.text, "--seed " + seed);
  CHECK(check("09", starter, {"--no-gpu", "--seed", seed}).text == first.text);
  CHECK(check("09", starter, {"--no-gpu"}).report.at("seed") != first.report.at("seed"));
  CHECK(check("09", starter, {"--no-gpu", "--seed", "1"}).first_finding().at("expected") !=
        check("09", starter, {"--no-gpu", "--seed", "2"}).first_finding().at("expected"));
}

TEST_CASE("the JSON has the rows, the seed, the environment and the findings") {
  const json report = check("09", course::find_lesson("09").starter()).report;
  CHECK(report.at("format") == 1);
  CHECK(report.at("lesson") == "09");
  CHECK(report.at("seed") == 1);
  CHECK(report.at("environment").at("gpu").is_null());
  CHECK(report.at("rows").size() == 4);
  CHECK(report.at("time").is_null());
  const json& finding = report.at("findings").at(0);
  CHECK(finding.at("kind") == "wrong-answer");
  CHECK(finding.at("size") == 129);
  CHECK(finding.at("expected") != finding.at("found"));
}

TEST_CASE("what the simulator lacks is status 3, and a skip under Meson") {
  const TemporaryFolder folder;
  const fs::path file = folder.path() / "texture.cu";
  support::write_file(file,
                      "void reduce(const int*, size_t, int*, int*) {\n  cudaArray_t array{};\n  "
                      "cudaFreeArray(array);\n}\n");
  const Result result = check("04", file);
  CHECK(result.status == 3);
  CHECK_SAYS(result.text, "texture.cu:3");
  CHECK_SAYS(result.text, "cudaFreeArray");
  for (const std::string_view row : judge::Row::names) CHECK(result.row(row) == "unchecked");
  CHECK(run_lab({"check", "04", "--file", file, "--no-gpu", "--meson"}).status == 77);
}

TEST_CASE("an interrupt leaves neither a process nor a folder behind") {
  const TemporaryFolder folder;
  const TemporaryFolder temporary;
  const fs::path note = folder.path() / "worker";
  // The learner's code says who it is, and then does what Ctrl-C would.
  support::write_file(folder.path() / "stop.cu", R"(#include <csignal>
    #include <fstream>
    #include <unistd.h>
    void reduce(const int*, size_t, int*, int*) {
      std::ofstream("worker") << getpid();
      kill(getppid(), SIGTERM);
      for (;;) pause();
    })");
  const support::Finished lab =
      support::run({{lab_program(), "check", "04", "--no-gpu", "--file", "stop.cu"},
                    folder.path(),
                    {{"TMPDIR", temporary.path()}}});
  CHECK(lab.ending.why == support::Ending::signalled);
  CHECK(lab.ending.code == SIGTERM);
  CHECK(lab.output.empty());
  CHECK_FALSE(fs::exists("/proc/" + text_of(note)));
  CHECK(fs::is_empty(temporary.path()));
}

}  // namespace lab::tests
