#pragma once

#include <optional>
#include <set>

#include "analyses/coverage.hpp"
#include "analyses/survey.hpp"
#include "protocol/call.hpp"
#include "runtime/debugging/agent.hpp"
#include "runtime/host_reads.hpp"
#include "runtime/recorder.hpp"
#include "runtime/unready_timings.hpp"

namespace lab::runtime {

// What the lab has asked for, and what has been gathered for it so far.
struct Request {
  enum Subject : std::uint8_t { nothing, call, program };  // The first is between two calls.

  explicit Request(Subject about = nothing, protocol::Options how = {});
  Request(const Request&) = delete;
  Request& operator=(const Request&) = delete;

  bool wants_lines() const { return recorder ? recorder->has_room_for_lines() : options.lines; }
  bool takes_event();                        // Whether the next one goes on the timeline.
  int injected_error() const;                // For the call of the runtime that comes next, or 0.
  void schedule(sim::Launch& launch) const;  // Sets its order, its extent and its limits.

  const Subject subject;
  const protocol::Options options;

  std::size_t calls = 0;  // Of the runtime.
  std::size_t events = 0;
  std::uint64_t operations = 0;
  std::uint64_t steps = 0;
  double wall_clock_ahead_us = 0;
  double started_us = 0;
  double busy_us = 0;
  bool abandoned = false;
  bool waited = false;  // The host, for the device.
  std::set<const sim::Region*> allocated_before;

  std::optional<Agent> agent;
  std::optional<Recorder> recorder;
  std::optional<HostReads> host_reads;
  analyses::Coverage coverage;
  analyses::Survey survey;
  UnreadyTimings unready_timings;
};

}  // namespace lab::runtime
