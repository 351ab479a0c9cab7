#include "course/budgets.hpp"

#include <fmt/format.h>

#include <cmath>

#include "support/text.hpp"

namespace lab::cases {
namespace {

const std::vector<std::string> conflict_counters{"shared_load_conflicts", "shared_store_conflicts"};

// It is built from atomics and from loops that one lane runs, and neither is the learner's doing.
bool is_inside_cuda_barrier(const Site& site) {
  return std::ranges::any_of(site.lines, [](const auto& line) {
    return line.first.find("/__barrier/") != std::string::npos;
  });
}

double count_in(const Call& call, const std::vector<std::string>& names) {
  const auto asks_for = [&](const char* name) { return double(std::ranges::count(names, name)); };
  std::ranges::for_each(names, course::require_counter);
  double total = 0;
  for (const Launch& launch : call.launches) {
    total += sum_in(launch.counters, names) + asks_for("launches") +
             double(launch.blocks) * (asks_for("blocks") + asks_for("threads") * launch.threads);
    for (const Launch::Line& line : launch.lines)
      if (is_inside_cuda_barrier(line.site)) total -= sum_in(line.counters, names);
  }
  for (const Event& work : call.timeline) total += asks_for("memory_bytes") * work.bytes;
  return std::max(total, 0.0);
}

// With enough places to differ from the limit that it misses.
std::string figure_text(double figure, std::optional<double> missed = {}) {
  int places = figure >= 10 || figure < 0.005 ? 0 : figure < 0.1 ? 2 : 1;
  const auto rounded = [&] {
    return std::round(figure * std::pow(10, places)) / std::pow(10, places);
  };
  while (missed && places < 6 && (rounded() - *missed) * (figure - *missed) <= 0) ++places;
  return places == 0 ? grouped(std::uint64_t(rounded())) : fmt::format("{:.{}f}", figure, places);
}

std::string limit_text(double limit) {
  return limit == std::floor(limit) ? grouped(std::uint64_t(limit)) : fmt::to_string(limit);
}

}  // namespace

const Launch& largest_launch(const Call& call) {
  static const Launch none;
  const auto largest = std::ranges::max_element(
      call.launches, {}, [](const Launch& launch) { return launch.blocks * launch.threads; });
  return largest == call.launches.end() ? none : *largest;
}

void require_within(const course::Budget& budget, const Call& call, double scale,
                    const std::string& unit, const Amend& amend) {
  const double found = count_in(call, budget.counters) * scale;
  const bool is_over = budget.most && found > *budget.most;
  grading().summarise(fmt::format("{} {} (at {} {})", figure_text(found), unit,
                                  budget.most ? "most" : "least",
                                  limit_text(budget.most.value_or(budget.least.value_or(0)))));
  if (!is_over && found >= budget.least.value_or(0)) return;

  const double limit = (is_over ? budget.most : budget.least).value_or(0);
  Finding finding{
      .kind = "technique",
      .title = budget.title,
      .message = fmt::format("Your code has {} {}; {} {}.", figure_text(found, limit), unit,
                             is_over ? "the budget is" : "it needs at least", limit_text(limit)),
      .advice = budget.advice};
  std::vector<std::string> blamed = budget.counters;
  // Each conflict is one more pass, so the lesson's own advice would not be the cure.
  const double conflicts = count_in(call, conflict_counters) * scale;
  if (is_over && std::ranges::count(blamed, "shared_passes") != 0 && found - conflicts <= limit) {
    blamed = conflict_counters;
    finding.title = "bank conflicts";
    finding.message += fmt::format(" {} of them are bank conflicts, and the rest are within it.",
                                   figure_text(conflicts));
    finding.advice =
        "Cells 32 apart share a bank, and lanes that want different cells of one bank take turns. "
        "Work out which cells the 32 lanes of a warp use on this line. Let neighbouring lanes use "
        "neighbouring cells, or pad each row of the array.";
  }
  const Launch& largest = largest_launch(call);
  if (budget.block_size != 0 && largest.threads != budget.block_size)
    finding.message += fmt::format(" Budgets assume blocks of {} threads, and yours have {}.",
                                   budget.block_size, largest.threads);
  if (is_over) finding.locations = costliest_line(call, blamed);
  if (finding.locations.empty()) finding.locations = line_of(largest.site);
  amend(finding);
  fail(finding);
}

}  // namespace lab::cases
