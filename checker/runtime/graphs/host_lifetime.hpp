#pragma once

#include <cstdint>
#include <optional>
#include <thread>

namespace lab::runtime {

// Remembers whose ordinary host memory a node names, since the graph may outlive it.
class HostLifetime {
 public:
  explicit HostLifetime(const void* address);

  const char* what_ended() const;  // Null, unless it is certain to be gone.

 private:
  // One call of a function, known by the top of its frame and where it returns to.
  using Activation = std::pair<std::uintptr_t, std::uintptr_t>;
  static std::optional<Activation> activation_holding(const void* address);

  const void* address_;
  std::optional<std::uintptr_t> heap_block_;
  std::optional<Activation> activation_;
  std::thread::id thread_ = std::this_thread::get_id();
};

}  // namespace lab::runtime
