#pragma once

#include <array>

#include "analyses/races/vector_clock.hpp"

namespace lab::analyses {

// Why one access comes before another. Each allows all that those before it do, and the three in
// the middle count only where exemptions.cpp says so.
enum class Ordering : std::uint8_t {
  by_the_model,
  fence_across_barrier,  // A barrier lies between a fence and the flag that it serves.
  unfenced_ticket,       // No fence follows the atomic that counts who has finished.
  unfenced_flag,         // None follows the read of some other flag that is not a lock.
  none,
};

// What comes before a thread: a vector clock for each Ordering. Mostly they are all one.
class Knowledge {
 public:
  const VectorClock& under(Ordering ordering) const { return clocks_[std::size_t(ordering)]; }
  bool empty() const { return clocks_.back().empty(); }

  void raise(VectorClock::Key key, Time time) {
    Knowledge one;
    one.clocks_[0].raise(key, time);
    one.clocks_.fill(one.clocks_[0]);
    join(one);
  }

  // Stricter orderings than `from` learn nothing.
  void join(const Knowledge& other, Ordering from = Ordering::by_the_model) {
    if (other.empty()) return;
    VectorClock before;
    for (auto i = std::size_t(from); i < clocks_.size(); ++i) {
      if (i > std::size_t(from) && clocks_[i].is_copy_of(before) &&
          other.clocks_[i].is_copy_of(other.clocks_[i - 1])) {
        clocks_[i] = clocks_[i - 1];
      } else {
        before = clocks_[i];
        clocks_[i].join(other.clocks_[i]);
      }
    }
  }

 private:
  std::array<VectorClock, std::size_t(Ordering::none)> clocks_;
};

}  // namespace lab::analyses
