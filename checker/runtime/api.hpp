// What every function of the runtime API has in common.
#pragma once

#include <cuda_runtime_api.h>

#include <functional>
#include <string>

#include "runtime/host_heap.hpp"
#include "runtime/host_stack.hpp"
#include "runtime/process.hpp"
#include "runtime/refusal.hpp"

namespace lab::runtime {

enum class CallKind : std::uint8_t {
  ordinary,
  launch,
  release,  // It frees, even when a lesson makes it fail.
  query,    // Works even after a kernel has faulted.
};

// Held by a thread while it is in the runtime, whose own allocations need no watching.
class RuntimeLock {
 public:
  RuntimeLock() = default;
  RuntimeLock(const RuntimeLock&) = delete;
  RuntimeLock& operator=(const RuntimeLock&) = delete;
  ~RuntimeLock() { labIgnoreAllocations(was_ignoring_); }

 private:
  bool was_ignoring_ = labIgnoreAllocations(true);
  std::lock_guard<std::recursive_mutex> lock_{Process::get().mutex};
};

cudaError_t& last_error();

// Runs the body under the lock, and turns a refusal into an error code and a finding.
cudaError_t api(const char* name, const std::function<void(Device&)>& body,
                CallKind kind = CallKind::ordinary);

// For a call that does nothing but show on the timeline.
cudaError_t noted(const char* name, cudaError_t result);

// Refuses a null pointer.
template <class T>
T& result(T* pointer) {
  if (!pointer) throw Refusal{cudaErrorInvalidValue, Id::null_argument};
  return *pointer;
}

void check_flags(unsigned flags, unsigned known = 0, const char* names = "only 0");
// For flags that it knows. `needed` says which may go together.
void check_combination(bool is_allowed, unsigned flags, const char* needed);
void check_enum(int value, int first, int last, const char* type);
void check_range(long long value, long long least, long long most, const char* what);
void check_device(int ordinal, cudaError_t otherwise = cudaErrorInvalidDevice);

// In a lesson, only copies can reach memory from cudaHostRegister, though a card's kernels can too.
void refuse_if_registered(Device& device, const void* pointer);

// Whether the call in progress takes a null stream for the thread's own: see per_thread.cpp.
bool& per_thread_default();
Stream& find_stream(Device& device, cudaStream_t handle);
// For work. It also refuses a stream that a capture has made unusable.
Stream& stream_of(Device& device, cudaStream_t handle);
Event& event_of(cudaEvent_t handle);
const Symbol& symbol_of(const Device& device, const void* host_address, cudaError_t otherwise);

}  // namespace lab::runtime
