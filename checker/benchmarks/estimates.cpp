// Sets the simulator's estimates beside a card's measurements.
#include <fmt/format.h>

#include <future>
#include <nlohmann/json.hpp>

#include "benchmarks/benchmarks.hpp"
#include "support/files.hpp"
#include "support/process.hpp"

namespace lab::benchmarks {
namespace {

using nlohmann::json;

struct Subject {
  const char* lesson;
  unsigned log_size;
  bool with_starter = true;
};

constexpr std::array<Subject, 13> subjects{{{"04", 26, false},
                                            {"05", 26, false},
                                            {"06", 26, false},
                                            {"07", 26, false},
                                            {"08", 26, false},
                                            {"09", 26, false},
                                            {"10", 26, false},
                                            {"16", 26},
                                            {"17", 26},
                                            {"18", 28},
                                            {"19", 26},
                                            {"20", 26},
                                            {"21", 24}}};

json bench(const std::string& lab, const Subject& subject, bool on_card) {
  const TemporaryFolder folder;
  const std::string size = std::to_string(std::size_t{1} << subject.log_size);
  Command command{{lab, "bench", subject.lesson, "--smallest", size, "--largest", size, "--json",
                   folder.path() / "times.json"}};
  if (subject.with_starter) command.arguments.emplace_back("--starter");
  if (!on_card) command.arguments.emplace_back("--no-gpu");
  run(command, {.seconds = 600});
  return json::parse(read_file(folder.path() / "times.json").value_or("")).at("lessons").at(0);
}

std::optional<double> measurement_of(const json& estimate, const json& measured) {
  for (const json& time : measured.at("times"))
    if (time.at("entrant") == estimate.at("entrant") &&
        time.at("series") == estimate.at("series") && time.at("estimated") == false)
      return time.at("us").get<double>();
  return std::nullopt;
}

}  // namespace

bool measure_estimates(const std::string& lab) {
  fmt::print(
      "| Lesson | Version | Size | Estimated µs | Measured µs | Off by "
      "|\n|---|---|---|---|---|---|\n");
  json measured;
  for (const Subject& subject : subjects) {
    auto estimating = std::async(std::launch::async, bench, lab, subject, false);
    const bool has_card = measured.is_null() || measured.at("environment").at("gpu").is_string();
    if (has_card) measured = bench(lab, subject, true);
    const json estimated = estimating.get();
    for (const json& time : estimated.at("times")) {
      if (time.at("entrant") == "yours") continue;
      const double us = time.at("us");
      const std::optional<double> real = measurement_of(time, measured);
      const std::string series = time.at("series");
      fmt::print("| {} | {} | {}{} | {:.1f} | {} |\n", subject.lesson,
                 time.at("entrant").get<std::string>(), time.at("label").get<std::string>(),
                 series.empty() ? "" : " " + series, us,
                 real ? fmt::format("{:.1f} | {:+.0f}%", *real, 100 * (us / *real - 1)) : "- | -");
    }
    std::fflush(stdout);
  }
  fmt::print("\n{}\n", measured.at("environment").dump());
  return true;
}

}  // namespace lab::benchmarks
