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
  throw Refusal{cudaErrorInvalidResourceHandle, Id::no_such_event};
}

void require_ready(Device& device, const std::vector<Ticket>& ends) {
  device.process.take_turn(HostThreads::wait);
  if (!std::ranges::all_of(ends, [&](const Ticket& end) { return device.queue.poll(end); }))
    throw NotReady{};
}

void synchronize(Device& device, const std::vector<Ticket>& ends) {
  const double before = device.process.request().busy_us;
  device.wait(ends);
  if (device.process.request().busy_us > before) device.spend(timing::host_wait_us);
}

// The one flag that an event's record or wait has is for a stream that a graph is capturing.
void check_not_external(unsigned flags) {
  check_flags(flags, cudaEventRecordExternal, "only 0, outside a graph's capture");
  if (flags != 0) throw Refusal{cudaErrorIllegalState, Id::external_event};
}

cudaError_t creating_stream(const char* name, cudaStream_t* stream, unsigned flags, int priority) {
  return api(name, [&](Device& device) {
    check_flags(flags, cudaStreamNonBlocking, "cudaStreamDefault or cudaStreamNonBlocking");
    Stream& created = device.queue.create_stream(!(flags & cudaStreamNonBlocking));
    created.priority = std::clamp(priority, highest_priority, 0);
    result(stream) = reinterpret_cast<cudaStream_t>(&created);
  });
}

cudaError_t creating_event(const char* name, cudaEvent_t* event, unsigned flags) {
  return api(name, [&](Device& device) {
    check_flags(flags, cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess,
                "cudaEventDefault, or any of cudaEventBlockingSync, cudaEventDisableTiming and "
                "cudaEventInterprocess");
    check_combination(!(flags & cudaEventInterprocess) || (flags & cudaEventDisableTiming), flags,
                      "cudaEventDisableTiming with cudaEventInterprocess");
    Event& created = device.events.emplace_back();
    created.timed = !(flags & cudaEventDisableTiming);
    result(event) = reinterpret_cast<cudaEvent_t>(&created);
  });
}

}  // namespace
}  // namespace lab::runtime

using namespace lab::runtime;

cudaError_t cudaDeviceSynchronize() {
  return api(__func__, [](Device& device) { synchronize(device, device.queue.ends()); });
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority) {
  return creating_stream(__func__, stream, flags, priority);
}
cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return creating_stream(__func__, stream, flags, 0);
}
cudaError_t cudaStreamCreate(cudaStream_t* stream) {
  return creating_stream(__func__, stream, 0, 0);
}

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
      throw Refusal{cudaErrorInvalidResourceHandle, Id::default_stream_destroyed};
    found.destroyed = true;
  });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return api(__func__, [&](Device& device) {
    synchronize(device, device.queue.ends_of(stream_of(device, stream)));
  });
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  return api(__func__, [&](Device& device) {
    require_ready(device, device.queue.ends_of(stream_of(device, stream)));
  });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  return api(__func__, [&](Device& device) {
    check_not_external(flags);
    device.queue.push(stream_of(device, stream), {Marker{}}, event_of(device, event).recorded);
  });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  return creating_event(__func__, event, flags);
}
cudaError_t cudaEventCreate(cudaEvent_t* event) { return creating_event(__func__, event, 0); }

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return api(__func__, [&](Device& device) { event_of(device, event).destroyed = true; });
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
  return api(flags != 0 ? __func__ : "cudaEventRecord", [&](Device& device) {
    check_not_external(flags);
    Event& found = event_of(device, event);
    found.recorded = device.queue.push(stream_of(device, stream), {Marker{}});
  });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return cudaEventRecordWithFlags(event, stream, 0);
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return api(__func__,
             [&](Device& device) { synchronize(device, {event_of(device, event).recorded}); });
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  return api(__func__,
             [&](Device& device) { require_ready(device, {event_of(device, event).recorded}); });
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t stop) {
  return api(__func__, [&](Device& device) {
    const Event& first = event_of(device, start);
    const Event& last = event_of(device, stop);
    if (!first.recorded || !last.recorded)
      throw Refusal{cudaErrorInvalidResourceHandle, Id::event_not_recorded};
    if (!first.timed || !last.timed)
      throw Refusal{cudaErrorInvalidResourceHandle, Id::event_not_timed};
    const Ticket from = first.recorded;
    const Ticket to = last.recorded;
    // Polling moves work on, which must never save a program that asks only once.
    if (UnreadyTimings& unready = device.process.request().unready_timings;
        !(from->started && to->started) && !unready.has_failed(*from, *to)) {
      unready.failed(*from, *to);
      throw NotReady{};
    }
    require_ready(device, {to, from});
    device.process.request().unready_timings.succeeded(*from, *to);
    result(milliseconds) = float((to->finished_at - from->finished_at) / 1e3);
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
