// From what the accesses of an instruction did to what they cost.
#pragma once

#include <span>

#include "timing/demand.hpp"

namespace lab::timing {

// What the machine code makes of an instruction of the PTX.
struct Accesses {
  double shared = 0;  // Executions.
  unsigned shared_bytes = 0;
  bool merges_lanes = false;
  bool retries = false;  // It is a loop.
  bool returns = false;
  bool is_plain = false;  // A load or a store of a known space.
  double cached = 0;
  double cached_words = 0;
  double uniform_share = 1;  // Of the kernel's constant loads: ULDC, not LDC.
};

// Of one access.
struct Latency {
  double cycles = 0;
  double near_cycles = 0;  // Of those, within the multiprocessor.
};

class MemoryCosts {
 public:
  MemoryCosts(const sim::Launch& launch, const Monitor& monitor, double magnify);

  Latency add(Cost& cost, const Traffic& traffic, const Accesses& accesses) const;
  Latency add_spill(Cost& cost, double words, bool is_store, double missed_share) const;
  // Memory loses time when it turns between reading and writing.
  double mixing_factor() const;

 private:
  struct FromMemory {
    double read_bytes = 0;
    double written_bytes = 0;
    double lines = 0;
    double slow_share = 0;  // Of the lines asked for.
  };

  FromMemory from_memory(const Traffic& traffic) const;
  Latency add_cached(Cost& cost, const Traffic& traffic, const Accesses& accesses) const;
  Latency add_shared(Cost& cost, const Traffic::Shared& traffic, const Accesses& accesses) const;

  const protocol::CardModel& card_;
  double scale_;
  double warps_;
  bool is_extrapolated_;
  double magnify_;
  double blocks_;
  double wave_;  // Of those, how many run at once.
  // Bytes, by buffer and by whether they are loaded.
  struct Sums {
    double used = 0;
    double asked = 0;  // Of the L2 cache.
    double moved = 0;
  };
  std::map<std::pair<const sim::Region*, bool>, Sums> sums_;
  double constant_bytes_ = 1;  // Of the largest table.
  double read_bytes_ = 0;
  double written_bytes_ = 0;
};

}  // namespace lab::timing
