// The last words of `run` and `exec`.
#include "report/summary.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "support/text.hpp"

namespace lab::report {
namespace {

using judge::Run;

std::string count_of(std::size_t count, std::string_view noun, std::string_view ending = "s") {
  return fmt::format("{} {}{}", support::grouped(count), noun, count == 1 ? "" : ending);
}

std::string what_was_found(const Run& run) {
  const std::size_t count = run.findings.size();
  if (!run.environment.card.empty())
    return fmt::format("ran on the {}, which checks nothing", run.environment.card);
  std::string text = count == 0 ? "no findings" : count_of(count, "finding");
  if (run.fast) text = (count == 0 ? "nothing wrong" : text) + " in what --fast checks";
  if (!run.notes.empty()) text += ", " + count_of(run.notes.size(), "note");
  if (run.ignored.empty()) return text;
  std::set<std::string> kinds;
  for (const protocol::Finding& finding : run.ignored) kinds.insert(finding.kind);
  return fmt::format("{}, {} ignored ({})", text, run.ignored.size(), fmt::join(kinds, ", "));
}

std::string outcome_of(const Run& run) {
  if (run.obstacle)
    return (run.findings.empty() ? "" : count_of(run.findings.size(), "finding") + ", but ") +
           "not all could be simulated";
  if (!run.project) return what_was_found(run);
  const std::size_t processes = run.project->programs.size();
  if (processes == 0 && run.findings.empty())
    return "the command ran no CUDA program, so nothing was checked";
  return fmt::format("{}; {} ran {}", what_was_found(run),
                     count_of(processes, "CUDA process", "es"),
                     run.launch_count == 0 ? "no kernel" : count_of(run.launch_count, "kernel"));
}

}  // namespace

std::vector<std::string> summary_of(const Run& run) {
  const auto capability = [](unsigned number) {
    return fmt::format("{}.{}", number / 10, number % 10);
  };
  std::vector<std::string> lines;
  if (run.project && run.project->compiled) {
    const std::set<std::string>& replaced = run.project->replaced;
    lines.push_back(fmt::format(
        "nvcc compiled for the simulated card, of compute capability {}{}",
        capability(run.architecture),
        replaced.empty()
            ? ""
            : fmt::format(", in place of {}. --arch chooses another", fmt::join(replaced, ", "))));
  }
  for (const unsigned architecture : run.adopted)
    lines.push_back(fmt::format(
        "the simulated card had compute capability {}, since {}", capability(architecture),
        run.project ? "a program was compiled for that" : "the code does not compile for 9.0"));
  const bool has_run =
      run.project ? !run.project->programs.empty() : run.program_status.has_value();
  if (run.fast && has_run)
    lines.push_back(fmt::format("--fast left out {}", fmt::join(Run::left_out_when_fast, ", ")));
  if (run.obstacle ? !run.project && run.findings.empty() : !run.program_status) return lines;
  lines.push_back(outcome_of(run));
  if (run.program_status.value_or(0) != 0 && !run.obstacle)
    lines.back() += fmt::format("; the {} ended with status {}",
                                run.project ? "command" : "program", *run.program_status);
  return lines;
}

}  // namespace lab::report
