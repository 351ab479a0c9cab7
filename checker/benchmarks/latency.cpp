// From saving lesson05 to its verdict, beside `nvcc -c` alone on the same file.
#include <fmt/format.h>

#include <chrono>

#include "benchmarks/benchmarks.hpp"
#include "config.hpp"
#include "course/catalog/lesson.hpp"
#include "judge/timing.hpp"
#include "support/files.hpp"
#include "support/process.hpp"

namespace lab::benchmarks {
namespace {

constexpr int saves = 9;
constexpr double target_ratio = 2.5;

double seconds_for(const Command& command, int status) {
  const auto start = std::chrono::steady_clock::now();
  const Finished finished = run(command);
  if (finished.ending.code != status) throw std::runtime_error(finished.output);
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace

bool measure_latency(const std::string& lab) {
  const course::Lesson lesson = course::find_lesson("05");
  const TemporaryFolder folder;
  const std::filesystem::path file = folder.path() / "lesson05.cu";
  // The launcher's own time counts, if this is the build that it uses.
  const std::filesystem::path root = config::root;
  std::error_code ignored;
  const std::string launcher =
      equivalent(root / "build/checker/cli/lab", lab, ignored) ? (root / "lab").string() : lab;

  bool on_target = true;
  fmt::print("| File | nvcc -c | Save to verdict | Ratio |\n|---|---|---|---|\n");
  for (const bool solved : {false, true}) {
    std::vector<double> compiling;
    std::vector<double> checking;
    for (int i = 0; i < saves; ++i) {
      // Each save differs, so the cache never has it.
      write_file(
          file,
          fmt::format("{}// {}\n",
                      read_file(solved ? lesson.solution() : lesson.starter()).value_or(""), i));
      compiling.push_back(
          seconds_for({{config::nvcc, "-std=c++20", "-c", file}, folder.path()}, 0));
      checking.push_back(
          seconds_for({{launcher, "check", "05", "--no-gpu", "--file", file}}, solved ? 0 : 1));
    }
    const double ratio = judge::quantile(checking, 0.5) / judge::quantile(compiling, 0.5);
    fmt::print("| {} | {:.2f} s | {:.2f} s | {:.2f} |\n", solved ? "Solution" : "Starter",
               judge::quantile(compiling, 0.5), judge::quantile(checking, 0.5), ratio);
    on_target &= ratio <= target_ratio;
  }
  return on_target;
}

}  // namespace lab::benchmarks
