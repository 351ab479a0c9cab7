// Host functions, which take their turn in a stream.
#include "runtime/graphs/capture.hpp"

using namespace lab::runtime;

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
  return api(__func__, [&](Device& device) {
    Stream& found = stream_of(device, stream);
    if (!function) throw Refusal{cudaErrorInvalidValue, Id::null_argument};
    if (found.capture) return capture_node(found, HostNode{{function, data}});
    device.submit(found, HostFunction{function, data});
  });
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void* data,
                                  unsigned flags) {
  return api(__func__, [&](Device& device) {
    check_flags(flags);
    if (!callback) throw Refusal{cudaErrorInvalidValue, Id::null_argument};
    Stream& found = stream_of(device, stream);
    check_not_captured(found, "Use cudaLaunchHostFunc, which a graph can record.");
    device.submit(found, StreamCallback{callback, stream, data});
  });
}
