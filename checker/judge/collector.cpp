#include "judge/collector.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <csignal>

#include "config.hpp"
#include "judge/profiling.hpp"
#include "judge/reports.hpp"
#include "support/text.hpp"

namespace lab::judge {
namespace {

constexpr double steps_without_progress = 3e8;
constexpr double steps_in_a_launch = 2e10;
constexpr std::size_t program_memory_bytes = std::size_t{8} << 30;
constexpr std::size_t most_drawn = 20'000;  // Launches, and ranges: as many as a timeline holds.

std::size_t memory_limit(unsigned patience) {
  return std::min(program_memory_bytes * patience,
                  std::size_t(sysconf(_SC_PHYS_PAGES)) * std::size_t(getpagesize()) / 4 * 3);
}

}  // namespace

protocol::Options simulator_options(const RunOptions& options, unsigned architecture) {
  protocol::Options how{
      .architecture = architecture,
      .devices = options.devices,
      .fast = options.fast,
      .schedule = {.order = protocol::Schedule::paired},
      .limits = {.without_progress = std::uint64_t(steps_without_progress * options.patience),
                 .foreseen = std::uint64_t(steps_in_a_launch * options.patience)},
      .memory_bytes = memory_limit(options.patience),
      .lines = options.profiles,
      .card = options.card_model};
  if (options.listener) how.record = staged(options.listener->record);
  return how;
}

Collector::Collector(const RunOptions& options, Found found)
    : options_(options), found_(std::move(found)) {
  run.environment.cuda = config::cuda_version;
  run.fast = options.fast;
  if (options.card_model) run.profile.card = *options.card_model;
}

void Collector::add(const Finding& finding) {
  const auto repeats = [&](const Finding& other) { return protocol::same_mistake(finding, other); };
  const bool is_ignored = std::ranges::count(options_.ignored_kinds, finding.kind) != 0;
  std::vector<Finding>& shown =
      finding.severity == protocol::Severity::finding ? run.findings : run.notes;
  std::vector<Finding>& kept = is_ignored ? run.ignored : shown;
  if (std::ranges::any_of(kept, repeats)) return;
  kept.push_back(finding);
  if (!is_ignored) found_(finding);
}

void Collector::read(const nlohmann::json& line, const Program& program,
                     std::optional<Crash>& crash) {
  const std::size_t launches_before = whole_.launches.size();
  read_report(line, program, whole_, crash);
  run.launch_count += whole_.launches.size() - launches_before;
  if (whole_.launches.size() != launches_before && (options_.profiles || options_.listener)) {
    add_launch(run.profile, whole_.launches.back(), program);
    if (!options_.listener) whole_.launches.back().lines = {};
  }
  for (Finding& finding : std::exchange(whole_.faults, {})) {
    if (finding.kind == "timeout")
      finding.advice += " If it is only long, --patience 10 waits ten times as long.";
    if (run.project && finding.locations.empty())
      finding.advice += " To see its line, build the program anew under ./lab exec.";
    add(finding);
  }
  for (const Finding& note : std::exchange(whole_.notes, {})) add(note);
  if (options_.keep_launches) return;
  const std::size_t most_kept = options_.listener ? most_drawn : 0;
  if (whole_.launches.size() > most_kept) whole_.launches.pop_back();
  if (whole_.ranges.size() > most_kept) whole_.ranges.pop_back();
}

void Collector::add_ending(const support::Ending& ending, const Crash& crash) {
  if (crash.stopped_for == "memory")
    throw toolchain::Unsupported(
        {"limit", "too large to simulate",
         fmt::format("The program and its checks need more than {} MB of memory.",
                     support::grouped(memory_limit(options_.patience) >> 20)),
         "Try a smaller problem. The checks need several times the memory that kernels touch.",
         crash.locations});
  // A closed pipe is the reader's doing.
  if (ending.why != support::Ending::exited && ending.code != SIGPIPE) add(explain(ending, crash));
}

void Collector::tell_listener(const Program& program) {
  whole_.faults = run.findings;
  whole_.notes = run.notes;
  if (options_.listener) options_.listener->on_call(whole_, program);
}

Run Collector::finish() {
  run.launches = std::move(whole_.launches);
  run.profile.knows_spills = run.knows_spills;
  run.ranges = std::move(whole_.ranges);
  return std::move(run);
}

}  // namespace lab::judge
