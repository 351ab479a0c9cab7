#include "cli/bench.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <random>

#include "cli/numbers.hpp"
#include "cli/output.hpp"
#include "cli/study/progress.hpp"
#include "cli/study/suggestions.hpp"
#include "config.hpp"
#include "course/grading/bench.hpp"
#include "report/bench.hpp"
#include "report/json.hpp"
#include "report/layout.hpp"
#include "support/files.hpp"
#include "support/process.hpp"

namespace lab::cli {
namespace {

constexpr std::uint64_t most_bench_samples = 1000;

struct BenchRequest {
  std::vector<std::string> lessons;
  std::optional<std::string> file;
  std::optional<std::string> json;
  std::optional<std::uint64_t> seed;
  bool no_gpu = false;
  course::BenchOptions options;
};

// Its first line is the fingerprint of the learner's file, and the rest is JSON.
std::filesystem::path kept_sweep(const course::Lesson& lesson) {
  return std::filesystem::path(config::build) / "pictures" / ("bench" + lesson.number + ".txt");
}

std::vector<course::Lesson> lessons_to_bench(const BenchRequest& request) {
  std::vector<course::Lesson> all;
  std::vector<std::string> numbers;
  for (const std::filesystem::path& folder : course::lesson_folders()) {
    const course::Lesson lesson = course::load_lesson(folder);
    if (lesson.bench.empty()) continue;
    all.push_back(lesson);
    numbers.push_back(lesson.number);
  }
  if (all.empty()) throw support::UsageError("No lesson here has a benchmark.");
  std::vector<course::Lesson> named;
  for (const std::string& name : request.lessons) {
    named.push_back(course::find_lesson(name));
    if (named.back().bench.empty())
      throw support::UsageError(fmt::format("Lesson {} has no benchmark. These have: {}.",
                                            named.back().number, fmt::join(numbers, ", ")));
  }
  if (request.file && named.size() != 1)
    throw support::UsageError("--file is an answer to one lesson, so name just that lesson.");
  return named.empty() ? all : named;
}

void show_step(const std::string& step) {
  if (isatty(STDERR_FILENO) != 0) fmt::print(stderr, "\r{:<60}\r", step);
}

int bench(const BenchRequest& request) {
  const std::vector<course::Lesson> lessons = lessons_to_bench(request);
  const auto file_for = [&](const course::Lesson& lesson) {
    return file_of({{}, request.file}, lesson);
  };
  for (const course::Lesson& lesson : lessons)
    if (const auto file = file_for(lesson); request.json) require_report_path(*request.json, file);

  std::FILE* stream = request.json == "-" ? stderr : stdout;
  course::BenchOptions options = request.options;
  options.seed = request.seed.value_or(std::random_device{}());
  options.use_card = !request.no_gpu;
  std::vector<judge::Sweep> sweeps;
  int status = judge::passed;
  for (const course::Lesson& lesson : lessons) {
    options.file = file_for(lesson);
    options.announce = [&](const std::string& step) {
      show_step(fmt::format("lesson{}: {}", lesson.number, step));
    };
    const std::string timed = fingerprint(options.file);
    const judge::Sweep& sweep = sweeps.emplace_back(course::bench(lesson, options));
    show_step("");
    support::pass_on_interrupt();
    fmt::print(stream, "{}{}", sweeps.size() > 1 ? "\n" : "",
               report::to_text(sweep, style_for(stream)));
    if (sweep.points.empty() && !sweep.obstacle)
      fmt::print(stream, "Nothing was timed: no version, or no size, is left.\n");
    if (!sweep.points.empty()) {
      create_directories(kept_sweep(lesson).parent_path());
      support::replace_file(kept_sweep(lesson), timed + "\n" + report::to_json(std::vector{sweep}));
      fmt::print(
          stream, "To see it as a chart: ./lab show {}{}\n", lesson.number,
          request.file ? " --file " + report::shell_word(report::printable(*request.file)) : "");
    }
    std::fflush(stream);
    status = std::max<int>(status, sweep.exit_status());
  }
  if (request.json) write_report(*request.json, report::to_json(sweeps));
  return status;
}

}  // namespace

void add_bench_command(CLI::App& app, Action& action) {
  const auto request = std::make_shared<BenchRequest>();
  CLI::App& command = *app.add_subcommand(
      "bench", "Time your answer, the solution and a peer, such as CUB, at many sizes");
  command.add_option("lessons", request->lessons, "All that have a benchmark, if none is named")
      ->each(require_lesson);
  command.add_option("--file", request->file, "Take this file as yours")->type_name("FILE");
  command.add_flag("--starter", request->options.with_starter,
                   "Also time the starter, whose answers are wrong");
  command.add_flag("--no-gpu", request->no_gpu, "Give the simulator's estimates");
  add_number(command, "--samples", request->options.samples,
             "Take the median of this many, not of 41", 1, most_bench_samples);
  add_number(command, "--smallest", request->options.smallest, "Try no n below this");
  add_number(command, "--largest", request->options.largest, "Try no n above this", 1);
  add_number(command, "--seed", request->seed, "Repeat the inputs of an earlier run");
  command
      .add_option("--json", request->json,
                  "Also write the times to this file; - is standard output")
      ->type_name("FILE");
  command.callback([&action, request] { action = [request] { return bench(*request); }; });
}

report::Benchmarked last_benchmark(const course::Lesson& lesson,
                                   const std::filesystem::path& file) {
  const std::string kept = support::read_file(kept_sweep(lesson)).value_or("");
  const std::size_t end = std::min(kept.find('\n'), kept.size());
  return {kept.substr(end), kept.substr(0, end) == fingerprint(file)};
}

}  // namespace lab::cli
