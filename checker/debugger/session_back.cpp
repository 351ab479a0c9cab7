// The moves that search the past, or go to another thread's time.
#include <fmt/format.h>

#include "debugger/session.hpp"
#include "report/layout.hpp"

namespace lab::debugger {
namespace {

using debug::Event;

// How far before the end of an endless loop it stops, which leaves many turns to step through.
constexpr Time spare_steps = 1'000'000;

}  // namespace

void Session::go_to(const Spot& spot) {
  timeline().seek(spot.time);
  settle(spot.thread);
}

// After a search that came to nothing. The selected frame stays, if time has not moved.
void Session::return_to(const Spot& spot) {
  if (timeline().time() != spot.time) go_to(spot);
}

// Goes to what it finds, or else stays.
std::optional<Event> Session::search(const debug::Goal& goal, Time before, Time since) {
  const Time origin = timeline().time();
  std::optional<Event> found = timeline().search(goal, before, since);
  const bool is_interrupted = found && found->reason == Event::interrupt;
  if (found && !is_interrupted)
    timeline().seek(found->time);
  else if (timeline().time() != origin)
    timeline().seek(origin);
  if (is_interrupted) throw Refused("Interrupted. Nothing has moved.");
  return found;
}

std::optional<Halt> Session::backward(const debug::Goal& goal, Time since) {
  if (!launch()) throw Refused("No kernel is at hand, and host code is not stepped.");
  const Spot origin = here();
  for (Time before = timeline().now().instruction_time;;) {
    const std::optional<Event> event = search(goal, before, since);
    if (!event) break;
    if (std::optional<Halt> halt = halt_for(*event, false)) return halt;
    before = event->time;
  }
  return_to(origin);
  return std::nullopt;
}

Halt Session::resume_backwards() {
  return guarded([&] {
    if (std::optional<Halt> halt = backward(usual_goal(), 0)) return *halt;
    const Time earliest = timeline().earliest();
    timeline().seek(earliest);
    settle(timeline().forward({.arrival = debug::Arrival{}}).thread);
    return Halt{Halt::entry, earliest == 1 ? "This is the start: there is no more history."
                                           : "Launches before this one are no longer kept."};
  });
}

Halt Session::step_backwards(Stride stride) {
  return guarded([&] {
    debug::Goal goal{.arrival = focus_.thread ? arrival_of(*focus_.thread) : debug::Arrival{}};
    if (const unsigned depth = focus_.thread ? frames_[focus_.frame].depth : 0; stride != into) {
      if (stride == out && depth == 0) throw Refused("This is the kernel itself.");
      goal.arrival->depth = depth - (stride == out);
    }
    const debug::Frame from = focus_.thread ? frames_[focus_.frame] : debug::Frame{};
    std::optional<Halt> halt = backward(goal, focus_.thread ? block_start_ : 0);
    if (!halt)
      throw Refused(focus_.thread ? "This thread is at its first line: it has no more history."
                                  : "No thread has run a line of yours.");
    if (focus_.thread && frames_[focus_.frame].line == from.line &&
        frames_[focus_.frame].depth == from.depth)
      halt->words = "That was in the middle of this line. This is its start.";
    return *halt;
  });
}

void Session::back_into_loop(const Event& event) {
  if (!event.thread || !event.diagnostic) return;
  debug::Goal goal{
      .is_interruptible = false, .launch_end = true, .arrival = arrival_of(*event.thread)};
  for (const SourceLine& line : event.diagnostic->sites.at(0).lines)
    if (!goal.arrival->line && file(line.first)) goal.arrival->line = line;
  const Time earlier =
      std::max(goal.arrival->launch, event.time - std::min(event.time, spare_steps));
  goal.until = event.time;
  // A loop on one line is never come to again.
  for (const bool mid_line : {false, true}) {
    timeline().seek(earlier);
    goal.arrival->mid_line = mid_line;
    if (timeline().forward(goal).reason == Event::arrival) break;
  }
  settle(event.thread);
}

Halt Session::trace_memory(const std::string& expression, const debug::Origin& origin) {
  const Spot start = here();
  const debug::Goal goal{.touch = debug::Touch{.cell = origin.cell, .writes = true}};
  std::string writer = "it had that value before the first launch, so the host put it there";
  for (Time before = timeline().now().instruction_time;;) {
    const Time launch_start = launch().value_or(debug::Launch{}).start;
    const bool is_global = origin.cell.kind == debug::Cell::global;
    if (const std::optional<Event> store = search(goal, before, launch_start)) {
      settle(store->thread);
      return {Halt::step, fmt::format("{} = {} was written by {}.\nThis is just before that store.",
                                      expression, origin.text,
                                      thread_text(launch().value_or(debug::Launch{}),
                                                  store->thread.value_or(debug::Thread{})))};
    }
    if (!is_global || (!origin.is_set && launch_start == 1)) {
      return_to(start);
      throw Refused(fmt::format("Nothing has set {}.", expression));
    }
    if (origin.copied && *origin.copied + 1 >= launch_start) {
      const std::vector<protocol::Location> at = target().program().locate({origin.copied_at});
      writer = "the host copied it there, or filled it";
      if (!at.empty())
        writer +=
            fmt::format(", at {}:{}\n  {}", at[0].file, at[0].line, report::quote(at[0].text));
      break;
    }
    if (launch_start == 1) break;
    try {
      timeline().seek(before = launch_start - 1);
    } catch (const Refused&) {
      return_to(start);
      throw Refused(fmt::format(
          "{} = {} is older than the launches that are kept, so its writer is no longer known.",
          expression, origin.text));
    }
    if (ask<std::string>({.kind = debug::Query::contents, .cell = origin.cell}) != origin.text) {
      writer = "the host set it between two launches";
      break;
    }
  }
  return_to(start);
  throw Refused(fmt::format("No thread wrote {} = {}: {}{}", expression, origin.text, writer,
                            writer.find('\n') == std::string::npos ? "." : ""));
}

Halt Session::who_wrote(const std::string& expression) {
  return guarded([&] {
    const auto origin = ask<debug::Origin>({debug::Query::origin, focus_, expression});
    if (origin.cell.kind != debug::Cell::in_register) return trace_memory(expression, origin);
    if (!origin.written)
      throw Refused(
          fmt::format("Nothing has set {}, or it was computed from something unset.", expression));
    const Spot start = here();
    go_to({*origin.written, focus_.thread});
    // A parameter is set before its function's first line, by the caller.
    const auto locals = ask<std::vector<debug::Value>>({debug::Query::locals, focus_});
    const bool is_passed = std::ranges::any_of(locals, [&](const debug::Value& local) {
      return local.is_parameter && local.name == expression && local.text == "<unset>";
    });
    if (is_passed && frames_.size() == 1) {
      go_to(start);
      throw Refused(fmt::format("{} = {} is an argument of the launch.", expression, origin.text));
    }
    if (is_passed) step_backwards(out);
    return Halt{Halt::step, fmt::format("{} = {} was {} by this thread.\nThis is just before that.",
                                        expression, origin.text, is_passed ? "passed" : "set")};
  });
}

Halt Session::other_access() {
  return guarded([&] {
    if (!last_finding_ || !last_finding_->other)
      throw Refused("`other` goes to the other access of a race, and none has been found.");
    const Event finding = *last_finding_;
    if (timeline().time() == other_at_) {
      go_to({finding.time, finding.thread});
      return Halt{Halt::step, "Back at the later access."};
    }
    const std::optional<Event> access = search({.touch = finding.other}, finding.time - 1, 0);
    if (!access) throw Refused("The other access is not in the part of the run that is kept.");
    other_at_ = access->time;
    settle(access->thread);
    return Halt{Halt::step, "This is just before the other access. Type other again to return."};
  });
}

// The simulator runs warps in turn, so at any moment most threads are yet to come, or gone.
Halt Session::travel_to(debug::Thread thread, debug::State state) {
  const Spot start = here();
  debug::Goal goal{.launch_end = true, .arrival = arrival_of(thread)};
  const std::optional<SourceLine> line =
      focus_.thread ? std::optional(frames_[focus_.frame].line) : std::nullopt;
  const bool has_exited = state == debug::State::exited;
  const auto find = [&](const std::optional<SourceLine>& wanted) -> std::optional<Time> {
    goal.arrival->line = wanted;
    const std::optional<Event> event =
        has_exited ? search(goal, start.time, goal.arrival->launch) : timeline().forward(goal);
    if (event && event->reason == Event::interrupt) {
      go_to(start);
      throw Refused("Interrupted. Nothing has moved.");
    }
    return event && event->reason == Event::arrival ? std::optional(event->time) : std::nullopt;
  };
  const bool is_there = find(line).has_value() && line;
  if (!is_there) {
    if (timeline().time() != start.time) timeline().seek(start.time);
    if (!find(std::nullopt)) {
      go_to(start);
      throw Refused("That thread never runs a line of yours: the launch ends first.");
    }
  }
  settle(thread);
  const std::string whither =
      is_there ? fmt::format("its {} visit to line {}", has_exited ? "last" : "first", line->second)
               : fmt::format("its {} line", has_exited ? "last" : "first");
  return {Halt::step,
          fmt::format(
              "That thread had {}, so the debugger has gone {} to {}.{}",
              has_exited ? "exited" : "not started", has_exited ? "back" : "on", whither,
              line && !is_there ? fmt::format(" It never comes to line {}.", line->second) : "")};
}

Halt Session::focus_on(debug::Thread thread) {
  return guarded([&] {
    const debug::State state = stack_of(thread).state;
    if (state == debug::State::not_started && timeline().now().is_launch_over)
      throw Refused("That thread never started: the launch ended first.");
    if (state == debug::State::not_started || state == debug::State::exited)
      return travel_to(thread, state);
    settle(thread);
    return Halt{};
  });
}

}  // namespace lab::debugger
