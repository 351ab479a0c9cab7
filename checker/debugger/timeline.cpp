#include "debugger/timeline.hpp"

namespace lab::debugger {

using debug::Event;

void Timeline::rewind(Time time, bool is_near) {
  now_ = target_.ask<debug::Stop>(debug::Rewind{time, is_near});
  is_in_past_ = true;
}

void Timeline::come_back() {
  if (std::exchange(is_in_past_, false)) target_.exchange(debug::Return{});
  now_ = frontier_;
}

void Timeline::seek(Time time) {
  if (time == farthest() && frontier_.launch) return come_back();
  rewind(time, true);
  if (this->time() != time) now_ = target_.run({.until = time, .is_interruptible = false}, false);
}

Event Timeline::advance(const debug::Goal& goal) {
  if (!std::exchange(has_begun_, true) || target_.is_frozen()) {
    now_ = frontier_ = target_.await_stop();
    if (now_.event.reason != Event::launch_start && now_.event.reason != Event::interrupt)
      return now_.event;
  }
  while (is_in_past_ && time() < farthest()) {
    if (now_.is_launch_over) {
      rewind(time() + 1, false);
      continue;
    }
    debug::Goal bounded = goal;
    bounded.until = std::min(goal.until, farthest());
    now_ = target_.run(bounded, false);
    const Event::Reason reason = now_.event.reason;
    if (time() >= goal.until ||
        (reason == Event::launch_end ? goal.launch_end : reason != Event::reached))
      return now_.event;
  }
  come_back();
  if (now_.event.reason != Event::program_end) now_ = frontier_ = target_.run(goal, true);
  return now_.event;
}

Event Timeline::forward(const debug::Goal& goal) {
  Event event = advance(goal);
  // In host code, what can be looked at is what the last kernel left.
  if (!now_.launch && time() != 0) seek(time());
  return event;
}

std::optional<Event> Timeline::search(debug::Goal goal, Time before, Time since) {
  goal.searches = true;
  for (earliest_ = before; earliest_ > std::max<Time>(since, 1);) {
    goal.until = earliest_;
    try {
      rewind(earliest_ - 1, false);
    } catch (const Refused&) {
      break;  // Nothing older is kept.
    }
    earliest_ = time();
    now_ = target_.run(goal, false);
    if (now_.event.reason == Event::interrupt) return now_.event;
    if (now_.found) return now_.found->time >= since ? now_.found : std::nullopt;
  }
  return std::nullopt;
}

}  // namespace lab::debugger
