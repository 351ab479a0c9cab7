// Starting, and going forwards. session_back.cpp has the moves that go back.
#include "debugger/session.hpp"

#include <fmt/format.h>

#include "judge/reports.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace lab::debugger {

using debug::Event;
using debug::Query;

std::uint64_t volume(const std::array<unsigned, 3>& size) {
  return std::uint64_t{size[0]} * size[1] * size[2];
}

std::string coordinates(const std::array<unsigned, 3>& size, std::uint64_t index) {
  return fmt::format("({},{},{})", index % size[0], index / size[0] % size[1],
                     index / size[0] / size[1]);
}

std::string thread_text(const debug::Launch& launch, debug::Thread thread) {
  return fmt::format("block {}, thread {}", coordinates(launch.grid, thread.block),
                     coordinates(launch.block, thread.thread));
}

Target& Session::target() {
  if (!target_) throw Refused("The program is not running. To start it again, type run.");
  return *target_;
}

Timeline& Session::timeline() {
  if (!timeline_) throw Refused("The program is not running. To start it again, type run.");
  return *timeline_;
}

std::optional<debug::Launch> Session::launch() const {
  return timeline_ && target_ && !target_->is_frozen() ? timeline_->now().launch : std::nullopt;
}

std::optional<protocol::Location> Session::launch_site() {
  const std::optional<debug::Launch> current = launch();
  if (!current) return std::nullopt;
  const std::vector<protocol::Location> found = target().program().locate({current->site});
  return found.empty() ? std::nullopt : std::optional(found[0]);
}

const SourceFile* Session::file(const std::string& compiled) const {
  if (!target_) return nullptr;
  const auto found = target_->files().find(compiled);
  return found == target_->files().end() ? nullptr : &found->second;
}

debug::Stack Session::stack_of(debug::Thread thread) {
  return ask<debug::Stack>({Query::stack, {thread}});
}

void Session::settle(std::optional<debug::Thread> thread) {
  const debug::Stack stack = thread ? stack_of(*thread) : debug::Stack{};
  frames_ = stack.frames;
  block_start_ = stack.block_start;
  const auto own = std::ranges::find_if(frames_, &debug::Frame::is_own);
  focus_ = {frames_.empty() ? std::nullopt : thread,
            own == frames_.end() ? 0 : unsigned(own - frames_.begin())};
}

void Session::select_frame(unsigned frame) {
  if (frame >= frames_.size())
    throw Refused("Above the kernel is host code, which is not stepped.");
  focus_.frame = frame;
}

Halt Session::guarded(const std::function<Halt()>& move) try {
  return move();
} catch (const InHostCode&) {
  settle(std::nullopt);
  return {Halt::pause,
          "The program is in host code, which is not stepped. Type continue to let it go on."};
} catch (const Gone& gone) {
  timeline_.reset();
  target_.reset();
  settle(std::nullopt);
  exit_status_ = gone.is_labs_doing ? judge::not_judged : judge::passed;
  return {Halt::gone, "The program has ended. To start it again, type run.", 1, gone.why};
}

Halt Session::start(const Start& how) {
  timeline_.reset();
  target_.reset();
  settle(std::nullopt);
  findings_.clear();
  last_finding_.reset();
  loop_end_ = 0;
  first_line_at_ = debug::never;
  knows_code_ = false;
  exit_status_ = judge::passed;
  timeline_.emplace(target_.emplace(subject_.launch(how, frontend_), frontend_));
  main_file_ = target().program().source();
  Halt halt = forward({.findings = true, .arrival = debug::Arrival{}});
  if (halt.kind == Halt::step) {
    halt.kind = Halt::entry;
    first_line_at_ = timeline().time();
  } else if (halt.kind == Halt::end && launch()) {
    halt.words =
        "It has ended. Its kernels have no line of yours to stop at, and host code is not stepped.";
  }
  return halt;
}

bool Session::is_fresh(const Start& how) const {
  if (!timeline_ || !target_ || timeline_->farthest() != first_line_at_) return false;
  const std::string saved = support::normalise_source(support::read_file(main_file_).value_or(""));
  return !how.arguments && how.input == Start{}.input && saved == target_->program().text();
}

Halt Session::run(const Start& how) {
  if (!is_fresh(how))
    if (Halt halt = start(how); halt.kind != Halt::entry) return halt;
  return guarded([&] {
    timeline().seek(first_line_at_ - 1);  // A breakpoint may be on the first line.
    return resume();
  });
}

debug::Goal Session::usual_goal() const {
  debug::Goal goal{.findings = true, .preferred = focus_.thread};
  breakpoints.arm(goal);
  return goal;
}

debug::Arrival Session::arrival_of(debug::Thread thread) const {
  return {thread, launch().value_or(debug::Launch{}).start};
}

Halt Session::forward(const debug::Goal& goal) {
  return guarded([&] {
    for (;;) {
      const Event event = timeline().forward(goal);
      if (!std::exchange(knows_code_, true)) breakpoints.learn_code(target());
      if (std::optional<Halt> halt = halt_for(event, true)) return *halt;
    }
  });
}

