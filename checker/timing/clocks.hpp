// A block ends with its slowest warp. Each warp's clock runs as if it had the card to itself, and
// is put forward here when it waits for another, or for a copy.
#pragma once

#include <queue>
#include <vector>

#include "simulator/observer.hpp"

namespace lab::timing {

class Clocks {
 public:
  struct Result {
    sim::Cycles critical;               // Of all blocks together, each by its slowest warp.
    double longest = 0;                 // Of one block.
    std::vector<double> behind_copies;  // By op: how long warps waited for asynchronous copies.
  };

  void start_launch(const sim::Launch& launch, std::size_t multiprocessors, std::size_t resident);
  void start_block(const sim::Block& block);
  void end_block(const sim::Block& block);
  void on_asynchronous_load(const sim::Access& access);
  void on_synchronization(const sim::Synchronization& event);
  void on_signal(const sim::Signal& signal);
  void on_completion(const sim::Completion& completion);
  const Result& result() const { return result_; }
  double crowding() const;  // See Shape.

 private:
  // A block goes to the place that is free first. Places are dealt to the multiprocessors in turn.
  using Place = std::pair<double, std::size_t>;
  std::priority_queue<Place, std::vector<Place>, std::greater<>> taken_;
  std::size_t places_ = 0;
  std::size_t ended_ = 0;
  std::vector<double> work_;  // By multiprocessor.
  Result result_;
  std::uint32_t waiting_op_ = 0;
};

}  // namespace lab::timing
