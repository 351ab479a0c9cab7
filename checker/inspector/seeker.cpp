#include "inspector/seeker.hpp"

#include "inspector/view.hpp"

namespace lab::inspector {
namespace {

using debug::Event;
using sim::Mask;
using sim::Op;

constexpr unsigned steps_to_a_line = 100'000;  // After Ctrl-C. It then stops wherever it is.

}  // namespace

Seeker::Seeker(debug::Goal goal, const Tracker& tracker)
    : goal_(std::move(goal)), tracker_(tracker), last_step_(tracker.step().time) {
  for (const debug::Breakpoint& breakpoint : goal_.breakpoints) {
    conditions_.emplace_back();
    if (!breakpoint.condition.empty()) conditions_.back() = parse_expression(breakpoint.condition);
  }
  for (const debug::Watchpoint& point : goal_.watchpoints)
    watches_.push_back({point, contents_of(tracker, point.cell), text_of(tracker, point.cell)});
}

Mask Seeker::lanes_of(const std::optional<debug::Thread>& thread) const {
  const Step& step = tracker_.step();
  if (!thread) return step.lanes;
  const bool is_here = thread->block == step.warp->block().index() &&
                       thread->thread / sim::warp_size == step.warp->index();
  return is_here ? step.lanes & sim::bit(thread->thread % sim::warp_size) : 0;
}

bool Seeker::is_on(const std::optional<SourceLine>& line) const {
  const std::vector<SourceLine>& lines =
      tracker_.code().program.sources[tracker_.step().op->source].lines;
  return !line || (!lines.empty() && lines[0] == *line);
}

Event Seeker::at_step(Event::Reason reason, Mask lanes) const {
  const Step& step = tracker_.step();
  if (const Mask preferred = lanes & lanes_of(goal_.preferred)) lanes = preferred;
  return {reason, step.time, thread_of(*step.warp, sim::first_lane(lanes))};
}

std::optional<Event> Seeker::arrival(const debug::Arrival& wanted) const {
  const Step& step = tracker_.step();
  const bool is_its_launch = !wanted.thread || wanted.launch == tracker_.launch_start();
  if (wanted.thread && wanted.hands_on && step.arrived != 0) {
    const sim::Warp* warp = is_its_launch ? tracker_.warp_of(*wanted.thread) : nullptr;
    if (!warp || !sim::has(warp->alive(), wanted.thread->thread % sim::warp_size)) {
      Event event = at_step(Event::arrival, step.arrived);
      event.handed_on = true;
      return event;
    }
  }
  const Mask own = is_its_launch ? lanes_of(wanted.thread) : 0;
  if (own == 0) return std::nullopt;
  const bool is_own_code = tracker_.code().points[step.warp->pc(*step.op)].scope != nullptr;
  const Mask lanes = wanted.mid_line && is_own_code ? own : own & step.arrived;
  if (lanes != 0 && is_on(wanted.line) && tracker_.depth(*step.warp, *step.op) <= wanted.depth)
    return at_step(Event::arrival, lanes);
  if (wanted.thread && !wanted.hands_on && !goal_.searches && step.op->kind == Op::exit)
    return at_step(Event::exit, own);
  return std::nullopt;
}

// A thread in which the condition has no value does not stop.
std::optional<Event> Seeker::hit(std::size_t breakpoint, Mask lanes) const {
  const std::optional<Expression>& condition = conditions_[breakpoint];
  std::string trouble;
  for (const unsigned lane : sim::each(condition ? lanes : 0)) {
    try {
      if (condition && holds(*condition, View(tracker_, {thread_of(*tracker_.step().warp, lane)})))
        continue;
    } catch (const NoValue&) {  // NOLINT(bugprone-empty-catch)
    } catch (const UnknownName& unknown) {
      // The line's other scope may know it, but no scope knows a wrong member.
      if (std::ranges::count(unknown.names, "threadIdx") == 0) trouble = unknown.what();
    } catch (const Mistake& mistake) {
      trouble = mistake.what();
    }
    if (trouble.empty()) lanes &= ~sim::bit(lane);
  }
  if (lanes == 0) return std::nullopt;
  Event event = at_step(Event::breakpoint, lanes);
  event.number = goal_.breakpoints[breakpoint].number;
  event.trouble = trouble;
  return event;
}

std::optional<Event> Seeker::look_at_step() {
  const Step& step = tracker_.step();
  const Point& point = tracker_.code().points[step.warp->pc(*step.op)];
  // A step is one thread's. The others run meanwhile, past any breakpoint.
  const bool is_stepping = goal_.arrival && goal_.arrival->thread;
  const Mask watched = is_stepping ? lanes_of(goal_.arrival->thread) : step.lanes;
  const Mask arrived = watched & (point.is_turn && !is_stepping ? step.lanes : step.arrived);
  for (std::size_t i = 0; arrived != 0 && i < goal_.breakpoints.size(); ++i) {
    const debug::Breakpoint& breakpoint = goal_.breakpoints[i];
    Mask lanes = 0;
    if (std::ranges::count(breakpoint.lines, tracker_.code().line_of(point.statement)) != 0)
      lanes = arrived;
    else if (step.entered != 0 && breakpoint.is_in(point.scope->owner().function))
      lanes = arrived & step.entered;
    if (std::optional<Event> event = hit(i, lanes)) return event;
  }
  if (const auto& touch = goal_.touch; touch && !touch->cell && is_on(touch->line)) {
    const Op& op = *step.op;
    const bool is_meant = op.is_visible_access() || (op.kind >= Op::fence && op.kind <= Op::wait);
    if (const Mask lanes = is_meant ? lanes_of(touch->thread) : 0)
      return at_step(Event::touch, lanes);
  }
  return goal_.arrival ? arrival(*goal_.arrival) : std::nullopt;
}

void Seeker::on_access(const sim::Access& access) {
  const bool writes = access.op.kind != Op::load;
  if (tracker_.step().warp != &access.warp) return;
  for (Watch& watch : watches_) {
    const Mask lanes = writes ? lanes_at(watch.point.cell, access, tracker_) : 0;
    if (lanes == 0) continue;
    // Of several lanes that store to one place, the last has its way.
    const unsigned lane = std::bit_width(lanes) - 1;
    Event& write = watch.write.emplace(at_step(Event::watchpoint, sim::bit(lane)));
    for (const Activation& call : place_of(tracker_, thread_of(access.warp, lane)).stack)
      if (!write.line && call.line && tracker_.symbols.source(call.line->first))
        write.line = *call.line;
  }
  const std::optional<debug::Touch>& touch = goal_.touch;
  if (!touch || !touch->cell || (touch->writes && !writes) || !is_on(touch->line)) return;
  if (const Mask lanes = lanes_at(*touch->cell, access, tracker_) & lanes_of(touch->thread))
    found_ = at_step(Event::touch, sim::bit(std::bit_width(lanes) - 1));
}

// Going forwards, it stops after the write. A search gives the moment before.
std::optional<Event> Seeker::look_at_watches() {
  std::optional<Event> first;
  for (Watch& watch : watches_) {
    const debug::Cell& cell = watch.point.cell;
    Contents contents = contents_of(tracker_, cell);
    if (contents == watch.contents) continue;
    watch.contents = std::move(contents);
    Event event = std::exchange(watch.write, {}).value_or(Event{Event::watchpoint, last_step_});
    event.number = watch.point.number;
    event.after = text_of(tracker_, cell);
    event.before = std::exchange(watch.text, event.after);
    if (cell.kind == debug::Cell::in_register) {
      event.thread = cell.owner;
      if (const Held* held = held_at(tracker_, cell))
        event.time = held->written[cell.owner.thread % sim::warp_size];
    }
    if (!goal_.searches) event.time = tracker_.time();
    if (!first && !watch.contents.bytes.empty()) first = event;
  }
  return first;
}

std::optional<Event> Seeker::look(const Event* moment, bool is_interrupted) {
  const Step& step = tracker_.step();
  const bool is_time = tracker_.time() >= goal_.until;
  std::optional<Event> event = tracker_.launch() ? look_at_watches() : std::nullopt;
  if (!moment) last_step_ = step.time;
  if (goal_.searches && event) found_ = std::exchange(event, {});
  if (!goal_.searches || !is_time) {
    if (!moment && !event) event = look_at_step();
    if (moment && ((moment->reason == Event::finding && goal_.findings) ||
                   moment->reason == Event::program_end))
      event = *moment;
  }
  if (event && !goal_.searches) return event;
  if (event) found_ = event;

  if (moment && moment->reason == Event::launch_end && goal_.launch_end) return *moment;
  if (is_time)
    return moment ? Event{Event::reached, moment->time} : at_step(Event::reached, step.lanes);
  if (!is_interrupted || !goal_.is_interruptible || moment) return std::nullopt;
  if (step.arrived == 0 && ++steps_since_interrupt_ < steps_to_a_line) return std::nullopt;
  return at_step(Event::interrupt, step.arrived != 0 ? step.arrived : step.lanes);
}

}  // namespace lab::inspector
