// Streams, events and waiting.
#include <algorithm>

#include "runtime/api.hpp"
#include "timing/estimate.hpp"

namespace lab::runtime {
namespace {

constexpr int highest_priority = -5;

Event& event_of(Device& device, cudaEvent_t handle) {
  for (Event& event : device.events)
    if (static_cast<void*>(&event) == handle && !event.destroyed) return event;
  throw Refusal{cudaErrorInvalidResourceHandle,
                "the event was never created, or has been destroyed"};
}

void require_ready(bool ready) {
  if (!ready) throw Refusal{cudaErrorNotReady, {}};
}

double no_time() { return 0; }

template <class Wait>
cudaError_t waiting(const char* name, Wait wait) {
  return api(name, [&](Device& device) {
    const double before = device.call.busy_us;
    wait(device);
    if (device.call.busy_us > before) device.spend(timing::host_wait_us);
  });
}

}  // namespace
}  // namespace lab::runtime

using namespace lab::runtime;

cudaError_t cudaDeviceSynchronize() {
  return waiting(__func__, [](Device& device) { device.queue.wait_for_all(); });
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority) {
  return api("cudaStreamCreate", [&](Device& device) {
    check_flags(flags, cudaStreamNonBlocking);
    Stream& created = device.queue.create_stream(!(flags & cudaStreamNonBlocking));
    created.priority = std::clamp(priority, highest_priority, 0);
    result(stream) = reinterpret_cast<cudaStream_t>(&created);
  });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return cudaStreamCreateWithPriority(stream, flags, 0);
}
cudaError_t cudaStreamCreate(cudaStream_t* stream) { return cudaStreamCreateWithFlags(stream, 0); }

cudaError_t cudaDeviceGetStreamPriorityRange(int* lowest, int* highest) {
  if (lowest) *lowest = 0;
  if (highest) *highest = highest_priority;
  return cudaSuccess;
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int* priority) {
  return api(__func__,
             [&](Device& device) { result(priority) = stream_of(device, stream).priority; });
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned* flags) {
  return api(__func__, [&](Device& device) {
    result(flags) = stream_of(device, stream).blocking ? cudaStreamDefault : cudaStreamNonBlocking;
  });
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return api(__func__, [&](Device& device) {
    Stream& found = stream_of(device, stream);
    if (!device.queue.find(stream))
      throw Refusal{cudaErrorInvalidResourceHandle, "a default stream cannot be destroyed"};
    found.destroyed = true;
  });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return waiting(__func__, [&](Device& device) { device.queue.wait(stream_of(device, stream)); });
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  return api(__func__,
             [&](Device& device) { require_ready(device.queue.poll(stream_of(device, stream))); });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned /*flags*/) {
  return api(__func__, [&](Device& device) {
    device.queue.push(stream_of(device, stream), {no_time}, event_of(device, event).recorded);
  });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  return api("cudaEventCreate", [&](Device& device) {
    check_flags(flags, cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess);
    Event& created = device.events.emplace_back();
    created.timed = !(flags & cudaEventDisableTiming);
    result(event) = reinterpret_cast<cudaEvent_t>(&created);
  });
}

cudaError_t cudaEventCreate(cudaEvent_t* event) { return cudaEventCreateWithFlags(event, 0); }

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return api(__func__, [&](Device& device) { event_of(device, event).destroyed = true; });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return api(__func__, [&](Device& device) {
    Event& found = event_of(device, event);
    found.recorded = device.queue.push(stream_of(device, stream), {no_time});
  });
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned /*flags*/) {
  return cudaEventRecord(event, stream);
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return waiting(__func__,
                 [&](Device& device) { device.queue.wait(event_of(device, event).recorded); });
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  return api(__func__, [&](Device& device) {
    require_ready(device.queue.poll(event_of(device, event).recorded));
  });
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t stop) {
  return api(__func__, [&](Device& device) {
    const Event& first = event_of(device, start);
    const Event& last = event_of(device, stop);
    if (!first.recorded || !last.recorded)
      throw Refusal{cudaErrorInvalidResourceHandle, "one of the events has not been recorded"};
    if (!first.timed || !last.timed)
      throw Refusal{cudaErrorInvalidResourceHandle,
                    "one of the events was created with cudaEventDisableTiming"};
    require_ready(device.queue.poll(last.recorded) && device.queue.poll(first.recorded));
    result(milliseconds) = float((last.recorded->finished_at - first.recorded->finished_at) / 1e3);
  });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  return api(__func__, [&](Device& device) {
    stream_of(device, stream);
    result(status) = cudaStreamCaptureStatusNone;
  });
}

cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long* id) {
  return api(__func__, [&](Device& device) { result(id) = stream_of(device, stream).index + 1; });
}
