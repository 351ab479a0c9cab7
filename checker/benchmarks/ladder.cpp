// The seven reductions, estimated and, where there is a card, measured.
#include <fmt/format.h>

#include <future>
#include <nlohmann/json.hpp>

#include "benchmarks/benchmarks.hpp"
#include "course/catalog/lesson.hpp"
#include "judge/timing.hpp"
#include "support/files.hpp"
#include "support/process.hpp"

namespace lab::benchmarks {
namespace {

using nlohmann::json;

constexpr int checks = 20;

json verdict_on(const std::string& lab, const course::Lesson& lesson,
                const std::filesystem::path& file, bool on_card) {
  const TemporaryFolder folder;
  Command command{
      {lab, "check", lesson.number, "--file", file, "--json", folder.path() / "verdict.json"}};
  if (!on_card) command.arguments.emplace_back("--no-gpu");
  run(command, {.seconds = 600});
  return json::parse(read_file(folder.path() / "verdict.json").value_or(""));
}

// Most of a check is work for the host, and the lab lets only one at a time use its stopwatch.
std::vector<json> check_repeatedly(const std::string& lab, const course::Lesson& lesson) {
  constexpr std::size_t side_by_side = 5;
  std::vector<std::future<json>> started;
  for (int i = 0; i < checks; ++i) {
    if (started.size() >= side_by_side) started[started.size() - side_by_side].wait();
    started.push_back(
        std::async(std::launch::async, verdict_on, lab, lesson, lesson.solution(), true));
  }
  std::vector<json> verdicts(started.size());
  std::ranges::transform(started, verdicts.begin(), &std::future<json>::get);
  return verdicts;
}

}  // namespace

bool measure_ladder(const std::string& lab) {
  bool as_expected = true;
  json environment;
  fmt::print(
      "| Lesson | Estimated µs | Measured µs | Range | GB/s | Of peak | Solution passed | Starter "
      "|\n");
  fmt::print("|---|---|---|---|---|---|---|---|\n");
  for (const char* number : {"04", "05", "06", "07", "08", "09", "10"}) {
    const course::Lesson lesson = course::find_lesson(number);
    const json starter = verdict_on(lab, lesson, lesson.starter(), true);
    const json estimate = verdict_on(lab, lesson, lesson.solution(), false).at("time");
    environment = starter.at("environment");
    as_expected &= starter.at("exit_status") == 1;
    std::string measured = "- | - | - | - | -";
    if (environment.at("gpu").is_string()) {
      std::vector<double> times;
      json time;
      for (const json& verdict : check_repeatedly(lab, lesson)) {
        if (verdict.at("rows").at(judge::Row::time).at("status") != "passed" ||
            verdict.at("time").at("estimated"))
          continue;
        time = verdict.at("time");
        times.push_back(time.at("us"));
      }
      if (times.empty()) throw std::runtime_error(fmt::format("solution {} never passed", number));
      as_expected &= std::ssize(times) == checks;
      const double median = judge::quantile(times, 0.5);
      const double scale = time.at("us").get<double>() / median;
      measured =
          fmt::format("{:.1f} | {:.1f} to {:.1f} | {:.0f} | {:.0f}% | {} of {}", median,
                      judge::quantile(times, 0), judge::quantile(times, 1),
                      scale * time.at("gb_per_s").get<double>(),
                      scale * time.at("percent_of_peak").get<double>(), times.size(), checks);
    }
    fmt::print("| {} | {:.1f} | {} | {} |\n", number, estimate.at("us").get<double>(), measured,
               starter.at("exit_status") == 1 ? "fails" : "DOES NOT FAIL");
    std::fflush(stdout);
  }
  fmt::print("\n{}\n", environment.dump());
  return as_expected;
}

}  // namespace lab::benchmarks