std::optional<Halt> Session::halt_at_finding(const Event& event, bool is_forward) {
  if (!event.diagnostic) return std::nullopt;
  const Finding finding = judge::finding_from(*event.diagnostic, target().program());
  const auto twin = std::ranges::find_if(
      findings_, [&](const auto& seen) { return same_mistake(seen.first, finding); });
  const bool is_repeat = twin != findings_.end() && (twin->second < event.time || !event.thread);
  if (is_repeat || std::ranges::count(subject_.ignored_kinds, finding.kind) != 0)
    return std::nullopt;
  if (twin == findings_.end()) findings_.emplace_back(finding, event.time);
  last_finding_ = event;
  Halt halt{Halt::finding, "Stopped just before it happens.", 0, finding};
  const bool is_loop = finding.kind == "timeout" && event.thread;
  if (is_loop && is_forward && std::exchange(loop_end_, event.time) != event.time) {
    back_into_loop(event);
    halt.words = "Stopped inside the loop. Step through a turn, and see what should change.";
    return halt;
  }
  if (!event.thread)
    halt.words = "This was found in host code, which is not stepped.";
  else if (is_loop)
    halt.words = "Here the simulator gives the launch up.";
  else if (finding.kind == "uninitialized")
    halt.words = "Stopped where the unset value is used.";
  else if (timeline().now().instruction_time == event.time)
    halt.words = "Stopped where it is found. To see every thread: info cuda threads";
  if (event.other)
    halt.words += finding.kind == "uninitialized" ? " To go back to the read, type other."
                                                  : " To go to the other access, type other.";
  settle(event.thread);
  return halt;
}

// Nothing for an event that is no reason to stop.
std::optional<Halt> Session::halt_for(const Event& event, bool is_forward) {
  if (event.reason == Event::finding) return halt_at_finding(event, is_forward);
  Halt halt{.number = event.number};
  if (event.handed_on) halt.words = "That thread has exited, so the focus moves on.";
  if (event.reason == Event::interrupt) halt = {Halt::pause, "Interrupted."};
  if (event.reason == Event::breakpoint) {
    halt.kind = Halt::breakpoint;
    if (!event.trouble.empty()) halt.words = "The condition cannot be tested. " + event.trouble;
    ++breakpoints.at(event.number).hits;
    if (breakpoints.at(event.number).is_temporary) breakpoints.remove(event.number);
  } else if (event.reason == Event::watchpoint) {
    Breakpoint& watchpoint = breakpoints.at(event.number);
    ++watchpoint.hits;
    halt.kind = Halt::watchpoint;
    halt.words = fmt::format("Watchpoint {}: {}\nOld value = {}\nNew value = {}", event.number,
                             watchpoint.watched, event.before, event.after);
    if (!is_forward)
      halt.words += "\nThis is just before the write.";
    else if (event.line)
      halt.words += fmt::format("\nLine {} has just written it.", event.line->second);
    else if (!event.thread)
      halt.words += "\nThe host has changed it since the last kernel.";
  } else if (event.reason == Event::program_end) {
    halt.kind = Halt::end;
    halt.words = subject_.is_lesson
                     ? "The call has returned."
                     : fmt::format("The program has exited with status {}.", event.number);
    halt.words += launch() ? " You can still print what its last kernel left, or go back with "
                             "who-wrote and reverse-continue."
                           : " It launched no kernel, and host code is not stepped.";
  }
  settle(event.thread);
  return halt;
}

Halt Session::resume() { return forward(usual_goal()); }

Halt Session::step(Stride stride) {
  debug::Goal goal = usual_goal();
  debug::Arrival& arrival = goal.arrival.emplace();
  if (!focus_.thread) return forward(goal);
  arrival = arrival_of(*focus_.thread);
  arrival.hands_on = true;
  const unsigned depth = frames_[focus_.frame].depth;
  if (stride == out && depth == 0)
    throw Refused("This is the kernel itself. It returns to host code, which is not stepped.");
  // A suspended thread is shown at the line that it will come to. That arrival is no step.
  if (focus_.frame == 0 && stack_of(*focus_.thread).is_before_line) {
    debug::Goal catching_up = goal;
    catching_up.breakpoints.clear();
    if (Halt halt = forward(catching_up); halt.kind != Halt::step || !halt.words.empty())
      return halt;
  }
  if (stride != into) arrival.depth = depth - (stride == out);
  arrival.mid_line = stride == out;
  Halt halt = forward(goal);
  if (stride == out && halt.kind == Halt::step && halt.words.empty() &&
      frames_[focus_.frame].depth + 1 == depth)
    if (const auto result = ask<std::string>({Query::returned, focus_}); !result.empty())
      halt.words = "Value returned is " + result;
  return halt;
}

Halt Session::advance_to(const Breakpoint& place) {
  debug::Goal goal = usual_goal();
  debug::Arrival& arrival = goal.arrival.emplace();
  if (focus_.thread) arrival = arrival_of(*focus_.thread);
  arrival.hands_on = true;
  Breakpoint at_line = breakpoints.placed(place);
  at_line.function.clear();
  const std::vector<SourceLine> lines = breakpoints.message_for(at_line).lines;
  arrival.line = lines.at(0);
  for (const SourceLine& line : lines)
    if (focus_.thread && line.first == frames_[focus_.frame].line.first) arrival.line = line;
  return forward(goal);
}

const Breakpoint& Session::set_breakpoint(const Breakpoint& wanted) {
  const Breakpoint placed = breakpoints.placed(wanted);
  if (!placed.condition.empty())
    target().exchange(
        Query{.kind = Query::condition, .breakpoint = breakpoints.message_for(placed)});
  return breakpoints.add(placed);
}

void Session::set_condition(unsigned number, const std::string& condition) {
  Breakpoint changed = breakpoints.at(number);
  if (!changed.watched.empty()) throw Refused("A watchpoint takes no condition.");
  changed.condition = condition;
  if (!condition.empty())
    target().exchange(
        Query{.kind = Query::condition, .breakpoint = breakpoints.message_for(changed)});
  breakpoints.at(number) = changed;
}

const Breakpoint& Session::watch(const std::string& expression, const debug::Focus& focus) {
  const auto origin = ask<debug::Origin>({Query::origin, focus, expression});
  return breakpoints.add({.watched = expression, .cell = origin.cell});
}

}  // namespace lab::debugger
