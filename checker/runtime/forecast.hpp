#pragma once

#include <atomic>
#include <chrono>
#include <map>

#include "runtime/queue.hpp"

namespace lab::runtime {

// Tells someone who waits for a whole program how far it has come, on standard error.
class Forecast {
 public:
  explicit Forecast(const Queue& queue) : queue_(queue) {}

  void begin();
  void update(const sim::Launch& launch, double share, bool is_fast);
  double end(const sim::Launch& launch);  // Returns the seconds that it took.
  void clear();                           // Before the program prints again.

 private:
  using Kind = std::pair<const sim::Program*, std::uint64_t>;  // With its threads.

  static Kind kind_of(const sim::Launch& launch);
  double elapsed() const;
  std::string outlook(const sim::Launch& launch, double share) const;

  const Queue& queue_;
  std::chrono::steady_clock::time_point start_;
  std::map<Kind, double> seconds_;  // That the latest such launch took.
  double earlier_seconds_ = 0;
  double next_at_ = 3;
  std::uint64_t launches_ = 0;
  bool has_spoken_ = false;
  std::atomic<bool> is_on_screen_ = false;  // Any core may print.
};

}  // namespace lab::runtime
