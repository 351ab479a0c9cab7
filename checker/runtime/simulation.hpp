#pragma once

#include <optional>

#include "analyses/counters.hpp"
#include "runtime/forecast.hpp"
#include "runtime/host_races.hpp"
#include "runtime/memsets.hpp"
#include "runtime/patterns.hpp"
#include "runtime/pitches.hpp"
#include "runtime/queue.hpp"
#include "runtime/residency.hpp"
#include "runtime/stream_races.hpp"
#include "timing/link.hpp"
#include "timing/monitor.hpp"

namespace lab::runtime {

class Process;

// Carries out the work of all cards, which share one address space, one queue and the observers.
class Simulation : private Executor {
 public:
  explicit Simulation(Process& owner);

  void prepare_sampling();
  void follow_request();
  void empty_caches();
  // Only a program that has such buffers pays for these.
  void watch_pitches();
  void watch_residency();

  // Queues work, which is skipped if its card has failed by then.
  Ticket submit(Stream& stream, Work work);

  Process& process;
  sim::Machine machine;
  Queue queue{*this};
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
  Cost perform(const Allocate& allocate) const;
  Cost perform(const Free& free);
  Cost perform(const StreamCallback& callback) const;
  Cost perform(const HostFunction& function);
  static Cost perform(Marker& marker);

  bool sampling_ = false;
  Forecast forecast_{queue};
  Patterns patterns_;
  analyses::Counters counters_;
  timing::Monitor monitor_;
  std::array<timing::Link, most_cards> links_;
  std::vector<std::unique_ptr<sim::Observer>> checks_;
  std::vector<std::unique_ptr<sim::Observer>> fault_checks_;
  StreamRaces stream_races_;
  Memsets memsets_;
  std::optional<Pitches> pitches_;
  std::optional<Residency> residency_;
};

}  // namespace lab::runtime
