// `lab exec`, on a project that knows nothing of the lab.
#include <fmt/format.h>

#include "config.hpp"
#include "tests/projects/project.hpp"
#include "toolchain/search_path.hpp"

namespace lab::tests {
namespace {

constexpr const char* sample_output = "scale store 1103 1106, code 900, card 900";
constexpr const char* sample_leak = "leak main.cpp:cudaMalloc(&data, count() * sizeof(int));";

bool has_program(const char* name) {
  if (!toolchain::find_program(name)) skip(fmt::format("a project that needs {}", name));
  return toolchain::find_program(name).has_value();
}

}  // namespace

TEST_CASE_FIXTURE(SampleProject,
                  "a Makefile for other cards builds a program that the lab checks") {
  if (!has_program("make")) return;
  const Result made = exec({"make", "-j2", fmt::format("NVCC={}", config::nvcc)});
  REQUIRE_MESSAGE(made.status == 0, made.text);
  CHECK_SAYS(made.text, "compute capability 9.0, in place of sm_60, sm_80");
  CHECK_SAYS(made.text, "the command ran no CUDA program");
  CHECK_NEVER_SAYS(made.text, "no findings");

  const Result right = exec({"./app"});
  CHECK(right.status == 0);
  CHECK_SAYS(right.text, sample_output);
  CHECK_SAYS(right.text, "lab: no findings; 1 CUDA process ran 1 kernel.");
  CHECK(right.report.at("launches").at(0).at("registers") > 0);

  CHECK(findings_in(exec({"./app", "overrun"})) ==
        Words{"out-of-bounds src/factor.cu:data[i] = value;"});
  CHECK_SAYS(exec({"./app", "copy"}).text, "of `results`, which has only 12");
  const Result crashed = exec({"sh", "-c", "./app crash; true"});
  CHECK(crashed.status == 1);
  CHECK(findings_in(crashed) ==
        Words{R"(invalid-pointer main.cpp:if (mode == "crash") return *data;)"});
  CHECK(findings_in(exec({"sh", "-c", "cp app gone && ./gone leak; rm gone"})) ==
        Words{sample_leak});

  const Result ignoring = exec({"./app", "leak"}, {"--ignore", "leak", "--ignore", "race"});
  CHECK(ignoring.status == 0);
  CHECK_SAYS(ignoring.text, "no findings, 1 ignored (leak)");
  CHECK(ignoring.report.at("ignored").size() == 1);

  const Result fast = exec({"./app"}, {"--fast"});
  CHECK_SAYS(fast.text, "--fast left out races");
  CHECK_NEVER_SAYS(fast.text, "no findings");
  CHECK(fast.report.at("launches").at(0).at("estimated_us").is_null());

  const Result older = exec({"./app"}, {"--arch", "80"});
  CHECK(older.status == 3);
  CHECK(older.report.at("could_not_judge").at("id") == "other-architecture");

  CHECK(type({"/bin/grep", "-rlF", config::build, "."}).text.empty());

  if (!has_program("mpirun")) return;
  const Variable root_is_fine("OMPI_ALLOW_RUN_AS_ROOT", "1");
  const Variable it_is("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1");
  const Variable few_cores("OMPI_MCA_rmaps_base_oversubscribe", "1");
  const Result ranks = exec({"mpirun", "-n", "2", "./app", "leak"});
  CHECK(findings_in(ranks) == Words{sample_leak});
  CHECK_SAYS(ranks.text, "1 finding; 2 CUDA processes ran 2 kernels");
}

TEST_CASE_FIXTURE(SampleProject, "CMake's libraries, plugin and tests give one summary") {
  if (!has_program("cmake") || !has_program("make")) return;
  const Result configured = exec(
      {"cmake", "-B", "out", "-DCMAKE_BUILD_TYPE=Release", "-DCMAKE_CUDA_ARCHITECTURES=native"});
  REQUIRE_MESSAGE(configured.status == 0, configured.text);
  CHECK_NEVER_SAYS(configured.text, "no findings");
  const Result built = exec({"cmake", "--build", "out", "-j2"});
  REQUIRE_MESSAGE(built.status == 0, built.text);

  const Result tested = exec({"ctest", "--test-dir", "out", "-j2"});
  CHECK(tested.status == 1);
  CHECK(tested.report.at("program_exit_status") == 0);
  CHECK(tested.report.at("programs").size() == 4);
  const Words findings = findings_in(tested);
  REQUIRE_MESSAGE(findings.size() == 3, tested.text);
  CHECK(findings[0] == sample_leak);
  CHECK_SAYS(findings[1], "out-of-bounds src/plugin.cu:cudaMemcpy(few.data()");
  CHECK_SAYS(findings[2], "race src/plugin.cu:");
  CHECK(type({"/bin/grep", "-rlF", config::build, "."}).text.empty());
}

TEST_CASE_FIXTURE(SampleProject, "a program that was built without the lab runs, or says why not") {
  write("probe.cu", architecture_probe);
  const auto build = [&](Words flags) {
    flags.insert(flags.begin(), config::nvcc);
    const Result built = type(flags);
    REQUIRE_MESSAGE(built.status == 0, built.text);
  };
  const auto refusal_of = [&](const std::string& program) {
    const Result result = exec({"sh", "-c", program + "; true"});
    CHECK(result.status == 3);
    CHECK_NEVER_SAYS(result.text, "no findings");
    CHECK_SAYS(result.text, "./lab exec -- make -B");
    return result.report.at("could_not_judge").at("id");
  };
  build({"-c", "-arch=sm_80", "probe.cu"});
  build({"-arch=sm_80", "probe.o", "-cudart=shared", "-o", "shared"});
  const Result older = exec({"./shared"});
  CHECK(older.status == 0);
  CHECK_SAYS(older.text, "code 800, card 800");
  CHECK_SAYS(older.text, "the simulated card had compute capability 8.0");

  build({"-arch=sm_80", "probe.o", "-Xlinker=--strip-all", "-o", "static"});
  CHECK(refusal_of("./static") == "static-runtime");
  build({"-gencode=arch=compute_90,code=sm_90", "probe.cu", "-cudart=shared", "-o", "machine"});
  CHECK(refusal_of("./machine") == "machine-code-only");

  write("old.cpp", "#include <dlfcn.h>\nint main() { dlopen(\"libcudart.so.11.0\", RTLD_NOW); }\n");
  REQUIRE(type({config::cxx, "old.cpp", "-ldl", "-o", "old"}).status == 0);
  CHECK(refusal_of("./old") == "other-cuda-version");
}

TEST_CASE_FIXTURE(SampleProject, "--arch reaches nvcc past response files and variables") {
  write("probe.cu", architecture_probe);
  write("flags", "--generate-code \"arch=compute_52,code=sm_52\"\n\"probe.cu\"\n");
  const Variable appended("NVCC_APPEND_FLAGS", "-arch=sm_120 -cudart static");
  const Result result =
      exec({"sh", "-c", "nvcc --options-file flags && ./a.out"}, {"--arch", "8.6"});
  CHECK(result.status == 0);
  CHECK_SAYS(result.text, "code 860, card 860");
  CHECK_SAYS(result.text, "in place of sm_120, sm_52");
}

TEST_CASE_FIXTURE(SampleProject, "children of fork report by themselves") {
  write("fork.cu", R"(#include <sys/wait.h>
    #include <unistd.h>
    __global__ void fill(int* p) { p[threadIdx.x] = 1; }
    int main() {
      if (fork() != 0 && fork() != 0) return wait(nullptr) < 0 || wait(nullptr) < 0;
      int* p;
      int back[4];
      cudaMalloc(&p, sizeof back);
      fill<<<1, 5>>>(p);
      cudaMemcpy(back, p, sizeof back, cudaMemcpyDeviceToHost);
    })");
  const Result result = exec({"nvcc", "-run", "fork.cu"});
  CHECK_SAYS(result.text, "fork.cu:8 cudaMalloc(&p, sizeof back);");
  CHECK_SAYS(result.text, "1 finding; 3 CUDA processes ran 2 kernels.");
}

TEST_CASE_FIXTURE(SampleProject, "exec names what is wrong with its command") {
  const auto complaint = [&](const Words& arguments) {
    const Result result = lab(arguments);
    CHECK(result.status == 2);
    return result.text;
  };
  CHECK_SAYS(complaint({"exec"}), "exec needs a command");
  CHECK_SAYS(complaint({"exec", "make"}), "The command follows --");
  CHECK_SAYS(complaint({"exec", "--", "make && ./app"}), "sh -c");
  CHECK_SAYS(complaint({"exec", "--ignore", "leaks", "--", "true"}), "launch-error, leak,");
  CHECK_SAYS(complaint({"exec", "--json", "Makefile", "--", "true"}), "would overwrite");
  CHECK_SAYS(complaint({"exec", "--gpus", "9", "--", "true"}), "from 1 to 8");

  const Result failed = exec({"sh", "-c", "echo \"$0\"; exit 7", "$(two  words)"});
  CHECK(failed.status == 1);
  CHECK(failed.report.at("program_exit_status") == 7);
  CHECK(failed.text.starts_with("$(two  words)\n"));
}

}  // namespace lab::tests
