#pragma once

#include <cstdint>
#include <memory>

namespace lab::analyses {

// Ticks at each synchronisation of a launch. An access has the time of the tick before it.
using Time = std::uint32_t;

// A time for each key, 0 for most. A launch has millions of threads, so this is a Patricia tree
// whose nodes are shared: a copy is free, and a join costs only as much as the two differ.
class VectorClock {
 public:
  using Key = std::uint64_t;

  Time at(Key key) const;
  // Of the 32 keys from a multiple of 32 on, a bit for each wanted one whose time is later.
  std::uint32_t later_than(Time time, Key first, std::uint32_t wanted) const;
  void raise(Key key, Time time);
  void join(const VectorClock& other);

  bool empty() const { return !root_; }
  bool is_copy_of(const VectorClock& other) const { return root_ == other.root_; }

  struct Node;

 private:
  std::shared_ptr<const Node> root_;
};

}  // namespace lab::analyses
