// From saving a lesson to its verdict, beside `nvcc -c` alone on the same file.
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
constexpr double target_with_matrices = 4;

double seconds_for(const Command& command, int status) {
  const auto start = std::chrono::steady_clock::now();
  const Finished finished = run(command);
  if (finished.ending.code != status) throw std::runtime_error(finished.output);
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// Prints a row, and returns its ratio.
double time_saves(const std::string& launcher, const std::string& id, bool solved,
                  const char* name) {
  const course::Lesson lesson = course::find_lesson(id);
  const TemporaryFolder folder;
  const std::filesystem::path file = folder.path() / ("lesson" + id + ".cu");
  std::vector<double> compiling;
  std::vector<double> checking;
  for (int i = 0; i < saves; ++i) {
    // Each save differs, so the cache never has it.
    write_file(file, fmt::format(
                         "{}// {}\n",
                         read_file(solved ? lesson.solution() : lesson.starter()).value_or(""), i));
    compiling.push_back(seconds_for({{config::nvcc, "-std=c++20", "-c", file}, folder.path()}, 0));
    checking.push_back(
        seconds_for({{launcher, "check", id, "--no-gpu", "--file", file}}, solved ? 0 : 1));
  }
  const double ratio = judge::quantile(checking, 0.5) / judge::quantile(compiling, 0.5);
  fmt::print("| {} | {:.2f} s | {:.2f} s | {:.2f} |\n", name, judge::quantile(compiling, 0.5),
             judge::quantile(checking, 0.5), ratio);
  return ratio;
}

}  // namespace

bool measure_latency(const std::string& lab) {
  // The launcher's own time counts, if this is the build that it uses.
  const std::filesystem::path root = config::root;
  std::error_code ignored;
  const std::string launcher =
      equivalent(root / "build/checker/cli/lab", lab, ignored) ? (root / "lab").string() : lab;

  fmt::print("| File | nvcc -c | Save to verdict | Ratio |\n|---|---|---|---|\n");
  bool on_target = time_saves(launcher, "05", false, "Starter") <= target_ratio;
  on_target &= time_saves(launcher, "05", true, "Solution") <= target_ratio;
  on_target &= time_saves(launcher, "21", true, "Lesson 21") <= target_ratio;

  const TemporaryFolder course;
  copy(root / "checker/benchmarks/course", course.path(), std::filesystem::copy_options::recursive);
  setenv("KERNEL_LAB_COURSE", course.path().c_str(), 1);
  return time_saves(launcher, "40", true, "Tensor cores") <= target_with_matrices && on_target;
}

}  // namespace lab::benchmarks
