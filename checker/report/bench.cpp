#include "report/bench.hpp"

#include <fmt/format.h>

#include <utility>

#include "report/layout.hpp"
#include "support/text.hpp"

namespace lab::report {
namespace {

using judge::Sweep;

std::string table_of(const Sweep& sweep) {
  std::size_t labels = 4;
  std::size_t names = 7;
  for (const Sweep::Point& point : sweep.points) labels = std::max(labels, point.label.size());
  for (const Sweep::Entrant& entrant : sweep.entrants) names = std::max(names, entrant.name.size());
  const auto line = [&](const std::array<std::string, 7>& cells) {
    return fmt::format("  {:<{}}  {:<{}}{:>14}{:>8}{:>14}{:>9}{:>14}\n", cells[0], labels, cells[1],
                       names, cells[2], cells[3], cells[4], cells[5], cells[6]);
  };
  const bool measured = !sweep.environment.card.empty();
  std::string table;
  for (const Sweep::Point& point : sweep.points) {
    if (table.empty() || point.series != (&point - 1)->series)
      table += (point.series.empty() ? "\n" : "\n  " + point.series + "\n") +
               line({"size", "version", measured ? "median µs" : "estimated µs", "spread", "rate",
                     "of peak", "against peer"});
    std::string label = point.label;
    const std::optional<double> peer_us = sweep.peer_us(point);
    for (std::size_t i = 0; i < point.times.size(); ++i) {
      const std::optional<judge::Timing>& time = point.times[i];
      if (!time) continue;
      table +=
          line({std::exchange(label, ""), sweep.entrants[i].name, fmt::format("{:.1f}", time->us),
                measured ? fmt::format("{:.1f}%", 100 * judge::spread(time->samples)) : "-",
                judge::rate_text(*time),
                time->percent_of_peak() > 0 ? fmt::format("{:.0f}%", time->percent_of_peak()) : "-",
                peer_us && sweep.entrants[i].role != Sweep::peer
                    ? fmt::format("{:.2f}×", *peer_us / time->us)
                    : "-"});
    }
  }
  return table;
}

}  // namespace

std::string to_text(const Sweep& sweep, const Style& style) {
  const judge::Environment& environment = sweep.environment;
  const auto note = [&](const std::string& words) {
    return wrap(printable(support::trim(words)), 0, style.width) + "\n";
  };
  std::string text = fmt::format("lesson{}  {}\n", sweep.lesson, printable(sweep.title));
  text += note(environment.card.empty() ? fmt::format("Estimates for an H100, from the simulator's "
                                                      "counts ({}). They are not measurements.",
                                                      environment.why_no_card)
                                        : fmt::format("Measured on the {}, with CUDA {}.",
                                                      environment.card, environment.cuda));
  text += table_of(sweep) + "\n";
  if (std::ranges::any_of(sweep.points, [&](const Sweep::Point& point) {
        return sweep.peer_us(point).has_value();
      }))
    text += note(fmt::format(
        "Above 1× is faster than the {}peer.",
        std::ranges::count(sweep.entrants, Sweep::peer, &Sweep::Entrant::role) > 1 ? "slowest "
                                                                                   : ""));
  for (const Sweep::Entrant& entrant : sweep.entrants) {
    if (!entrant.why_absent.empty())
      text += note(fmt::format("Left out, {}: {}", entrant.name, entrant.why_absent));
    else if (entrant.role == Sweep::starter)
      text += note("The starter's answers are not checked: it is meant to be wrong.");
  }
  if (sweep.obstacle) text += note("The lab could not finish. " + sweep.obstacle->message);
  return text;
}

}  // namespace lab::report
