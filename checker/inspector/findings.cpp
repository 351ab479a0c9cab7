#include "analyses/describe.hpp"
#include "inspector/seeker.hpp"
#include "inspector/stack.hpp"

namespace lab::inspector {
namespace {

std::string argument_of(const protocol::Diagnostic& finding, const std::string& name) {
  const auto found = finding.arguments.find(name);
  return found == finding.arguments.end() ? "" : found->second;
}

// The one that its words name. Failing that, one that is at its line, or else any that runs.
std::optional<debug::Thread> culprit_of(const protocol::Diagnostic& finding,
                                        const Tracker& tracker) {
  const std::string who = argument_of(finding, "who");
  const std::vector<SourceLine>& lines = finding.sites.at(0).lines;
  const Step& step = tracker.step();
  std::optional<debug::Thread> best;
  unsigned best_fit = 0;
  for (const auto& [index, block] : tracker.blocks()) {
    for (const sim::Warp& warp : block->warps()) {
      for (const unsigned lane : sim::each(warp.alive())) {
        const ThreadPlace place = place_of(tracker, thread_of(warp, lane));
        if (place.stack.empty()) continue;
        const SourceLine* line = place.stack[0].line;
        const unsigned fit = 8 * (analyses::subject(warp, lane) == who) +
                             4 * (line && std::ranges::count(lines, *line) != 0) +
                             2 * (&warp == step.warp && sim::has(step.lanes, lane)) + 1;
        if (fit > best_fit) best = thread_of(warp, lane);
        best_fit = std::max(best_fit, fit);
      }
    }
  }
  return best;
}

}  // namespace

debug::Event finding_event(const protocol::Diagnostic& finding, const analyses::RacingPair* race,
                           const Tracker& tracker) {
  debug::Event event{
      .reason = debug::Event::finding, .time = tracker.time(), .diagnostic = finding};
  if (!tracker.launch() || finding.sites.empty()) return event;
  event.thread = culprit_of(finding, tracker);
  const auto line_of = [&](std::size_t site) {
    const bool has_line = site < finding.sites.size() && !finding.sites[site].lines.empty();
    return has_line ? std::optional(finding.sites[site].lines[0]) : std::nullopt;
  };
  if (race) {
    const debug::Thread rival{race->sides[1].block, race->sides[1].thread};
    event.thread = {race->sides[0].block, race->sides[0].thread};
    event.other = {cell_in(*race->region, race->offset, 1, rival, tracker), rival, line_of(1)};
  } else if (line_of(1)) {
    event.other = {.line = line_of(1)};
    for (unsigned thread = 0; event.thread && thread < tracker.launch()->threads(); ++thread)
      if (analyses::thread_name(*tracker.launch(), thread) == argument_of(finding, "rival"))
        event.other->thread = {event.thread->block, thread};
  } else if (const sim::Op* op = tracker.step().op; op && line_of(0) &&
                                                    argument_of(finding, "verb") == "reads" &&
                                                    op->kind != sim::Op::load) {
    event.other = {.thread = event.thread, .line = line_of(0)};  // An unset value, used later.
  }
  return event;
}

}  // namespace lab::inspector
