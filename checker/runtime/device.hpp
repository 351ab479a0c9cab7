#pragma once

#include <driver_types.h>

#include <deque>
#include <list>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>

#include "analyses/counters.hpp"
#include "analyses/coverage.hpp"
#include "analyses/survey.hpp"
#include "runtime/host_races.hpp"
#include "runtime/host_reads.hpp"
#include "runtime/kernel_checks.hpp"
#include "runtime/patterns.hpp"
#include "runtime/queue.hpp"
#include "runtime/stream_races.hpp"
#include "simulator/image.hpp"

namespace lab::runtime {

// One fat binary of the program. It is read when something in it is first needed.
struct Binary {
  const void* wrapper = nullptr;
  std::optional<sim::Image> image;
};

// A kernel or a variable, known to the host by the address of its stand-in there.
struct Symbol {
  Binary* binary = nullptr;
  std::string name;
  std::size_t max_dynamic_shared = 0;  // 0 until the program raises the limit.
};

struct Event {
  bool timed = true;
  bool destroyed = false;
  Ticket recorded;
};

// Errors that a lesson gives to calls that would have succeeded.
struct Injection {
  std::size_t call = 0;
  cudaError_t error = cudaSuccess;
  cudaError_t later_error = cudaSuccess;

  cudaError_t at(std::size_t place) const {
    if (place < call) return cudaSuccess;
    return place == call ? error : later_error;
  }
};

// The limits on one call of the learner's code, and what it has done so far.
struct Call {
  bool with_lines = false;
  std::size_t events_left = 0;  // Of the timeline.
  bool contrary = false;
  bool overtaking = false;
  bool hurried = false;
  protocol::Sampling sampling;
  bool skips_shared = false;
  std::size_t largest_transfer = SIZE_MAX;  // A larger one abandons the call.
  double magnify = 1;
  protocol::StepLimits budget;
  std::uint64_t operations_left = UINT64_MAX;
  Injection injection;
  bool simulated_clock = false;
  double wall_clock_step_us = 0;

  std::size_t calls = 0;  // Of the runtime.
  double wall_clock_ahead_us = 0;
  double started_us = 0;
  double busy_us = 0;
  std::uint64_t steps = 0;
  bool abandoned = false;
  bool waited = false;  // The host, for the device.
  std::optional<HostReads> host_reads;
  std::set<const sim::Region*> allocated_before;
};

// The simulated card, and everything that the runtime remembers.
class Device {
 public:
  static Device& get();

  sim::Image& image(Binary& binary);
  void start_sampling();  // From now on, a large grid runs only some of its blocks.
  void start_timeline() { call.events_left = longest_timeline; }
  // Whether the next event is recorded.
  bool on_timeline() {
    if (call.events_left == 0) return false;
    --call.events_left;
    return true;
  }
  void watch_the_host() { watching_host_ = true; }  // For its use of pinned and managed memory.
  // Reports a mistake of the host's, once for each place.
  void report(const analyses::Finding& finding);
  // Queues work, which is skipped if the card has failed by then.
  Ticket submit(Stream& stream, Work work);
  double run(sim::Launch& launch);
  void spend(double microseconds);  // On the host, while the card stands idle.
  void reset();
  bool is_registered(const void* start, std::size_t bytes = 1) const;  // Any of them.

  std::recursive_mutex mutex;
  sim::Machine machine;
  Queue queue;
  Call call;
  cudaError_t sticky_error = cudaSuccess;
  std::list<Binary> binaries;
  std::map<const void*, Symbol> symbols;
  std::deque<Event> events;
  unsigned flags = 0;
  std::map<cudaLimit, std::size_t> other_limits;  // Those that the machine has no use for.
  std::map<const void*, std::size_t> registered;  // The bytes that cudaHostRegister has pinned.

  analyses::Findings findings;
  analyses::Diagnostics diagnostics;
  analyses::Diagnostics::Sink on_diagnostic;  // Is also told of each.
  analyses::Coverage coverage;
  analyses::Survey survey;
  HostRaces host_races{queue, machine.memory, findings};

 private:
  static constexpr std::size_t longest_timeline = 20'000;

  Device();
  void choose_observers();

  bool sampling_ = false;
  bool watching_host_ = false;
  std::set<sim::HostStack> reported_;
  Patterns patterns_;
  std::optional<KernelChecks> checks_;
  analyses::Counters counters_;
  StreamRaces stream_races_{queue, findings};
};

}  // namespace lab::runtime
