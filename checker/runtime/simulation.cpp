#include "runtime/simulation.hpp"

#include <unistd.h>

#include <cstdio>
#include <thread>

#include "analyses/checks.hpp"
#include "runtime/graphs/capture.hpp"
#include "runtime/guard.hpp"

namespace lab::runtime {
namespace {

// A program may wait for a host function's own signal, with no call that would run the queue.
// So once the host has made no call for a while, the oldest one runs unasked.
void run_when_host_is_quiet(Queue& queue, const std::deque<Ticket>& functions) {
  constexpr std::chrono::milliseconds tick{10};
  int patience = 100;  // In ticks.
  int quiet = 0;
  for (double last_call = 0;; std::this_thread::sleep_for(tick)) {
    const RuntimeLock lock;
    const auto next = std::ranges::find_if_not(functions, &Work::started);
    const bool has_called = std::exchange(last_call, queue.now()) != queue.now();
    quiet = has_called || next == functions.end() ? 0 : quiet + 1;
    if (quiet < patience) continue;
    queue.wait(*next);
    patience = 1;  // This program does wait so.
  }
}

void watch_over(Queue& queue, Ticket function) {
  static std::deque<Ticket> functions;
  static std::once_flag started;
  while (!functions.empty() && functions.front()->started) functions.pop_front();
  functions.push_back(std::move(function));
  std::call_once(started, [&] {
    HostThreads::start_own([&queue] { run_when_host_is_quiet(queue, functions); });
  });
}

}  // namespace

Simulation::Simulation(Process& owner)
    : process(owner),
      host_races(queue, machine.memory, owner.diagnostics),
      checks_(analyses::kernel_checks(owner.diagnostics, false)),
      fault_checks_(analyses::fault_checks(owner.diagnostics)),
      stream_races_(queue, owner.diagnostics),
      memsets_(owner.diagnostics) {
  machine.print = [this](std::string_view text) {
    forecast_.clear();
    std::fwrite(text.data(), 1, text.size(), stdout);
  };
  machine.report_progress = [this](const sim::Launch& launch, double share) {
    const Request& request = process.request();
    if (request.subject == Request::program && !request.agent)
      forecast_.update(launch, share, request.options.fast);
  };
  empty_caches();
  follow_request();
}

void Simulation::prepare_sampling() {
  sampling_ = true;
  checks_ = analyses::kernel_checks(process.diagnostics, true);
  follow_request();
}

void Simulation::follow_request() {
  Request& request = process.request();
  queue.in_time_order = request.options.in_time_order;
  std::vector<sim::Observer*>& observers = machine.observers = {};
  if (request.agent) observers.push_back(&*request.agent);
  // The recorder must know which block runs before any check blames it.
  if (request.recorder) observers.push_back(&*request.recorder);
  if (residency_) observers.push_back(&*residency_);
  if (sampling_) observers.insert(observers.end(), {&patterns_, &request.survey});
  observers.insert(observers.end(), {&counters_, &monitor_, &request.coverage});
  for (const auto& check : request.options.fast ? fault_checks_ : checks_)
    observers.push_back(check.get());
  if (!request.options.fast)
    observers.insert(observers.end(), {&stream_races_, &host_races, &memsets_});
  if (pitches_) observers.push_back(&*pitches_);
  if (request.options.devices > 1) watch_residency();
}

void Simulation::empty_caches() {
  monitor_.reset(process.request().options.card.value_or(protocol::CardModel{}));
}

void Simulation::watch_pitches() {
  if (!pitches_ && !process.request().options.fast)
    machine.observers.push_back(&pitches_.emplace(process.diagnostics));
}

void Simulation::watch_residency() {
  if (residency_) return;
  residency_.emplace(queue, process.diagnostics,
                     [this](int device) { return process.device(device).settings.peers; });
  follow_request();
}

Ticket Simulation::submit(Stream& stream, Work work) {
  Request& request = process.request();
  if (request.operations++ == request.options.most_operations) {
    process.diagnose({.id = Id::endless_host_loop, .sites = {calling_site()}});
    _exit(1);
  }
  if (request.subject == Request::program) host_races.close(work.host_memory);
  work.peers = process.device(work.device).settings.peers;
  Ticket ticket = queue.push(stream, std::move(work));
  note_uncaptured(*ticket);
  if (ticket->is<HostFunction>() || ticket->is<StreamCallback>()) watch_over(queue, ticket);
  return ticket;
}

void Simulation::resume() {
  guard::stop_clock();
  host_races.device_starts();
  if (auto& reads = process.request().host_reads) reads->device_starts(machine.memory);
}

void Simulation::pause() {
  forecast_.clear();
  if (auto& reads = process.request().host_reads) reads->device_stops(machine.memory);
  if (process.request().subject == Request::program) host_races.device_stops();
  guard::restart_clock();
}

}  // namespace lab::runtime
