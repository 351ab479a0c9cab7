// Moves through a run, either way. The program itself only ever goes forwards, and the past is
// visited in copies of it.
#pragma once

#include "debugger/target.hpp"

namespace lab::debugger {

class Timeline {
 public:
  explicit Timeline(Target& target) : target_(target) {}

  const debug::Stop& now() const { return now_; }
  Time time() const { return now_.event.time; }
  Time farthest() const { return frontier_.event.time; }
  Time earliest() const { return earliest_; }  // That the last search got back to.

  debug::Event forward(const debug::Goal& goal);
  void seek(Time time);
  // The last event from `since` on and before `before`, or else an interrupt. It leaves the
  // timeline anywhere.
  std::optional<debug::Event> search(debug::Goal goal, Time before, Time since);

 private:
  debug::Event advance(const debug::Goal& goal);
  void rewind(Time time, bool is_near);
  void come_back();

  Target& target_;
  debug::Stop now_;
  debug::Stop frontier_;  // Where the program itself is.
  Time earliest_ = 0;
  bool has_begun_ = false;
  bool is_in_past_ = false;
};

}  // namespace lab::debugger
