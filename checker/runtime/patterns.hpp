#pragma once

#include "simulator/observer.hpp"

namespace lab::runtime {

// Fills a buffer with a repeating pattern, each page just before it is first used. A sample of
// blocks can then work on buffers that are larger than the host's memory.
class Patterns : public sim::Observer {
 public:
  // The pattern is the buffer's first `period` bytes. With none, it is zeros.
  static void repeat(sim::Region& region, std::size_t period);
  static void drop(const sim::Region& region);
  static void supply(const sim::Region& region, std::size_t offset, std::size_t bytes);

  void on_access(const sim::Access& access) override;
  void on_transfer(const sim::Transfer& transfer) override;
};

}  // namespace lab::runtime
