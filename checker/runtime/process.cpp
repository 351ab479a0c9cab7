#include "runtime/process.hpp"

#include <cstdlib>

#include "runtime/guard.hpp"
#include "runtime/host_heap.hpp"
#include "runtime/host_stack.hpp"
#include "runtime/nvtx.hpp"
#include "runtime/program_file.hpp"
#include "runtime/reporter.hpp"

namespace lab::runtime {
namespace {

constexpr int allocations_with_frames = 10'000;

// The node itself may well have been added before the free.
protocol::Diagnostic with_graph_launch(protocol::Diagnostic diagnostic, const Ticket& running) {
  if (diagnostic.id == protocol::Id::use_after_free && running && running->graph)
    diagnostic.sites.push_back({graph_launch_label, {}, running->graph->launched_at});
  return diagnostic;
}

}  // namespace

Process& Process::get() {
  // Never destroyed: the program's own static destructors still call the runtime.
  static Process& process = *new Process;
  return process;
}

int& Process::current_device() {
  thread_local int ordinal = 0;
  return ordinal;
}

Process::Process()
    : diagnostics([this](const protocol::Diagnostic& diagnostic, const analyses::RacingPair* race) {
        const auto whole = with_graph_launch(diagnostic, simulation_.queue.running());
        const bool is_finding = severity_of(diagnostic.id) == protocol::Severity::finding;
        if (request_->agent && is_finding) return request_->agent->on_finding(whole, race);
        report(whole);
        if (request_->recorder && is_finding) request_->recorder->on_finding(diagnostic, race);
      }) {
  for (int ordinal = 0; ordinal < most_cards; ++ordinal)
    devices_.emplace_back(simulation_, ordinal);
  guard::catch_crashes(simulation_.machine.memory,
                       [](sim::Address address, const sim::HostStack& where) {
                         const std::lock_guard lock(get().mutex);
                         return get().simulation_.host_races.on_fault(address, where);
                       });
  pthread_key_create(&thread_end_, [](void* /*unused*/) {
    const std::lock_guard lock(get().mutex);
    get().take_turn(HostThreads::exit);
  });
  labWatchHeap(0);
}

void Process::begin(Request::Subject subject, protocol::Options options) {
  request_ = std::make_unique<Request>(subject, std::move(options));
  if (subject != Request::nothing) simulation_.empty_caches();
  simulation_.follow_request();
  diagnostics.forget();
  guard::set_last_words({});
  labWatchHeap(subject == Request::nothing ? 0 : allocations_with_frames);
  if (subject == Request::nothing)
    guard::stop_watching();
  else
    guard::watch(request_->options.host_seconds, request_->options.memory_bytes);
}

void Process::finish_request() {
  close_open_ranges();
  for (const protocol::Diagnostic& diagnostic : request_->unready_timings.diagnostics())
    diagnose(diagnostic);
}

void Process::diagnose(const protocol::Diagnostic& diagnostic) {
  if (diagnostics.first(place_of(diagnostic.sites.at(0).addresses), nullptr, int(diagnostic.id)))
    diagnostics.add(diagnostic);
}

bool Process::threads_may_signal() {
  if (!code_may_signal_)
    code_may_signal_ = binaries.empty() || std::ranges::any_of(binaries, [](const Binary& binary) {
                         const ProgramFile* file = ProgramFile::holding(binary.wrapper);
                         return !file || file->threads_may_signal();
                       });
  return *code_may_signal_ || threads_.saw_polling();
}

// What one thread has waited for counts as known to all, since the runtime cannot see how they
// talk. But if they have no way to talk, one that stands in line meanwhile learns nothing of it,
// until it blocks or another thread ends: either may be a join.
void Process::take_turn(HostThreads::Step step) {
  if (request_->subject == Request::nothing) return;
  if (step != HostThreads::exit) pthread_setspecific(thread_end_, this);
  if (step != HostThreads::exit || !threads_may_signal()) threads_.take_turn(step);
  const std::vector<std::thread::id> in_line = threads_.in_line();
  Queue& queue = simulation_.queue;
  if (in_line.empty() && !queue.has_isolated_threads()) return;
  if (step == HostThreads::exit || threads_may_signal())
    queue.end_isolation();
  else
    queue.isolate(in_line);
}

// A lesson's verdict must not depend on the learner's environment.
bool Process::blocks_at_launches() const {
  static const bool is_asked_for = [] {
    const char* setting = std::getenv("CUDA_LAUNCH_BLOCKING");
    return setting && std::string_view(setting) == "1";
  }();
  return is_asked_for && request_->subject == Request::program;
}

bool Process::is_registered(const void* start, std::size_t bytes) const {
  const auto after = registered.upper_bound(static_cast<const std::byte*>(start) + (bytes - 1));
  if (after == registered.begin()) return false;
  const auto& [first, registration] = *std::prev(after);
  return start < static_cast<const std::byte*>(first) + registration.bytes;
}

void Process::unregister(const void* start) {
  registered.erase(start);
  if (sim::Region* region = device().region_near(start))
    simulation_.machine.memory.give_back(*region);
}

}  // namespace lab::runtime
