#include "course/gap.hpp"

#include <fmt/format.h>

#include <cmath>

#include "judge/profiling.hpp"

namespace lab::cases {
namespace {

using judge::KernelProfile;

constexpr double least_gap = 1.1;  // Less is within the estimate's own error.
constexpr std::size_t many_launches = 20;

std::string figure_name(protocol::Limit limit) {
  return fmt::format("limit:{}", words_for(limit).id);
}

protocol::Limits summed_limits(const Call& call) {
  protocol::Limits sums{};
  for (const Launch& launch : call.launches)
    std::ranges::transform(launch.limits, sums, sums.begin(), std::plus{});
  return sums;
}

struct Gap {
  protocol::Limit limit = protocol::Limit::latency;
  double us = 0;
  std::optional<double> solution_us;  // Old handouts lack it, and a stand-in is of another size.
};

// Limits add up as a norm, so a small one explains little, however much it has grown.
Gap widest_gap(const Profile& profile, const Counters& solution) {
  const protocol::Limits own = summed_limits(profile.call);
  const bool compares =
      !profile.is_stand_in && solution.contains(figure_name(protocol::Limit::memory));
  protocol::Limits growth = own;
  for (std::size_t i = 0; compares && i < own.size(); ++i)
    growth.at(i) =
        std::pow(own.at(i), 3) - std::pow(solution.at(figure_name(protocol::Limit(i))), 3);
  const protocol::Limit limit = protocol::tightest(growth);
  return {limit, own.at(std::size_t(limit)),
          compares ? std::optional(solution.at(figure_name(limit))) : std::nullopt};
}

std::string gap_text(const Gap& gap) {
  const protocol::LimitWords& words = words_for(gap.limit);
  if (!gap.solution_us)
    return fmt::format("By the lab's estimate, what holds yours back most is {}. {}", words.name,
                       words.meaning);
  return fmt::format(
      "By the lab's estimate, most of the gap is {}: that alone would take {:.1f} µs in your code, "
      "and {:.1f} in the solution. {}",
      words.name, gap.us, *gap.solution_us, words.meaning);
}

// The widest gap, in the kernel that has most of it.
struct Cause {
  Gap gap;
  std::optional<Location> place;
  std::vector<KernelProfile::Advice> advice;
};

std::optional<Cause> cause_of(const Profile& profile, const Counters& solution) {
  const Gap gap = widest_gap(profile, solution);
  const judge::CallProfile call = judge::profile_from(profile.call.launches, grading().learner());
  const auto kernel = std::ranges::max_element(call.kernels, {}, [&](const KernelProfile& each) {
    return each.launch.limits.at(std::size_t(gap.limit)) * each.total_us / each.launch.estimated_us;
  });
  if (kernel == call.kernels.end()) return std::nullopt;
  const auto line = std::ranges::find(kernel->lines, gap.limit, &KernelProfile::Line::limit);
  return Cause{gap, line == kernel->lines.end() ? kernel->launched_at : line->place,
               kernel->advice};
}

// Nothing, if the time goes on the kernels' own work.
std::string cause_outside_kernels(const Call& call) {
  double in_kernels = 0;
  for (const Launch& launch : call.launches) in_kernels += launch.estimated_us;
  if (in_kernels < 0.6 * call.estimated_us)
    return "Much of the time is spent outside your kernels. Look for cudaMalloc, cudaFree, large "
           "copies and waits.";
  if (call.launches.size() > many_launches &&
      protocol::tightest(summed_limits(call)) == protocol::Limit::launch)
    return fmt::format(
        "It makes {} launches, and each costs a few microseconds. Give each one more of the work.",
        call.launches.size());
  return "";
}

void append(std::string& text, const std::string& more) {
  if (!more.empty()) text += (text.empty() ? "" : "\n") + more;
}

}  // namespace

Counters limits_of(const Call& call) {
  Counters figures;
  const protocol::Limits sums = summed_limits(call);
  for (std::size_t i = 0; i < sums.size(); ++i)
    figures[figure_name(protocol::Limit(i))] = sums.at(i);
  return figures;
}

Finding too_slow(const Profile& profile, const Counters& solution, const std::string& advice) {
  const Call& call = profile.call;
  Finding finding = too_slow(call, cause_outside_kernels(call));
  if (!profile.is_stand_in && call.estimated_us < least_gap * solution.at("estimated_us")) {
    finding.message = "The lab's estimate does not show this gap, so it cannot name the cause.";
    finding.advice = fmt::format("Nsight Compute may: ./lab profile {}", grading().lesson().number);
  } else if (const auto cause = cause_of(profile, solution); finding.advice.empty() && cause) {
    finding.message = gap_text(cause->gap);
    std::optional<Location> place = cause->place;
    if (!cause->advice.empty()) {
      const KernelProfile::Advice& best = cause->advice[0];
      const protocol::RemedyWords words = words_for(best.remedy);
      place = best.place;
      finding.advice = words.evidence + " " + words.change;
    }
    if (place) finding.locations = {*place};
  }
  append(finding.advice, advice);
  return finding;
}

void add_gap(Finding& finding, const Workload& workload, std::size_t which_timed) {
  if (!grading().lesson().grades(Row::time)) return;
  const Profile& profile = profiles_of(workload)[which_timed];
  const Counters solution = solution_figures(workload, which_timed);
  const double ratio = profile.call.estimated_us / solution.at("estimated_us");
  if (profile.is_stand_in || ratio < least_gap || !cause_outside_kernels(profile.call).empty())
    return;
  const std::optional<Cause> cause = cause_of(profile, solution);
  if (!cause) return;
  // Last, since the gap need not be the technique's doing.
  append(
      finding.advice,
      fmt::format("As it stands, your code would take about {:.1f} times the solution's time. {}",
                  ratio, gap_text(cause->gap)));
  std::optional<Location> place = cause->place;
  if (!place || std::ranges::any_of(finding.locations, [&](const Location& shown) {
        return same_line(shown, *place);
      }))
    return;
  place->label = fmt::format("costs most in {}", words_for(cause->gap.limit).name);
  finding.locations.push_back(*place);
}

}  // namespace lab::cases
