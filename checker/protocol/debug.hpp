// What the debugger asks of a simulated program, and what it is told. The program sends a Stop,
// and then answers each request with one reply; that to a Goal is the next Stop.
#pragma once

#include <csignal>
#include <variant>

#include "protocol/diagnostic.hpp"

namespace lab::protocol::debug {

inline constexpr const char* reply_key = "debug";
inline constexpr int interrupt_signal = SIGURG;  // Whoever has no handler for it ignores it.

// Counts moments: before each instruction of a warp, at each finding, and at both ends of a launch.
using Time = std::uint64_t;
inline constexpr Time never = UINT64_MAX;

// The program names its files, and is sent the text of those that are the user's.
struct SourcesWanted {
  std::vector<std::string> files;
  LAB_MESSAGE("sources", files)
};
using Sources = std::map<std::string, std::string>;

struct Thread {
  std::uint64_t block = 0;  // Both are counted straight through.
  unsigned thread = 0;
  bool operator==(const Thread&) const = default;
  LAB_FIELDS(block, thread)
};

// With no thread, the names are the kernel's parameters and the program's device variables.
struct Focus {
  std::optional<Thread> thread = {};
  unsigned frame = 0;
  LAB_FIELDS(thread, frame)
};

// Where a value is kept.
struct Cell {
  enum Kind : std::uint8_t { global, shared, local, in_register };
  Kind kind = global;
  std::uint64_t address = 0;  // Of a register's variable, its slot.
  std::size_t bytes = 0;
  Thread owner = {};
  Time launch = 0;        // When the owner's began.
  std::size_t type = 0;   // Its number,
  std::size_t count = 0;  // and how many there are, if it is an array.
  LAB_FIELDS(kind, address, bytes, owner, launch, type, count)
};

struct Breakpoint {
  unsigned number = 0;
  std::vector<SourceLine> lines = {};  // A header has a name in each file that includes it.
  std::string function = {};
  std::string condition = {};
  LAB_FIELDS(number, lines, function, condition)

