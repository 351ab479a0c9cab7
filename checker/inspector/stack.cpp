#include "inspector/stack.hpp"

namespace lab::inspector {
namespace {

using debug::State;

State state_of(const sim::Warp& warp, unsigned lane, sim::Warp::Whereabouts::State state) {
  if (WarpProgress::of(warp).last_step == 0) return State::not_started;
  if (state == sim::Warp::Whereabouts::ready && sim::has(warp.stall().lanes, lane))
    return State::stalled;
  return std::array{State::running, State::ready, State::at_barrier, State::at_collective,
                    State::at_join}[state];
}

const SourceLine* line_at(const Code& code, const sim::Warp& warp, unsigned lane, std::uint32_t pc,
                          unsigned depth, bool is_upcoming) {
  const Point& point = code.points[pc];
  const auto& statements = WarpProgress::of(warp).statements;
  std::uint32_t statement = is_upcoming ? point.statement : 0;
  if (statement == 0 && point.scope && depth < statements.size())
    statement = statements[depth][lane];
  if (statement != 0) return &code.line_of(statement);
  const std::vector<SourceLine>& lines = code.program.sources[code.program.ops[pc].source].lines;
  return lines.empty() ? nullptr : lines.data();
}

}  // namespace

ThreadPlace place_of(const Tracker& tracker, debug::Thread thread) {
  const sim::Warp* warp = tracker.warp_of(thread);
  const unsigned lane = thread.thread % sim::warp_size;
  ThreadPlace place;
  if (warp ? !sim::has(warp->alive(), lane) : tracker.has_ended(thread.block))
    place.state = State::exited;
  if (!warp || place.state == State::exited) return place;

  const Code& code = tracker.code();
  sim::Warp::Whereabouts where = warp->whereabouts(lane);
  place.state = state_of(*warp, lane, where.state);
  place.barrier = where.barrier;
  if (place.state == State::not_started) return place;
  if (place.state == State::running && tracker.step().warp == warp) {
    where.calls[0].pc = warp->pc(*tracker.step().op);  // It may have begun.
  } else if (place.state == State::ready || place.state == State::at_join) {
    place.next = where.calls[0].pc;
    where.calls[0].pc = code.upcoming(place.next);
  }

  unsigned depth = 0;
  for (const auto& call : where.calls) depth += code.points[call.pc].depth + 1;
  if (const std::uint32_t statement = code.points[where.calls[0].pc].statement;
      statement != 0 && place.next != sim::nowhere) {
    const auto& statements = WarpProgress::of(*warp).statements;
    place.is_before_line = depth > statements.size() || statements[depth - 1][lane] != statement;
  }
  for (const auto& [pc, frame] : where.calls) {
    const Scope* scope = code.points[pc].scope;
    const bool is_upcoming = place.stack.empty() && place.next != sim::nowhere;
    --depth;
    place.stack.push_back(
        {scope, pc, frame, depth, line_at(code, *warp, lane, pc, depth, is_upcoming)});
    for (; scope && scope->owner().parent; scope = scope->owner().parent)
      place.stack.push_back({scope->owner().parent, pc, frame, --depth, &scope->owner().called_at});
  }
  return place;
}

}  // namespace lab::inspector
