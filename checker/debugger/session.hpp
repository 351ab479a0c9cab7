// A run under the debugger: where it has stopped, which thread is in focus, and the ways to move.
#pragma once

#include "debugger/breakpoints.hpp"
#include "debugger/timeline.hpp"

namespace lab::debugger {

// The reasons have been shown.
struct CannotStart {
  int status;
};

struct Start {
  std::optional<std::vector<std::string>> arguments = {};  // In place of the first ones.
  std::filesystem::path input = "/dev/null";
};

// Builds a program or a lesson's answer as it is now, and starts it.
struct Subject {
  std::function<judge::Debuggee(const Start&, Frontend&)> launch;
  std::vector<std::string> ignored_kinds = {};
  bool is_lesson = false;
};

// Why a move has ended.
struct Halt {
  enum Kind : std::uint8_t { entry, step, breakpoint, watchpoint, finding, pause, end, gone };
  Kind kind = step;
  std::string words = {};
  unsigned number = 0;  // Of the breakpoint; or an exit status.
  std::optional<Finding> fault = {};
};

class Session {
 public:
  enum Stride : std::uint8_t { into, over, out };

  Session(Subject subject, Frontend& frontend)
      : subject_(std::move(subject)), frontend_(frontend) {}

  // Each of these may throw Refused.
  Halt start(const Start& how);  // To the first line that a thread runs.
  Halt run(const Start& how);    // From the beginning to a breakpoint.
  Halt resume();
  Halt step(Stride stride);
  Halt advance_to(const Breakpoint& place);
  Halt resume_backwards();
  Halt step_backwards(Stride stride);
  Halt who_wrote(const std::string& expression);
  Halt other_access();
  Halt focus_on(debug::Thread thread);
  void select_frame(unsigned frame);

  const Breakpoint& set_breakpoint(const Breakpoint& wanted);
  void set_condition(unsigned number, const std::string& condition);
  const Breakpoint& watch(const std::string& expression, const debug::Focus& focus);

  template <class Reply>
  Reply ask(debug::Query query) {
    return target().ask<Reply>(std::move(query));
  }
  debug::Stack stack_of(debug::Thread thread);

  bool is_alive() const { return timeline_.has_value(); }
  bool is_fresh(const Start& how) const;  // So that `run` need not start again.
  const std::filesystem::path& main_file() const { return main_file_; }
  int exit_status() const { return exit_status_; }  // The lab's.
  const debug::Focus& focus() const { return focus_; }
  const std::vector<debug::Frame>& frames() const { return frames_; }
  std::optional<debug::Launch> launch() const;
  std::optional<protocol::Location> launch_site();
  const SourceFile* file(const std::string& compiled) const;
  Target& target();

  Breakpoints breakpoints;

 private:
  // A moment, and a thread at it.
  struct Spot {
    Time time = 0;
    std::optional<debug::Thread> thread = {};
  };

  Halt guarded(const std::function<Halt()>& move);
  Timeline& timeline();
  debug::Goal usual_goal() const;
  debug::Arrival arrival_of(debug::Thread thread) const;
  Halt forward(const debug::Goal& goal);
  std::optional<Halt> backward(const debug::Goal& goal, Time since);
  std::optional<debug::Event> search(const debug::Goal& goal, Time before, Time since);
  std::optional<Halt> halt_for(const debug::Event& event, bool is_forward);
  std::optional<Halt> halt_at_finding(const debug::Event& event, bool is_forward);
  void back_into_loop(const debug::Event& event);
  Halt travel_to(debug::Thread thread, debug::State state);
  Halt trace_memory(const std::string& expression, const debug::Origin& origin);
  void settle(std::optional<debug::Thread> thread);
  void go_to(const Spot& spot);
  void return_to(const Spot& spot);
  Spot here() const { return {timeline_ ? timeline_->time() : 0, focus_.thread}; }

  Subject subject_;
  Frontend& frontend_;
  std::optional<Target> target_;
  std::optional<Timeline> timeline_;
  std::filesystem::path main_file_;
  debug::Focus focus_;
  std::vector<debug::Frame> frames_;
  Time block_start_ = 0;
  Time first_line_at_ = debug::never;
  bool knows_code_ = false;
  int exit_status_ = 0;
  std::vector<std::pair<Finding, Time>> findings_;  // The first of each mistake.
  Time loop_end_ = 0;                               // When an endless one is given up.
  std::optional<debug::Event> last_finding_;
  Time other_at_ = 0;
};

std::string thread_text(const debug::Launch& launch, debug::Thread thread);  // Its block's too.
std::string coordinates(const std::array<unsigned, 3>& size, std::uint64_t index);  // "(5,0,0)"
std::uint64_t volume(const std::array<unsigned, 3>& size);

}  // namespace lab::debugger
