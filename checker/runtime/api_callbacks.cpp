// Host functions, which take their turn in a stream.
#include <thread>

#include "runtime/api.hpp"

namespace lab::runtime {
namespace {

// A program may wait for a host function's own signal, with no call that would run the queue.
// So once the host has made no call for a while, the oldest one runs unasked.
void run_when_host_is_quiet(Device& device, const std::deque<Ticket>& functions) {
  constexpr std::chrono::milliseconds tick{10};
  int patience = 100;  // In ticks.
  int quiet = 0;
  for (double last_call = 0;; std::this_thread::sleep_for(tick)) {
    const RuntimeLock lock;
    const auto next = std::ranges::find_if_not(functions, &Work::started);
    const bool has_called = std::exchange(last_call, device.queue.now()) != device.queue.now();
    quiet = has_called || next == functions.end() ? 0 : quiet + 1;
    if (quiet < patience) continue;
    device.queue.wait(*next);
    patience = 1;  // This program does wait so.
  }
}

void watch_over(Device& device, Ticket function) {
  static std::deque<Ticket> functions;
  static std::once_flag started;
  while (!functions.empty() && functions.front()->started) functions.pop_front();
  functions.push_back(std::move(function));
  std::call_once(started, [&] {
    HostThreads::start_own([&device] { run_when_host_is_quiet(device, functions); });
  });
}

}  // namespace
}  // namespace lab::runtime

using namespace lab::runtime;

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
  return api(__func__, [&](Device& device) {
    if (!function) throw Refusal{cudaErrorInvalidValue, Id::null_argument};
    watch_over(device, device.submit(stream_of(device, stream), HostFunction{function, data}));
  });
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void* data,
                                  unsigned flags) {
  return api(__func__, [&](Device& device) {
    check_flags(flags);
    if (!callback) throw Refusal{cudaErrorInvalidValue, Id::null_argument};
    watch_over(device, device.queue.push(stream_of(device, stream),
                                         {StreamCallback{callback, stream, data}}));
  });
}
