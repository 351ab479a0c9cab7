// Streams and waiting.
#include <algorithm>

#include "runtime/graphs/capture.hpp"
#include "runtime/waiting.hpp"

namespace lab::runtime {
namespace {

constexpr int highest_priority = -5;

Stream& awaited_stream(Device& device, cudaStream_t handle) {
  Stream& stream = find_stream(device, handle);
  check_apart_from_captures(stream);
  if (stream.capture)
    stream.capture->invalidate(cudaErrorStreamCaptureUnsupported, Id::wait_in_capture);
  check_safe_in_captures();
  return stream;
}

const Stream& queried_stream(Device& device, cudaStream_t handle) {
  const Stream& stream = find_stream(device, handle);
  check_not_captured(stream, "Ask before the capture.");
  return stream;
}

cudaError_t creating_stream(const char* name, cudaStream_t* stream, unsigned flags, int priority) {
  return api(name, [&](Device& device) {
    check_flags(flags, cudaStreamNonBlocking, "cudaStreamDefault or cudaStreamNonBlocking");
    Stream& created = device.queue.create_stream(device.ordinal, !(flags & cudaStreamNonBlocking));
    created.attributes[cudaLaunchAttributePriority].priority =
        std::clamp(priority, highest_priority, 0);
    result(stream) = reinterpret_cast<cudaStream_t>(&created);
  });
}

}  // namespace
}  // namespace lab::runtime

using namespace lab::runtime;

cudaError_t cudaDeviceSynchronize() {
  return api(__func__, [](Device& device) {
    check_none_captured(device.ordinal);
    synchronize(device, device.queue.ends(device.ordinal));
  });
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
  return api(__func__, [&](Device& device) {
    result(priority) = find_stream(device, stream).attributes[cudaLaunchAttributePriority].priority;
  });
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned* flags) {
  return api(__func__, [&](Device& device) {
    result(flags) =
        queried_stream(device, stream).blocking ? cudaStreamDefault : cudaStreamNonBlocking;
  });
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return api(__func__, [&](Device& device) {
    Stream& found = find_stream(device, stream);
    if (!device.queue.find(stream))
      throw Refusal{cudaErrorInvalidResourceHandle, Id::default_stream_destroyed};
    if (found.capture && found.capture->streams.front() == &found) found.capture->end();
    found.destroyed = true;
  });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return api(__func__, [&](Device& device) {
    const Stream& found = awaited_stream(device, stream);
    synchronize(device.process.device(found.device), device.queue.ends_of(found));
  });
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  return api(__func__, [&](Device& device) {
    const Stream& found = awaited_stream(device, stream);
    require_ready(device.process.device(found.device), device.queue.ends_of(found));
  });
}

#if CUDART_VERSION >= 12080
cudaError_t cudaStreamGetDevice(cudaStream_t stream, int* ordinal) {
  return api(__func__,
             [&](Device& device) { result(ordinal) = queried_stream(device, stream).device; });
}
#endif

cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long* id) {
  return api(__func__,
             [&](Device& device) { result(id) = queried_stream(device, stream).index + 1; });
}