  // A template's name stands for all its instances.
  bool is_in(std::string name) const {
    std::erase(name, ' ');
    return !function.empty() && (name == function || name.starts_with(function + "<"));
  }
};

struct Watchpoint {
  unsigned number = 0;
  Cell cell;
  LAB_FIELDS(number, cell)
};

// A thread comes to a line of the user's.
struct Arrival {
  std::optional<Thread> thread = {};  // Any, if there is none.
  Time launch = 0;
  unsigned depth = UINT32_MAX;  // At most so many calls deep, counting inlined ones.
  std::optional<SourceLine> line = {};
  bool mid_line = false;  // Any instruction will do.
  bool hands_on = false;  // Once the thread has exited, any will do. Otherwise its exit is a stop.
  LAB_FIELDS(thread, launch, depth, line, mid_line, hands_on)
};

// An access, or else a barrier or a shuffle, that fits all that is given.
struct Touch {
  std::optional<Cell> cell = {};
  std::optional<Thread> thread = {};
  std::optional<SourceLine> line = {};
  bool writes = false;
  LAB_FIELDS(cell, thread, line, writes)
};

// Runs on until one of these happens.
struct Goal {
  Time until = never;
  bool searches = false;  // It goes all the way, and tells of the last that happened before that.
  bool is_interruptible = true;
  bool findings = false;
  bool launch_end = false;
  std::vector<Breakpoint> breakpoints = {};
  std::vector<Watchpoint> watchpoints = {};
  std::optional<Arrival> arrival = {};
  std::optional<Touch> touch = {};
  std::optional<Thread> preferred = {};  // Where several lanes would do.
  LAB_MESSAGE("goal", until, searches, is_interruptible, findings, launch_end, breakpoints,
              watchpoints, arrival, touch, preferred)
};

struct Event {
  enum Reason : std::uint8_t {
    reached,  // The time that was asked for.
    arrival,
    exit,
    breakpoint,
    watchpoint,
    touch,
    finding,
    interrupt,
    launch_start,
    launch_end,
    program_end,
  };
  Reason reason = reached;
  Time time = 0;
  std::optional<Thread> thread = {};
  unsigned number = 0;      // Of a breakpoint or a watchpoint; or the program's exit status.
  std::string before = {};  // A watched value.
  std::string after = {};
  std::optional<SourceLine> line = {};  // At which it was changed.
  std::string trouble = {};             // With a breakpoint's condition.
  bool handed_on = false;
  std::optional<Diagnostic> diagnostic = {};
  std::optional<Touch> other = {};  // The finding's other side.
  LAB_FIELDS(reason, time, thread, number, before, after, line, trouble, handed_on, diagnostic,
             other)
};

struct Launch {
  std::uint64_t number = 0;  // From 1.
  Time start = 0;
  std::string kernel;
  std::array<unsigned, 3> grid{};
  std::array<unsigned, 3> block{};
  std::size_t dynamic_shared = 0;
  Site site;
  LAB_FIELDS(number, start, kernel, grid, block, dynamic_shared, site)
};

struct Stop {
  Event event;
  Time instruction_time = 0;  // Earlier than the event's, for a finding within an instruction.
  std::optional<Event> found = {};
  std::optional<Launch> launch = {};  // None in host code.
  bool is_launch_over = false;
  LAB_FIELDS(event, instruction_time, found, launch, is_launch_over)
};

// Later requests go to a copy of the program, from a checkpoint at or before that time. The reply
// is its Stop.
struct Rewind {
  Time time = 0;
  bool is_near = false;  // A checkpoint just before it is made, for the steps that may follow.
  LAB_MESSAGE("rewind", time, is_near)
};

// They go to the program itself again.
struct Return {
  LAB_MESSAGE("return")
};

struct Value {
  std::string name;
  std::string text;
  std::string type = {};
  std::string expression = {};
  std::size_t parts = 0;  // Members or elements.
  bool is_array = false;
  bool is_parameter = false;
  LAB_FIELDS(name, text, type, expression, parts, is_array, is_parameter)
};

struct Frame {
  std::string function;
  SourceLine line;
  unsigned depth = 0;
  bool is_own = false;
  LAB_FIELDS(function, line, depth, is_own)
};

enum class State : std::uint8_t {
  not_started,
  running,
  ready,
  at_barrier,
  at_collective,
  at_join,
  stalled,
  exited,
};

struct Stack {
  State state = State::not_started;
  std::vector<Frame> frames = {};
  Time block_start = 0;
  bool is_before_line = false;
  LAB_FIELDS(state, frames, block_start, is_before_line)
};

// Neighbouring threads that are at one place.
struct Group {
  Thread first;
  unsigned count = 0;
  State state = State::not_started;
  unsigned barrier = 0;
  std::optional<SourceLine> line = {};
  LAB_FIELDS(first, count, state, barrier, line)
};

struct Census {
  std::vector<Group> groups;
  std::uint64_t blocks_ended = 0;
  LAB_FIELDS(groups, blocks_ended)
};

struct Function {
  std::string name;
  std::string file;
  std::vector<unsigned> lines;  // At which a statement begins.
  unsigned first_line = 0;
  LAB_FIELDS(name, file, lines, first_line)
};

struct Origin {
  Cell cell;
  std::string text;
  bool is_set = true;
  std::optional<Time> written = {};  // Of a register's variable.
  std::optional<Time> copied = {};   // When the host last copied to it or filled it, and where.
  Site copied_at = {};
  LAB_FIELDS(cell, text, is_set, written, copied, copied_at)
};

// Changes nothing. The comments give the replies; any may instead be {"error": TEXT}.
struct Query {
  enum Kind : std::uint8_t {
    functions,  // Functions, of the user's files.
    stack,      // Stack
    census,     // Census
    locals,     // Values, with the parameters.
    globals,    // Values
    evaluate,   // Value
    parts,      // Values, `count` from `first` on.
    lanes,      // A Value for each lane of the warp.
    type,       // Text, with its members.
    origin,     // Origin
    contents,   // Text, of the cell.
    returned,   // Text, or none: of the call that has just returned.
    condition,  // Nothing, if the expression's names are known at the breakpoint.
  };
  Kind kind = stack;
  Focus focus = {};
  std::string expression = {};
  std::string format = {};  // As after print's slash.
  std::size_t first = 0;
  std::size_t count = 0;
  Cell cell = {};
  Breakpoint breakpoint = {};
  LAB_MESSAGE("query", kind, focus, expression, format, first, count, cell, breakpoint)
};

using Request = std::variant<Goal, Rewind, Return, Query>;

}  // namespace lab::protocol::debug
