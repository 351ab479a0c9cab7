#include "judge/run.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <csignal>

#include "config.hpp"
#include "judge/card.hpp"
#include "judge/channel.hpp"
#include "judge/reports.hpp"
#include "protocol/control.hpp"
#include "protocol/json.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace lab::judge {
namespace {

using Found = std::function<void(const Finding&)>;

constexpr double steps_without_progress = 3e8;
constexpr double steps_in_a_launch = 2e10;
constexpr std::size_t program_memory_bytes = std::size_t{8} << 30;
constexpr double unattended_seconds = 300;
constexpr std::size_t most_drawn = 20'000;  // Launches, and ranges: as many as a timeline holds.
constexpr int signal_status = 128;

std::size_t memory_limit(unsigned patience) {
  return std::min(program_memory_bytes * patience,
                  std::size_t(sysconf(_SC_PHYS_PAGES)) * std::size_t(getpagesize()) / 4 * 3);
}

void add(Run& run, const Finding& finding, const Found& found) {
  const auto repeats = [&](const Finding& other) { return protocol::same_mistake(finding, other); };
  std::vector<Finding>& kept =
      finding.severity == protocol::Severity::finding ? run.findings : run.notes;
  if (std::ranges::any_of(kept, repeats)) return;
  kept.push_back(finding);
  found(finding);
}

// A program that never started has an exit status like any other. This asks the loader, as ldd
// does.
void require_loadable(support::Command command) {
  command.environment["LD_TRACE_LOADED_OBJECTS"] = "1";
  command.in_foreground = false;
  const std::string libraries = support::run(command).output;
  for (const std::string_view line : support::split_lines(libraries))
    if (line.find(" not found") != std::string_view::npos) throw toolchain::cannot_load(line);
}

void execute(const Program& program, const RunOptions& options, Run& run, const Found& found) {
  // Preloaded, since a search path built into the program would win over any of ours; and by
  // number, since LD_PRELOAD cannot hold a space.
  const support::Descriptor runtime(
      open(options.on_card ? config::real_runtime : config::simulator, O_RDONLY | O_CLOEXEC));
  const std::string preload = fmt::format("/proc/{}/fd/{}", getpid(), runtime.get());
  if (access(preload.c_str(), R_OK) != 0)
    throw support::CannotJudge("The CUDA runtime cannot be opened through /proc.");
  protocol::Options how{
      .architecture = options.architecture.value_or(protocol::card::architecture),
      .devices = options.devices,
      .fast = options.fast,
      .schedule = {.order = protocol::Schedule::paired},
      .limits = {.without_progress = std::uint64_t(steps_without_progress * options.patience),
                 .foreseen = std::uint64_t(steps_in_a_launch * options.patience)},
      .memory_bytes = memory_limit(options.patience)};
  if (options.listener) how.record = staged(options.listener->record);
  support::Command command{
      {program.binary()},
      {},
      {{"LD_PRELOAD", preload}, {protocol::program_variable, protocol::one_line(how)}}};
  if (!options.on_card) command.environment["NVTX_INJECTION64_PATH"] = config::simulator;
  command.arguments.insert(command.arguments.end(), options.arguments.begin(),
                           options.arguments.end());
  command.in_foreground = !options.unattended;

  Channel channel(command,
                  {.seconds = options.unattended ? unattended_seconds
                                                 : std::numeric_limits<double>::infinity()});
  std::optional<Crash> crash;
  Call whole;
  const auto tell_listener = [&] {
    whole.faults = run.findings;
    whole.notes = run.notes;
    if (options.listener) options.listener->on_call(whole, program);
  };
  const std::size_t most_kept = options.listener ? most_drawn : 0;
  try {
    while (const auto line = channel.next_line()) {
      read_report(*line, program, whole, crash);
      for (Finding& finding : std::exchange(whole.faults, {})) {
        if (finding.kind == "timeout")
          finding.advice += " If it is only long, --patience 10 waits ten times as long.";
        add(run, finding, found);
      }
      for (const Finding& note : std::exchange(whole.notes, {})) add(run, note, found);
      if (options.keep_launches) continue;
      if (whole.launches.size() > most_kept) whole.launches.pop_back();
      if (whole.ranges.size() > most_kept) whole.ranges.pop_back();
    }
  } catch (const Garbled&) {
    return add(run, interference(), found);
  } catch (const support::CannotJudge&) {
    tell_listener();  // What ran before Ctrl-C, or before a missing feature, can still be drawn.
    throw;
  }
  tell_listener();
  run.launches = std::move(whole.launches);
  run.ranges = std::move(whole.ranges);
  const support::Ending ending = channel.process.finish();
  if (crash && crash->stopped_for == "memory")
    throw toolchain::Unsupported(
        {"limit", "too large to simulate",
         fmt::format("The program and its checks need more than {} MB of memory.",
                     support::grouped(memory_limit(options.patience) >> 20)),
         "Try a smaller problem. The checks need several times the memory that kernels touch.",
         crash->locations});
  if (ending.why == support::Ending::exited && ending.code != 0) require_loadable(command);
  run.program_status =
      ending.why == support::Ending::exited ? ending.code : signal_status + ending.code;
  // A closed pipe is the reader's doing.
  if (ending.why != support::Ending::exited && ending.code != SIGPIPE)
    add(run, explain(ending, crash.value_or(Crash{})), found);
}

}  // namespace

Run run_program(const RunOptions& options, const Found& found) {
  Run run;
  run.file = support::shown_path(options.file);
  run.environment.cuda = config::cuda_version;
  try {
    toolchain::CompileOptions how = options.compile;
    how.executable = true;
    how.least_architecture = options.architecture.value_or(how.least_architecture);
    run.fast = options.fast;
    if (options.on_card) {
      const std::optional<Card> card = find_card(run.environment.why_no_card);
      if (!card)
        throw support::CannotJudge(
            fmt::format("--gpu cannot be used: {}.", run.environment.why_no_card));
      run.environment.card = card->name;
      how.card = card->architecture;
    }
    const toolchain::Compiled compiled = toolchain::compile(options.file, how);
    for (const Finding& error : compiled.errors) add(run, error, found);
    if (compiled.program) execute(*compiled.program, options, run, found);
  } catch (const std::exception& error) {
    run.obstacle = obstacle_from(error);
  }
  return run;
}

}  // namespace lab::judge
