// Ordinary kernels, beside the same on the previous release, which is built from git's history.
#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "benchmarks/benchmarks.hpp"
#include "config.hpp"
#include "support/files.hpp"

namespace lab::benchmarks {
namespace {

namespace fs = std::filesystem;

constexpr const char* release = "5642774";
constexpr int rounds = 5;
constexpr double target_mean = 5;
constexpr double target_fast = 15;

using Times = std::vector<std::pair<std::string, double>>;

std::string released_lab() {
  const fs::path folder = fs::path(config::build) / "checker/benchmarks" / release;
  fs::create_directories(folder);
  if (!fs::exists(folder / "build/checker/cli/lab"))
    output_of({"sh", "-c",
               R"(git -C "$0" archive "$1" | tar x && meson setup build && ninja -C build product)",
               config::root, release},
              folder);
  return folder / "build/checker/cli/lab";
}

// Keeps each kernel's least time.
void time_kernels(std::vector<std::string> command, const std::vector<std::string>& options,
                  Times& least) {
  const TemporaryFolder folder;
  command.insert(command.end(), {"run", fs::path(config::root) / "checker/benchmarks/ordinary.cu",
                                 "--json", "report"});
  command.insert(command.end(), options.begin(), options.end());
  output_of(command, folder.path());
  const nlohmann::json launches =
      nlohmann::json::parse(read_file(folder.path() / "report").value_or("")).at("launches");
  least.resize(launches.size(), {"", INFINITY});
  for (std::size_t i = 0; i < least.size(); ++i)
    least[i] = {launches[i].at("kernel"),
                std::min<double>(least[i].second, launches[i].at("simulation_seconds"))};
}

}  // namespace

bool measure_kernels(const std::string& lab) {
  const std::string released = released_lab();
  std::array<Times, 2> times;
  for (int round = 0; round < rounds; ++round) {
    time_kernels({"taskset", "-c", "0", released}, {}, times[0]);
    time_kernels({"taskset", "-c", "0", lab}, {}, times[1]);
  }
  fmt::print("| Kernel | Release {}, s | Now, s | Times as fast |\n|---|---|---|---|\n", release);
  double mean = 1;
  for (std::size_t i = 0; i < times[0].size(); ++i) {
    const double ratio = times[0][i].second / times[1][i].second;
    fmt::print("| `{}` | {:.3f} | {:.3f} | {:.1f} |\n", times[0][i].first, times[0][i].second,
               times[1][i].second, ratio);
    mean *= std::pow(ratio, 1 / double(times[0].size()));
  }
  fmt::print("\nGeometric mean: {:.1f} times\n", mean);

  std::array<Times, 3> large;
  time_kernels({released}, {"--", "1024"}, large[0]);
  time_kernels({lab}, {"--", "1024"}, large[1]);
  time_kernels({"taskset", "-c", "0,1", lab}, {"--fast", "--", "1024"}, large[2]);
  const double fast = large[0][0].second / large[2][0].second;
  fmt::print(
      "The naive product at 1024: {:.1f} s then, {:.1f} s now, and {:.2f} s with --fast on two "
      "cores: {:.0f} times\n",
      large[0][0].second, large[1][0].second, large[2][0].second, fast);
  return mean >= target_mean && fast >= target_fast;
}

}  // namespace lab::benchmarks
