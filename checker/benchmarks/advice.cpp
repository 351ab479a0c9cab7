// Does following the advice help? Times the tests' slow answers on a card, before and after.
#include <fmt/format.h>

#include <future>
#include <nlohmann/json.hpp>

#include "benchmarks/benchmarks.hpp"
#include "config.hpp"
#include "support/files.hpp"
#include "support/temporary.hpp"

namespace lab::benchmarks {
namespace {

namespace fs = std::filesystem;

nlohmann::json report_of(std::vector<std::string> command) {
  const TemporaryFolder folder;
  command.insert(command.end(), {"--json", folder.path() / "report.json"});
  run({command}, {.seconds = 600});
  return nlohmann::json::parse(read_file(folder.path() / "report.json").value_or(""));
}

// At that size, or the nearest below it that the lesson's benchmark has. 0 if it takes a card that
// is not there.
double time_us(const std::string& lab, const std::string& lesson, const fs::path& file,
               std::size_t size, bool estimated) {
  std::vector<std::string> command{lab,
                                   "bench",
                                   lesson,
                                   "--file",
                                   file,
                                   "--smallest",
                                   std::to_string(size / 2),
                                   "--largest",
                                   std::to_string(size),
                                   "--samples",
                                   "11"};
  if (estimated) command.emplace_back("--no-gpu");
  const auto sweep = report_of(command);
  double us = 0;
  for (const auto& time : sweep.at("lessons").at(0).at("times"))
    if (time.at("entrant") == "yours" && time.at("estimated") == estimated) us = time.at("us");
  return us;
}

struct Followed {
  std::string row;
  bool helps = false;
};

Followed follow(const std::string& lab, const fs::path& file) {
  const std::string name = file.stem();
  const std::string lesson = name.substr(0, name.find('-'));
  const auto verdict = report_of({lab, "profile", lesson, "--no-gpu", "--file", file});
  const auto& kernel = verdict.at("profile").at("kernels").at(0);
  const std::size_t size = verdict.at("time").at("size");
  const TemporaryFolder folder;
  const fs::path changed = folder.path() / file.filename();
  write_file(changed, fmt::format("#define FOLLOWED\n#include \"{}\"\n", file.string()));
  const double before = time_us(lab, lesson, file, size, false);
  const double after = time_us(lab, lesson, changed, size, false);
  const auto& advice = kernel.at("advice").at(0);
  return {
      fmt::format(
          "| {} | {} | {:.0f} | {:.1f} | {} |\n", name, advice.at("id").get<std::string>(),
          time_us(lab, lesson, file, size, true),
          kernel.at("estimated_us").get<double>() / advice.at("estimated_us").get<double>(),
          before * after > 0 ? fmt::format("{:.0f} | {:.1f}", before, before / after) : "- | -"),
      after < before && after > 0};
}

}  // namespace

bool measure_advice(const std::string& lab) {
  std::vector<fs::path> files;
  for (const fs::path& file :
       fs::directory_iterator(fs::path(config::root) / "checker/tests/answers/slow"))
    if (file.extension() == ".cu") files.push_back(file);
  std::ranges::sort(files);
  // They take turns at the card.
  std::vector<std::future<Followed>> runs;
  runs.reserve(files.size());
  const auto policy = std::thread::hardware_concurrency() >= files.size() ? std::launch::async
                                                                          : std::launch::deferred;
  for (const fs::path& file : files) runs.push_back(std::async(policy, follow, lab, file));
  fmt::print(
      "| Answer | Advice | Estimated µs | Promised gain | Measured µs | Gain "
      "|\n|---|---|---|---|---|---|\n");
  bool all_help = true;
  for (std::future<Followed>& each : runs) {
    const Followed followed = each.get();
    fmt::print("{}", followed.row);
    all_help &= followed.helps;
  }
  return all_help;
}

}  // namespace lab::benchmarks
