#include "judge/timing.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/text.hpp"

namespace lab::judge {
namespace {

constexpr unsigned warm_ups = 3;
constexpr std::size_t first_samples = 41;
constexpr std::size_t most_samples = 201;
constexpr std::size_t samples_per_round = 40;
constexpr double quiet_spread = 0.05;
constexpr double floor_margin = 0.9;  // Cards run their memory a little above the clock they state.

bool is_quiet(const Timing& timing) {
  return std::max(spread(timing.samples), spread(timing.solution_samples)) <= quiet_spread;
}

// Noise only adds time. So even the best sample being too slow is a failure that noise cannot
// explain.
Row::Status beyond_doubt(const Timing& timing) {
  if (quantile(timing.samples, 0.75) <= timing.margin * quantile(timing.solution_samples, 0.25))
    return Row::passed;
  if (quantile(timing.samples, 0) > timing.margin * quantile(timing.solution_samples, 0.75) &&
      spread(timing.samples) <= 4 * quiet_spread)
    return Row::failed;
  return Row::unchecked;
}

double allowance_of(const Timing& timing) {
  return timing.estimated ? margin_for_estimates(timing.margin, timing.estimate_margin)
                          : timing.margin;
}

Row::Status status_of(const Timing& timing) {
  if (timing.estimated || is_quiet(timing))
    return timing.ratio() <= allowance_of(timing) ? Row::passed : Row::failed;
  return beyond_doubt(timing);
}

bool is_impossible(const Timing& timing) {
  if (timing.estimated || timing.peak_gb_per_s <= 0) return false;
  const double floor_us =
      floor_margin * (timing.bytes - timing.bytes_written) / timing.peak_gb_per_s / 1e3;
  // If the solution is under the floor too, the card has understated its bandwidth.
  return timing.us < floor_us && timing.solution_us >= floor_us;
}

std::string as_sequel(const std::string& text) { return text.empty() ? text : "\n" + text; }

std::string figures(const Timing& timing) {
  const std::string peak = timing.percent_of_peak() > 0
                               ? fmt::format(", {:.0f}% of peak", timing.percent_of_peak())
                               : "";
  return fmt::format("{}{:.1f} µs{} for {}: {}{}, {:.2f} times the solution's time",
                     timing.estimated ? "estimated " : "", timing.us,
                     timing.estimated ? " on an H100" : "",
                     timing.shape.empty() ? "n = " + support::grouped(timing.size) : timing.shape,
                     rate_text(timing), peak, timing.ratio());
}

}  // namespace

double quantile(std::vector<double> samples, double fraction) {
  const auto chosen = samples.begin() + std::ptrdiff_t(fraction * double(samples.size() - 1));
  std::ranges::nth_element(samples, chosen);
  return *chosen;
}

double spread(const std::vector<double>& samples) {
  return (quantile(samples, 0.75) - quantile(samples, 0.25)) / quantile(samples, 0.5);
}

std::string rate_text(const Timing& timing) {
  if (timing.flops > 0) return fmt::format("{:.1f} TFLOP/s", timing.tflop_per_s());
  return fmt::format("{:.{}f} GB/s", timing.gb_per_s(), timing.gb_per_s() < 10 ? 1 : 0);
}

bool measure(Timing& timing, const TakeSample& take) {
  timing.estimated = false;
  timing.samples.clear();
  timing.solution_samples.clear();
  for (std::size_t wanted = first_samples, turn = 0; timing.samples.size() < wanted; ++turn) {
    const std::optional<double> solution = take(Contender::solution);
    const std::optional<double> learner = solution ? take(Contender::learner) : std::nullopt;
    if (!solution || !learner) return false;
    if (turn < warm_ups) continue;
    timing.solution_samples.push_back(*solution);
    timing.samples.push_back(*learner);
    if (timing.samples.size() == wanted && beyond_doubt(timing) == Row::unchecked)
      wanted = std::min(most_samples, wanted + samples_per_round);
  }
  timing.us = quantile(timing.samples, 0.5);
  timing.solution_us = quantile(timing.solution_samples, 0.5);
  return true;
}

Row time_row(const Timing& timing, Finding if_slow) {
  if (is_impossible(timing))
    return {Row::failed,
            figures(timing),
            {{"too-fast", "a time that cannot be true",
              "That is less than the card needs just to read the input, so it is refused.",
              "Do all the work anew in every call."}}};
  Row row{status_of(timing), figures(timing), {}};
  if (row.status == Row::unchecked)
    row.summary =
        fmt::format("too noisy to judge after {} samples; is something else using the GPU?",
                    timing.samples.size());
  if (row.status != Row::failed) return row;
  if_slow.message =
      fmt::format("The solution {} {:.1f} µs, so a pass needs {:.1f} µs or less.{}",
                  timing.estimated ? "is estimated at" : "takes", timing.solution_us,
                  allowance_of(timing) * timing.solution_us, as_sequel(if_slow.message));
  row.findings = {std::move(if_slow)};
  return row;
}

std::optional<Finding> warning_for(const Timing& timing, Finding if_slow) {
  constexpr double usual_error = 1.1;
  constexpr double near_enough = 0.95;  // An estimate errs either way.
  if (!timing.estimated || status_of(timing) != Row::passed ||
      timing.ratio() <= near_enough * timing.margin)
    return std::nullopt;
  const bool is_close = timing.ratio() < usual_error * timing.margin;
  if_slow.severity = protocol::Severity::note;
  if_slow.title = is_close ? "may be too slow on a GPU" : "probably too slow on a GPU";
  if_slow.message = fmt::format(
      "This is estimated at {:.2f} times the solution's time, and a GPU allows {}. So on a machine "
      "that has one, it {} fail. "
      "An estimate is given more room, so here the pass stands.{}",
      timing.ratio(), timing.margin, is_close ? "may" : "would probably",
      as_sequel(if_slow.message));
  return if_slow;
}

}  // namespace lab::judge
