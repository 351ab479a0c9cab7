#pragma once

#include <driver_types.h>

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "analyses/counters.hpp"
#include "runtime/host_races.hpp"
#include "runtime/loading/modules.hpp"
#include "runtime/memsets.hpp"
#include "runtime/patterns.hpp"
#include "runtime/pitches.hpp"
#include "runtime/queue.hpp"
#include "runtime/stream_races.hpp"
#include "simulator/image.hpp"

namespace lab::runtime {

class Process;

// A kernel or a variable, known to the host by the address of its stand-in there.
struct Symbol {
  const Binary* binary = nullptr;
  std::string name;
};

struct Event {
  bool timed = true;
  bool destroyed = false;
  Ticket recorded;
};

// What the program has set, until a reset. The stack's and the heap's limits are the machine's.
struct Settings {
  unsigned flags = 0;
  cudaFuncCache cache = cudaFuncCachePreferNone;
  std::map<cudaLimit, std::size_t> limits;
  std::map<const Symbol*, std::size_t> max_dynamic_shared;
  std::map<const Symbol*, int> shared_carveout;
  std::set<const sim::Program*> launched;  // Some limits are fixed once a kernel relies on them.
};

// One simulated card.
class Device : private Executor {
 public:
  explicit Device(Process& owner);

  sim::Image& image(const Binary& binary);  // It is read when something in it is first needed.
  void prepare_sampling();
  void follow_request();
  void watch_pitches();  // Only a program that has such buffers pays for that.

  // Queues work, which is skipped if the card has failed by then.
  Ticket submit(Stream& stream, Operation operation, std::vector<Span> host_memory = {});
  // For a call of the program's. Its other threads first queue what they can.
  void wait(const std::vector<Ticket>& ends);
  void spend(double microseconds);  // On the host, while the card stands idle.
  void reset();

  Process& process;
  sim::Machine machine;
  Queue queue{*this};
  cudaError_t sticky_error = cudaSuccess;
  std::deque<Event> events;
  Settings settings;
  HostRaces host_races;

 private:
  struct Cost {
    double microseconds = 0;
    double bytes = 0;  // Of device memory that it moved.
  };

  void resume() override;
  void pause() override;
  double execute(const Ticket& work) override;

  // One for each Operation, in operations.cpp.
  Cost perform(sim::Launch launch);
  Cost perform(Copy& copy);
  Cost perform(const Fill& fill);
  Cost perform(const Free& free);
  Cost perform(const StreamCallback& callback) const;
  static Cost perform(const HostFunction& function);
  static Cost perform(Allocate /*unused*/) { return {}; }
  static Cost perform(Marker /*unused*/) { return {}; }

  bool sampling_ = false;
  std::map<const Binary*, sim::Image> images_;
  Patterns patterns_;
  analyses::Counters counters_;
  std::vector<std::unique_ptr<sim::Observer>> checks_;
  StreamRaces stream_races_;
  Memsets memsets_;
  std::optional<Pitches> pitches_;
};

}  // namespace lab::runtime
