// Looks at each moment, and says when a Goal has been met.
#pragma once

#include "analyses/diagnostics.hpp"
#include "inspector/cells.hpp"
#include "inspector/expression.hpp"

namespace lab::inspector {

class Seeker {
 public:
  Seeker(debug::Goal goal, const Tracker& tracker);

  // `moment` is a finding, an end of a launch or of the program, or else null for an op.
  std::optional<debug::Event> look(const debug::Event* moment, bool is_interrupted);
  void on_access(const sim::Access& access);
  const std::optional<debug::Event>& found() const { return found_; }  // By a search.

 private:
  struct Watch {
    debug::Watchpoint point;
    Contents contents;
    std::string text;
    std::optional<debug::Event> write = {};
  };

  debug::Event at_step(debug::Event::Reason reason, sim::Mask lanes) const;
  std::optional<debug::Event> look_at_watches();
  std::optional<debug::Event> look_at_step();
  std::optional<debug::Event> arrival(const debug::Arrival& wanted) const;
  std::optional<debug::Event> hit(std::size_t breakpoint, sim::Mask lanes) const;
  sim::Mask lanes_of(const std::optional<debug::Thread>& thread) const;
  bool is_on(const std::optional<SourceLine>& line) const;

  debug::Goal goal_;
  const Tracker& tracker_;
  std::vector<std::optional<Expression>> conditions_;  // By breakpoint.
  std::vector<Watch> watches_;
  std::optional<debug::Event> found_;
  Time last_step_ = 0;
  unsigned steps_since_interrupt_ = 0;
};

// Names the thread that a finding is about, and the place that it conflicts with.
debug::Event finding_event(const protocol::Diagnostic& finding, const analyses::RacingPair* race,
                           const Tracker& tracker);

}  // namespace lab::inspector
