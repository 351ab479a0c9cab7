// The simulator, with every check and counter on, beside Oclgrind with --data-races.
// Needs Debian's oclgrind and ocl-icd-opencl-dev.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "benchmarks/benchmarks.hpp"
#include "config.hpp"
#include "judge/timing.hpp"
#include "support/files.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace lab::benchmarks {
namespace {

constexpr int size_bits = 20;
constexpr int runs = 5;
constexpr double target_speed_up = 100;

}  // namespace

std::string output_of(std::vector<std::string> arguments, const std::filesystem::path& folder) {
  arguments.insert(arguments.begin(), "/usr/bin/env");
  const Finished finished = run({arguments, folder}, {.seconds = 600});
  if (!finished.ending.succeeded()) throw std::runtime_error(finished.output);
  return finished.output;
}

bool measure_speed(const std::string& lab) {
  const std::filesystem::path here = std::filesystem::path(config::root) / "checker/benchmarks";
  const TemporaryFolder folder;
  output_of({"cc", "-O2", here / "oclgrind_sum.c", "-lOpenCL", "-o", "peer"}, folder.path());
  const std::string peer = output_of(
      {"oclgrind", "--num-threads", "1", "--data-races", "./peer", std::to_string(size_bits)},
      folder.path());
  const double peer_seconds = std::stod(peer.substr(peer.find('=', peer.find("wall")) + 1));
  fmt::print("| Simulator | Elements | Kernel, s | Peak memory, MB |\n|---|---|---|---|\n");
  fmt::print("| Oclgrind | {} | {:.2f} | |\n", grouped(1 << size_bits), peer_seconds);

  double speed_up = 0;
  for (const int multiple : {1, 2, 5, 10}) {
    const int n = multiple << size_bits;
    std::vector<double> seconds;
    double kib = 0;
    for (int i = 0; i < runs; ++i) {
      kib = std::stod(output_of(
          {lab, "run", here / "block_sum.cu", "--json", "report", "--", std::to_string(n)},
          folder.path()));
      seconds.push_back(nlohmann::json::parse(read_file(folder.path() / "report").value_or(""))
                            .at("launches")
                            .at(0)
                            .at("simulation_seconds"));
    }
    fmt::print("| Kernel Lab | {} | {:.3f} | {:.0f} |\n", grouped(n), judge::quantile(seconds, 0.5),
               kib * 1.024e-3);
    if (multiple == 1) speed_up = peer_seconds / judge::quantile(seconds, 0.5);
  }
  fmt::print("\n{:.0f} times as fast as Oclgrind\n", speed_up);
  return speed_up >= target_speed_up;
}

}  // namespace lab::benchmarks
