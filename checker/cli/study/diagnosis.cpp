#include "cli/study/diagnosis.hpp"

#include <fmt/format.h>

#include "classroom/bwrap.hpp"
#include "config.hpp"
#include "judge/run.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "toolchain/mpi.hpp"
#include "toolchain/nvcc.hpp"
#include "toolchain/search_path.hpp"

namespace lab::cli {
namespace {

namespace fs = std::filesystem;

constexpr support::Limits brief{.seconds = 30};
constexpr const char* set_up_anew = "To set the lab up anew, which keeps your work: ./lab setup";

constexpr const char* two_ranks = R"(#include <mpi.h>
int main() {
  int ranks = 0;
  MPI_Init(nullptr, nullptr);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  MPI_Finalize();
  return ranks == 2 ? 0 : 1;
})";

// The start of what a program that failed had to say.
std::string complaint(const support::Finished& failure) {
  const std::string_view words = support::trim(failure.output).substr(0, 400);
  return words.empty() ? "" : fmt::format("It says: {}\n", words);
}

Diagnosis examine_toolkit() {
  if (std::error_code ignored; !fs::exists(config::nvcc, ignored))
    return {"CUDA Toolkit", Diagnosis::broken, fmt::format("{} has gone", config::nvcc),
            set_up_anew};
  const support::Finished version = support::run({{config::nvcc, "--version"}}, brief);
  if (version.output.find(fmt::format("release {},", config::cuda_version)) == std::string::npos)
    return {"CUDA Toolkit", Diagnosis::broken,
            fmt::format("{} is no longer version {}, which the lab was built for", config::nvcc,
                        config::cuda_version),
            complaint(version) + set_up_anew};
  return {"CUDA Toolkit", Diagnosis::sound,
          fmt::format("{}, {}", config::cuda_version, config::nvcc)};
}

Diagnosis examine_compiler() {
  std::string trouble;
  try {
    toolchain::require_working_nvcc("");  // The cache may hold what compiled yesterday.
    judge::RunOptions options;
    options.files = {toolchain::probe_file()};
    const judge::Run run = judge::run_program(options, [](const protocol::Finding&) {});
    if (run.exit_status() == judge::passed)
      return {"compiler", Diagnosis::sound, "a small kernel compiles, and runs on the simulator"};
    trouble =
        fmt::format("{}\n{}", run.findings.empty() ? "" : run.findings[0].message, set_up_anew);
    if (run.obstacle) trouble = run.obstacle->message;
  } catch (const std::runtime_error& error) {
    trouble = error.what();
  }
  return {"compiler", Diagnosis::broken, "a small kernel that is known to be right does not run",
          std::string(support::trim(trouble))};
}

struct SoughtTool {
  const char* name;
  const char* purpose;
  const char* remedy;
};

Diagnosis examine(const SoughtTool& tool) {
  const auto program = toolchain::find_program(tool.name);
  if (!program)
    return {tool.name, Diagnosis::lacking, fmt::format("not found; it {}", tool.purpose),
            tool.remedy};
  const support::Finished version = support::run({{*program, "--version"}}, brief);
  if (version.ending.succeeded()) return {tool.name, Diagnosis::sound, *program};
  return {tool.name, Diagnosis::lacking, fmt::format("{} does not start", *program),
          complaint(version) + tool.remedy};
}

}  // namespace

std::vector<Diagnosis> examine_toolchain() {
  const Diagnosis toolkit = examine_toolkit();
  if (toolkit.health == Diagnosis::broken) return {toolkit};
  return {toolkit, examine_compiler()};
}

std::vector<Diagnosis> examine_mpi() {
  const auto lacking = [](const std::string& summary, const std::string& cause) {
    return std::vector{
        Diagnosis{"MPI", Diagnosis::lacking, summary,
                  cause + "Only a lesson about MPI needs it, and you can skip that. On Debian or "
                          "Ubuntu:\n  sudo apt-get install libopenmpi-dev openmpi-bin\n"
                          "On a cluster, look in `module avail`."}};
  };
  const auto compiler = toolchain::find_program("mpicxx");
  if (!compiler) return lacking("mpicxx is not on the PATH", "");
  if (!toolchain::find_program("mpirun")) return lacking("mpirun is not on the PATH", "");

  const support::TemporaryFolder folder;
  support::write_file(folder.path() / "ranks.cpp", two_ranks);
  const support::Finished built = support::run(
      {{*compiler, "-DOMPI_SKIP_MPICXX", "ranks.cpp", "-o", "ranks"}, folder.path()}, brief);
  if (!built.ending.succeeded())
    return lacking(*compiler + " cannot build a small program", complaint(built));
  const toolchain::Mpi& mpi = toolchain::find_mpi();
  const support::Finished ran =
      support::run(mpi.on_ranks({{folder.path() / "ranks"}, folder.path()}, 2), brief);
  if (!ran.ending.succeeded())
    return lacking(mpi.launcher + " cannot run two ranks",
                   complaint(ran) + "mpicxx and mpirun must come from the same MPI.\n");
  return {{"MPI", Diagnosis::sound, "two ranks run under " + mpi.launcher}};
}

std::vector<Diagnosis> examine_sandbox() try {
  return {{"sandbox", Diagnosis::sound, classroom::working_bwrap()[0]}};
} catch (const support::CannotJudge& cause) {
  return {{"sandbox", Diagnosis::lacking, "none can start; only grading a class needs one",
           cause.what()}};
}

std::vector<Diagnosis> examine_tools() {
  return {examine({"cuda-gdb", "steps through a kernel on a GPU",
                   "Install the full CUDA Toolkit, or conda-forge's cuda-gdb."}),
          examine({"compute-sanitizer", "finds faults on a GPU",
                   "Install the full CUDA Toolkit, or conda-forge's cuda-sanitizer-api."}),
          examine({"ncu", "profiles a kernel on a GPU",
                   "Install the full CUDA Toolkit, or NVIDIA's Nsight Compute."}),
          examine({"nsys", "records a timeline on a GPU",
                   "Install the full CUDA Toolkit, or NVIDIA's Nsight Systems."})};
}

}  // namespace lab::cli
