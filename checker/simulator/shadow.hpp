#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

namespace lab::sim {

// Lets each observer keep state of its own on a program, a region, a block or a warp, for as long
// as that lives, with no look-up table.
class ShadowState {
 public:
  template <class T>
  T& get() const {
    const std::size_t slot = slot_of<T>;
    return slot < slots_.size() && slots_[slot] ? *static_cast<T*>(slots_[slot].get()) : make<T>();
  }

  void clear() { slots_.clear(); }

 private:
  template <class T>
  [[gnu::noinline]] T& make() const {
    if (slot_of<T> == SIZE_MAX) slot_of<T> = next_slot++;
    slots_.resize(std::max(slots_.size(), slot_of<T> + 1));
    return *static_cast<T*>((slots_[slot_of<T>] = std::make_shared<T>()).get());
  }

  template <class T>
  static inline std::size_t slot_of = SIZE_MAX;
  static inline std::size_t next_slot = 0;
  mutable std::vector<std::shared_ptr<void>> slots_;
};

}  // namespace lab::sim
