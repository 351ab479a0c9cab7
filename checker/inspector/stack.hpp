// Where a thread is in the source.
#pragma once

#include "inspector/tracker.hpp"

namespace lab::inspector {

// A function that a thread is in, inlined or not.
struct Activation {
  const Scope* scope;  // The innermost within it. Null in a library's function.
  std::uint32_t pc;
  sim::Warp::Frame frame;
  unsigned depth;
  const SourceLine* line;  // May be null.
};

struct ThreadPlace {
  debug::State state = debug::State::not_started;
  unsigned barrier = 0;
  std::vector<Activation> stack;      // The innermost first.
  std::uint32_t next = sim::nowhere;  // The op that a suspended thread has yet to be seen at.
  bool is_before_line = false;  // That op begins its line, so its arrival there is yet to come.
};

ThreadPlace place_of(const Tracker& tracker, debug::Thread thread);

}  // namespace lab::inspector
