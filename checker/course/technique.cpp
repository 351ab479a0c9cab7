// The technique row of a description.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "course/budgets.hpp"
#include "course/checking.hpp"
#include "course/gap.hpp"
#include "support/text.hpp"

namespace lab::course {
namespace {

constexpr std::size_t most_suspects = 24;

}  // namespace

bool host_has_a_hand(const Shape& shape) {
  const auto answer = [&](bool scramble) -> std::optional<std::string> {
    Worker worker = grading().run_learner(Worker::sampler);
    DescribedTrial trial(worker, shape, Mix::plain);
    // Code that checks its own answer on the host may well stop when that is scrambled.
    if (!trial.call({.scramble_host_reads = scramble, .provisional = true}).finished)
      return std::nullopt;
    return trial.output_bytes();
  };
  const auto plain = answer(false);
  const auto scrambled = answer(true);
  return plain && scrambled && plain != scrambled;
}

void Description::check_own_kernel() const {
  if (may_use_libraries) return;
  require_no_library();
  grading().summarise("kernels of your own");
  if (std::ranges::any_of(parameters, &Parameter::on_host)) return;
  // Code that only prints is a suspect at every size, so they are tried from both ends.
  std::map<std::size_t, std::pair<Shape, Site>> suspects;
  for (const auto& suspect : checked(*this).host_reads)
    suspects.emplace(suspect.first.size(), suspect);
  std::size_t tried = 0;
  for (const auto& [n, suspect] : suspects) {
    const auto& [shape, site] = suspect;
    ++tried;
    if (tried > most_suspects && tried != suspects.size()) continue;
    if (!host_has_a_hand(shape)) continue;
    const Finding finding{
        .kind = "host-sum",
        .title = host_title,
        .message = "Numbers come back to the host here, and the result is worked out from them.",
        .advice =
            "Do all the work on the GPU, the last few steps too: launch another kernel on "
            "what the first leaves, or let the blocks combine their results with an atomic.",
        .locations = line_of(site),
        .size = n};
    fail(finding);
  }
}

void Description::check_budgets() const {
  std::vector<std::string> figures;
  for (const Budget& budget : grading().rules().budgets) {
    if (!budget.suite.empty() && budget.suite != grading().suite()) continue;
    if (!grading().start_checking(budget)) continue;
    const Workload workload = workload_for(*this);
    const std::vector<Workload> timed = workload.for_each_timed();
    for (std::size_t i = 0; i < timed.size(); ++i) {
      const Profile& profile = profiles_of(workload)[i];
      std::string unit = budget.unit;
      if (budget.per == 1)
        unit += " per " + work_unit.substr(0, work_unit.size() - work_unit.ends_with('s'));
      else if (budget.per)
        unit +=
            fmt::format(" per {} {}", grouped(std::uint64_t(budget.per.value_or(1))), work_unit);
      if (!budget.per || timed.size() > 1)
        unit += side_count(*this) == 1 ? " for n = " + grouped(profile.problem.size)
                                       : " at " + profile.problem.sides();
      require_within(budget, profile.call,
                     budget.per ? budget.per.value_or(1) / profile.problem.units : 1, unit,
                     [&](Finding& finding) { add_gap(finding, workload, i); });
      if (i == 0) figures.push_back(grading().outcome(grading().row()).summary);
    }
  }
  if (!figures.empty()) grading().summarise(fmt::to_string(fmt::join(figures, "; ")));
}

}  // namespace lab::course
