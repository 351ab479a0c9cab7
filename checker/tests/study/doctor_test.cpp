// `doctor`, and the set-up of clangd.
#include <cstdlib>

#include "config.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "tests/study/learner.hpp"
#include "toolchain/search_path.hpp"

namespace lab::tests {
namespace {

struct Patient : Learner {
  Patient() {
    fs::create_directory(home() / "bin");
    environment["PATH"] = (home() / "bin").string() + ":" + std::getenv("PATH");
  }

  void install(const std::string& tool, const std::string& script) const {
    support::write_file(home() / "bin" / tool, "#!/bin/sh\n" + script + "\n");
    fs::permissions(home() / "bin" / tool, fs::perms::owner_all);
  }
};

}  // namespace

TEST_CASE_FIXTURE(Patient, "the doctor tells what is needed from what is optional") {
  install("ncu", "echo 2025.3");
  install("cuda-gdb", "echo libncurses is missing; exit 127");
  install("mpicxx", "echo mpi.h is missing; exit 1");
  install("mpirun", "");
  support::write_file(home() / "driver.cpp",
                      "extern \"C\" int cuDriverGetVersion(int* v) { *v = 11040; return 0; }");
  REQUIRE(shell("g++ -shared -fPIC driver.cpp -o libcuda.so.1").status == 0);
  const char* libraries = std::getenv("LD_LIBRARY_PATH");
  environment["LD_LIBRARY_PATH"] = home().string() + ":" + (libraries ? libraries : "");

  const Result result = lab({"doctor"});
  CHECK(result.status == 0);
  CHECK_SAYS(result.text, std::string("ok CUDA Toolkit ") + config::cuda_version);
  CHECK_SAYS(result.text, "ok compiler");
  CHECK_SAYS(result.text, "-- driver for CUDA 11.4, too old for the toolkit");
  CHECK_SAYS(result.text, "Every lesson works on the simulator alone");
  CHECK_SAYS(result.text, "cannot build a small program It says: mpi.h is missing");
  CHECK_SAYS(result.text, " sandbox ");
  CHECK_SAYS(result.text, "ok ncu");
  CHECK_SAYS(result.text, "does not start It says: libncurses is missing");
  CHECK_SAYS(result.text, "The lab works.");

  environment["NVCC_PREPEND_FLAGS"] = "--no-such-flag";
  const Result broken = lab({"doctor"});
  CHECK(broken.status == 3);
  CHECK_SAYS(broken.text, "FAIL compiler");
  CHECK_SAYS(broken.text, "no-such-flag");
}

TEST_CASE_FIXTURE(Learner, "clangd reads a lesson with no set-up, and finds a real mistake") {
  const auto clangd = toolchain::find_program("clangd");
  if (!clangd) return skip("there is no clangd");
  const fs::path build = config::build;
  fs::create_directory_symlink(build, home() / "build");
  fs::copy_file(root() / ".clangd", home() / ".clangd");
  support::write_file(file("01"), "#include <cstdio>\n#include <vector>\n" + answer() + R"(
    __global__ void greet() { printf("%d", __shfl_down_sync(~0U, 1, 1)); }
    __global__ void stream(int4* to, const int4* from) { __stcs(to, __ldcs(from)); }
    void tidy() { delete new std::vector<int>(planted); })");
  const std::string log = shell("'" + *clangd + "' --check=lessons/01-apples/lesson01.cu " +
                                "--check-lines=1 --log=error")
                              .text;
  CHECK_SAYS(log, "undeclared identifier 'planted'");
  CHECK_MESSAGE(support::split_lines(log).size() == 1, log);
}

}  // namespace lab::tests
