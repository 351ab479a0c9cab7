// Events.
#include "runtime/graphs/capture.hpp"
#include "runtime/waiting.hpp"

namespace lab::runtime {
namespace {

// The one flag of an event's record or wait makes a node of it, in a stream that is being captured.
bool is_external(const Stream& stream, unsigned flags) {
  check_flags(flags, cudaEventRecordExternal, "only 0, outside a graph's capture");
  if (flags != 0 && !stream.capture) throw Refusal{cudaErrorIllegalState, Id::external_event};
  return flags != 0;
}

void check_not_in_capture(const Event& event) {
  if (event.capture)
    throw Refusal{event.capture->ended ? cudaErrorInvalidValue : cudaErrorCapturedEvent,
                  Id::captured_event};
}

const Event& awaited_event(cudaEvent_t handle) {
  const Event& event = event_of(handle);
  if (event.capture) event.capture->invalidated = true;
  check_not_in_capture(event);
  check_safe_in_captures();
  return event;
}

cudaError_t creating_event(const char* name, cudaEvent_t* event, unsigned flags) {
  return api(name, [&](Device& device) {
    check_flags(flags, cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess,
                "cudaEventDefault, or any of cudaEventBlockingSync, cudaEventDisableTiming and "
                "cudaEventInterprocess");
    check_combination(!(flags & cudaEventInterprocess) || (flags & cudaEventDisableTiming), flags,
                      "cudaEventDisableTiming with cudaEventInterprocess");
    Event& created = Event::hold();
    created.device = device.ordinal;
    created.timed = !(flags & cudaEventDisableTiming);
    result(event) = created.handle;
  });
}

}  // namespace
}  // namespace lab::runtime

using namespace lab::runtime;

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  return creating_event(__func__, event, flags);
}
cudaError_t cudaEventCreate(cudaEvent_t* event) { return creating_event(__func__, event, 0); }

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return api(__func__, [&](Device&) { event_of(event).destroy(); });
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t handle, cudaStream_t in, unsigned flags) {
  return api(flags != 0 ? __func__ : "cudaEventRecord", [&](Device& device) {
    Stream& stream = stream_of(device, in);
    const bool is_node = is_external(stream, flags);
    Event& event = event_of(handle);
    if (event.device != stream.device)
      throw Refusal{
          cudaErrorInvalidResourceHandle,
          Id::event_of_another_device,
          {{"owner", std::to_string(event.device)}, {"device", std::to_string(stream.device)}}};
    if (is_node) return capture_node(stream, RecordNode{event.shared_from_this()});
    event.capture = stream.capture;
    event.nodes = stream.frontier;
    if (!stream.capture) event.recorded = device.queue.push(stream, {Marker{}});
  });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return cudaEventRecordWithFlags(event, stream, 0);
}

cudaError_t cudaStreamWaitEvent(cudaStream_t in, cudaEvent_t handle, unsigned flags) {
  return api(__func__, [&](Device& device) {
    Stream& stream = stream_of(device, in);
    const bool is_node = is_external(stream, flags);
    Event& event = event_of(handle);
    if (is_node) return capture_node(stream, WaitNode{event.shared_from_this()});
    if (stream.capture || event.capture) return capture_wait(stream, event);
    device.queue.push(stream, {.operation = Marker{}, .after = {event.recorded}});
  });
}

cudaError_t cudaEventSynchronize(cudaEvent_t handle) {
  return api(__func__, [&](Device& device) {
    const Event& event = awaited_event(handle);
    synchronize(device.process.device(event.device), {event.recorded});
  });
}

cudaError_t cudaEventQuery(cudaEvent_t handle) {
  return api(__func__, [&](Device& device) {
    const Event& event = awaited_event(handle);
    require_ready(device.process.device(event.device), {event.recorded});
  });
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t stop) {
  return api(__func__, [&](Device& device) {
    const Event& first = event_of(start);
    const Event& last = event_of(stop);
    check_not_in_capture(first);
    check_not_in_capture(last);
    if (first.device != last.device)
      throw Refusal{
          cudaErrorInvalidResourceHandle,
          Id::events_of_two_devices,
          {{"first", std::to_string(first.device)}, {"last", std::to_string(last.device)}}};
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
      throw ErrorCode{cudaErrorNotReady};
    }
    require_ready(device, {to, from});
    device.process.request().unready_timings.succeeded(*from, *to);
    result(milliseconds) = float((to->finished_at - from->finished_at) / 1e3);
  });
}
