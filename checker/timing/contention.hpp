// Atomics that queue at one place.
#pragma once

#include <vector>

#include "protocol/card_model.hpp"
#include "simulator/observer.hpp"
#include "timing/traffic.hpp"

namespace lab::timing {

inline constexpr unsigned slice_bytes = 512;  // So much belongs to one slice of the L2 cache.

class Contention {
 public:
  struct Queue {
    double cycles = 0;  // At the busiest place of each wave of blocks.
    std::uint32_t op = 0;
  };

  void start_launch();
  // `merged` says that the machine code makes one update for a warp. Returns how many it makes.
  unsigned on_global(const sim::Access& access, std::uint32_t op, bool merged,
                     const protocol::CardModel& card);
  void on_shared(const sim::Access& access, bool measures, Traffic::Shared& tally);
  void end_wave(bool only_between_blocks);
  const Queue& queue() const { return queue_; }

 private:
  // A rival wears the count down, so that a busy place keeps its slot.
  struct Place {
    std::uint64_t name = 0;
    double cycles = 0;
    double first_blocks_cycles = 0;
    std::uint64_t first_block = 0;
    std::uint32_t op = 0;
  };

  void add(std::uint64_t name, double cycles, const sim::Access& access, std::uint32_t op);

  std::vector<Place> places_;
  Queue queue_;
  double longest_ = 0;
  sim::Lanes last_cells_{};  // Of the latest atomic in shared memory.
};

}  // namespace lab::timing
