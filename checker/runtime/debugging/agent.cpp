#include "runtime/debugging/agent.hpp"

#include <unistd.h>

#include <atomic>

#include "inspector/queries.hpp"
#include "protocol/json.hpp"
#include "ptx/names.hpp"
#include "runtime/guard.hpp"
#include "runtime/process.hpp"
#include "runtime/reporter.hpp"

namespace lab::runtime {
namespace {

std::atomic<bool> wants_interrupt = false;

std::array<unsigned, 3> sides_of(const sim::Dim3& size) { return {size.x, size.y, size.z}; }

}  // namespace

namespace debug = protocol::debug;

Agent::Agent() : tracker_(ask_for_sources) {
  std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);  // It is a pipe, but someone is watching.
  std::signal(debug::interrupt_signal, [](int) { wants_interrupt = true; });
}

// Of every file, so that a breakpoint can be set in a kernel that is still to come.
void Agent::load_symbols() try {
  Process& process = Process::get();
  tracker_.memory = &process.simulation().machine.memory;
  if (process.request().options.schedule.extent != protocol::Schedule::whole_grid)
    tracker_.supply = Patterns::supply;
  if (std::exchange(binaries_loaded_, process.binaries.size()) == process.binaries.size()) return;
  for (const Binary& binary : process.binaries)
    if (std::ranges::count(process.symbols, &binary,
                           [](const auto& entry) { return entry.second.binary; }) != 0)
      tracker_.symbols.load(process.device().image(binary).module());
} catch (const std::runtime_error& error) {
  report_unsupported(std::string("this build's debug information (") + error.what() + ")");
}

void Agent::on_launch(const sim::Launch& launch) {
  load_symbols();
  tracker_.on_launch(launch);
  ++launches_;
  const Event moment{Event::launch_start, tracker_.time()};
  pass(&moment);
}

void Agent::on_launch_end(const sim::Launch& /*launch*/) {
  tracker_.tick();
  const Event moment{Event::launch_end, tracker_.time()};
  pass(&moment);
  tracker_.on_launch_end();
}

void Agent::on_block_start(const sim::Block& block) {
  tracker_.on_block_start(block);
  for (const sim::Warp& warp : block.warps()) warp.trace();
}

void Agent::on_step(const sim::Warp& warp, const sim::Op& op, sim::Mask lanes) {
  tracker_.on_step(warp, op, lanes);
  pass(nullptr);
}

void Agent::on_access(const sim::Access& access) {
  inspector::Tracker::on_access(access);
  if (seeker_) seeker_->on_access(access);
}

void Agent::on_finding(const protocol::Diagnostic& finding, const analyses::RacingPair* race) {
  if (tracker_.launch())
    tracker_.tick();
  else if (!seeker_)
    load_symbols();
  const Event moment = inspector::finding_event(finding, race, tracker_);
  pass(&moment);
}

void Agent::on_end(int status) {
  if (!seeker_) load_symbols();
  const Event moment{
      .reason = Event::program_end, .time = tracker_.time(), .number = unsigned(status)};
  pass(&moment);
}

void Agent::pass(const Event* moment) {
  const bool starts_launch = moment && moment->reason == Event::launch_start;
  if ((starts_launch || (!moment && checkpoints_.is_due(tracker_.time()))) &&
      checkpoints_.take(tracker_.time(), starts_launch, tracker_.memory->bytes_in_use()))
    seeker_.reset();
  if (!seeker_) return stop_at(moment ? *moment : Event{Event::reached, tracker_.time()}, moment);
  if (const std::optional<Event> event = seeker_->look(moment, wants_interrupt))
    stop_at(*event, moment);
}

void Agent::send(const nlohmann::json& reply) const {
  const std::string line = protocol::one_line(nlohmann::json{{debug::reply_key, reply}}) + "\n";
  checkpoints_.is_copy() ? checkpoints_.send(line) : write_report(line);
}

void Agent::send_stop(const Event& event, const Event* moment) const {
  debug::Stop stop{event, tracker_.time(), seeker_ ? seeker_->found() : std::nullopt};
  const inspector::Step& step = tracker_.step();
  if (moment && moment->reason == Event::finding && step.warp && step.warp->running() != 0)
    stop.instruction_time = step.time;
  if (const sim::Launch* launch = tracker_.launch())
    stop.launch = {launches_,
                   tracker_.launch_start(),
                   ptx::instance_name(launch->program->symbol),
                   sides_of(launch->grid),
                   sides_of(launch->block),
                   launch->dynamic_shared,
                   {.addresses = launch->launched_at}};
  stop.is_launch_over = moment && moment->reason == Event::launch_end;
  send(stop);
}

// Returns false for what the original answers itself.
bool Agent::pass_to_copy(const debug::Request& request, const std::string& line) {
  if (std::holds_alternative<debug::Return>(request)) {
    checkpoints_.end_copy();
    send(nlohmann::json::array());
    return true;
  }
  const auto* rewind = std::get_if<debug::Rewind>(&request);
  if (!rewind && !checkpoints_.has_copy()) return false;
  const std::string reply = rewind ? checkpoints_.rewind(*rewind) : checkpoints_.ask_copy(line);
  if (reply.empty())
    send({{"error", "That part of the run is no longer kept."}});
  else
    write_report(reply);
  return true;
}

void Agent::stop_at(const Event& event, const Event* moment) {
  guard::stop_clock();
  std::fflush(stdout);
  send_stop(event, moment);
  for (;;) {
    const bool is_copy = checkpoints_.is_copy();
    const std::string line = is_copy ? checkpoints_.receive() : read_line(report_descriptor());
    if (line.empty() && !is_copy) _exit(0);
    if (line.empty()) {
      send_stop({Event::reached, tracker_.time()}, moment);
      continue;
    }
    auto request = protocol::decode<debug::Request>(nlohmann::json::parse(line));
    if (!is_copy && pass_to_copy(request, line)) continue;
    if (const auto* query = std::get_if<debug::Query>(&request)) {
      send(inspector::answer(*query, tracker_));
      continue;
    }
    auto& goal = std::get<debug::Goal>(request);
    goal.launch_end |= is_copy;
    const bool includes_now = goal.searches;
    const bool has_arrived =
        goal.until <= tracker_.time() || (is_copy && moment && moment->reason == Event::launch_end);
    wants_interrupt = false;
    seeker_.emplace(std::move(goal), tracker_);
    if (includes_now) seeker_->look(moment, false);
    if (!has_arrived) break;
    send_stop({Event::reached, tracker_.time()}, moment);
  }
  guard::restart_clock();
}

}  // namespace lab::runtime
