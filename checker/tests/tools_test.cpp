// debug, sanitize and profile, with scripts in place of NVIDIA's tools, and the simulator as the
// card.
#include <cstdlib>

#include "config.hpp"
#include "support/files.hpp"
#include "tests/support.hpp"

namespace lab::tests {
namespace {

class Bench {
 public:
  void install(const std::string& tool, const std::string& script) const {
    support::write_file(folder_.path() / tool,
                        "#!/bin/sh\necho \"" + tool + " got: $*\"\n" + script + "\n");
    fs::permissions(folder_.path() / tool, fs::perms::owner_all);
  }

 private:
  TemporaryFolder folder_;
  Variable path_{"PATH", folder_.path().string() + ":" + std::getenv("PATH")};
  SimulatedCard card_;
};

}  // namespace

TEST_CASE("without a card, each tool says so, and shows its command and what to use instead") {
  const Variable hidden("CUDA_VISIBLE_DEVICES", "");
  const Result result = run_lab({"sanitize", "13", "--solution"});
  CHECK(result.status == 3);
  CHECK_SAYS(result.text, "needs a GPU");
  CHECK_SAYS(result.text, "$ nvcc ");
  CHECK_SAYS(result.text, "$ compute-sanitizer --tool memcheck");
  CHECK_SAYS(result.text, "On the simulator, use: ./lab ");
  CHECK(run_lab({"profile", "13", "--systems"}).status == 3);
  CHECK_SAYS(run_lab({"calibrate", "-"}).text, "needs a GPU");
  CHECK_SAYS(run_lab({"debug", "13", "--solution"}).text, "(lab)");
  CHECK(run_lab({"debug", "14"}).status == 2);
}

TEST_CASE("a kernel that never ends reaches no tool") {
  const Bench bench;
  bench.install("cuda-gdb", "");
  const Result result = run_lab({"debug", "15", "--file", course::find_lesson("15").starter()});
  CHECK(result.status == 1);
  CHECK_SAYS(result.text, "could freeze your display");
  CHECK_NEVER_SAYS(result.text, "cuda-gdb got");
}

TEST_CASE("each tool gets the program that the printed command built") {
  const Bench bench;
  const std::string built = "for last; do :; done; test -x \"$last\" || exit 9\n";
  bench.install("cuda-gdb", built);
  const Result debugged = run_lab({"debug", "15", "--solution"});
  CHECK_MESSAGE(debugged.status == 0, debugged.text);
  CHECK_SAYS(debugged.text, "-g -G -include solutions/15-debugging/lesson15.cu");
  CHECK_SAYS(debugged.text, "cuda-gdb got: -q -ex set cuda break_on_launch application -ex run");
  CHECK_SAYS(run_lab({"debug", "15", "--solution", "--no-gpu"}).text, "(lab)");

  bench.install("compute-sanitizer", built + "echo SUMMARY; [ $2 != racecheck ] || exit $6");
  const Result sanitized = run_lab({"sanitize", "15", "--solution"});
  CHECK(sanitized.status == 1);
  for (const std::string tool : {"memcheck", "racecheck", "initcheck", "synccheck"})
    CHECK_SAYS(sanitized.text, "got: --tool " + tool);
  CHECK_SAYS(sanitized.text, "Errors were found by: racecheck.");
}

TEST_CASE(
    "the profiler follows a file's own main() and ranges, and a lack of permission is explained") {
  const TemporaryFolder folder;
  const fs::path file = folder.path() / "$(odd) name.cu";
  support::write_file(file,
                      "#include <cuda_profiler_api.h>\n#include <nvtx3/nvToolsExt.h>\n"
                      "int main() { cudaProfilerStart(); nvtxRangePushA(\"all\"); }\n");
  const Bench bench;
  bench.install("ncu", "echo ERR_NVGPUCTRPERM; exit 1");
  const Result result = run_lab({"profile", "00", "--file", file});
  CHECK(result.status == 0);
  CHECK_SAYS(result.text, "No kernel was launched");
  CHECK_SAYS(result.text, "--profile-from-start off --nvtx");
  CHECK_SAYS(result.text, "./lab profile 00 --systems");
  CHECK_NEVER_SAYS(result.text, "example.cu");
}

TEST_CASE("Nsight Compute has the word where it works, and the estimate where it may not") {
  const Bench bench;
  bench.install("ncu", "");
  const Result measured = run_lab({"profile", "00", "--solution"});
  CHECK(measured.status == 0);
  CHECK_SAYS(measured.text, "ncu got: --launch-count 12");
  CHECK_NEVER_SAYS(measured.text, "estimate");
  CHECK_NEVER_SAYS(run_lab({"profile", "00", "--solution", "--no-gpu"}).text, "ncu got");

  bench.install("ncu", "echo ERR_NVGPUCTRPERM; exit 1");
  const Result estimated = run_lab({"profile", "00", "--solution"});
  CHECK(estimated.status == 0);
  CHECK_SAYS(estimated.text, "estimates for an H100");
}

}  // namespace lab::tests
