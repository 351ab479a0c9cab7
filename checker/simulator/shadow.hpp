#pragma once

#include <cstddef>
#include <memory>
#include <vector>

namespace lab::sim {

// Lets each observer keep state of its own on a program, a region, a block or a warp, for as long
// as that lives, with no look-up table.
class ShadowState {
 public:
  template <class T>
  T& get() const {
    static const std::size_t slot = next_slot()++;
    if (slot >= slots_.size()) slots_.resize(slot + 1);
    if (!slots_[slot]) slots_[slot] = std::make_shared<T>();
    return *static_cast<T*>(slots_[slot].get());
  }

  void clear() { slots_.clear(); }

 private:
  static std::size_t& next_slot() {
    static std::size_t next = 0;
    return next;
  }

  mutable std::vector<std::shared_ptr<void>> slots_;
};

}  // namespace lab::sim
