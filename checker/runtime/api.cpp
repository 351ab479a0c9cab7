// The shared part of every call, and the functions about errors.
#include "runtime/api.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "analyses/describe.hpp"
#include "ptx/error.hpp"
#include "runtime/reporter.hpp"
#include "timing/estimate.hpp"

namespace lab::runtime {
namespace {

struct ErrorText {
  int code;
  const char* name;
  const char* description;
};

// Asked of the real runtime when the lab is built.
constexpr std::array error_texts{
#include "error_texts.inc"
};

ErrorText text_of(cudaError_t error) {
  const auto* found = std::ranges::find(error_texts, int(error), &ErrorText::code);
  constexpr const char* unknown = "unrecognized error code";
  return found != error_texts.end() ? *found : ErrorText{error, unknown, unknown};
}

void report_refusal(Device& device, const char* name, const Refusal& refusal, bool is_launch) {
  if (refusal.code == cudaErrorNotReady) return;
  analyses::Finding finding{is_launch ? "launch-error" : "api-error",
                            is_launch ? "a launch that failed" : fmt::format("{} failed", name),
                            fmt::format("{} fails with {}: {}.", is_launch ? "The launch" : name,
                                        text_of(refusal.code).name, refusal.why),
                            refusal.advice,
                            {{"", {}, host_stack()}}};
  if (refusal.about) analyses::add_origin(finding, *refusal.about);
  device.report(finding);
}

}  // namespace

cudaError_t& last_error() {
  thread_local cudaError_t error = cudaSuccess;
  return error;
}

cudaError_t api(const char* name, const std::function<void(Device&)>& body, CallKind kind) {
  Device& device = Device::get();
  const std::lock_guard lock(device.mutex);
  const auto failed = [&] { return kind == CallKind::query ? cudaSuccess : device.sticky_error; };
  const double start_us = device.queue.now();
  device.queue.advance(kind == CallKind::launch ? timing::launch_call_us : timing::call_us);
  const std::size_t place = device.call.calls++;
  const cudaError_t injected =
      kind == CallKind::query ? cudaSuccess : device.call.injection.at(place);
  if (kind == CallKind::launch) device.call.wall_clock_ahead_us += device.call.wall_clock_step_us;
  cudaError_t error = failed();
  try {
    if (device.queue.running())
      throw Refusal{
          cudaErrorNotPermitted, "a stream's host function must make no CUDA call",
          "Let it note what is to be done, and make the call after waiting for the stream."};
    if (error == cudaSuccess && (injected == cudaSuccess || kind == CallKind::release))
      body(device);
    error = injected != cudaSuccess ? injected : failed();
  } catch (const Refusal& refusal) {
    report_refusal(device, name, refusal, kind == CallKind::launch);
    error = refusal.code;
  } catch (const sim::Unsupported& unsupported) {
    report_unsupported(unsupported.what(), {"", unsupported.lines, host_stack()});
  } catch (const ptx::Error& unreadable) {
    report_unsupported(fmt::format("this program's PTX ({})", unreadable.what()),
                       {"", {}, host_stack()});
  }
  if (error != cudaSuccess && error != cudaErrorNotReady) last_error() = error;
  if (device.on_timeline())
    report_call(name, start_us, device.queue.now(), error, injected != cudaSuccess);
  return error;
}

cudaError_t noted(const char* name, cudaError_t result) {
  Device& device = Device::get();
  const std::lock_guard lock(device.mutex);
  const double start_us = device.queue.now();
  device.queue.advance(timing::call_us);
  ++device.call.calls;
  if (device.on_timeline()) report_call(name, start_us, device.queue.now(), result, false);
  return result;
}

void check_flags(unsigned flags, unsigned known) {
  if (flags & ~known)
    throw Refusal{cudaErrorInvalidValue, fmt::format("it has no flag {:#x}", flags & ~known)};
}

void refuse_if_registered(const Device& device, const void* pointer) {
  if (device.is_registered(pointer))
    report_unsupported("mapping registered host memory", {"", {}, host_stack()});
}

Stream& stream_of(Device& device, cudaStream_t handle) {
  if (!handle || handle == cudaStreamLegacy) return device.queue.default_stream();
  if (handle == cudaStreamPerThread) {
    thread_local Stream& own = device.queue.create_stream(true);
    return own;
  }
  if (Stream* stream = device.queue.find(handle)) return *stream;
  throw Refusal{cudaErrorInvalidResourceHandle,
                "the stream was never created, or has been destroyed"};
}

Symbol& symbol_of(Device& device, const void* host_address, cudaError_t otherwise) {
  const auto found = device.symbols.find(host_address);
  if (found == device.symbols.end())
    throw Refusal{otherwise,
                  "that is not a kernel, a __device__ variable or a __constant__ variable",
                  "Pass it by its own name: not its address, and not a string."};
  return found->second;
}

}  // namespace lab::runtime

using namespace lab::runtime;

cudaError_t cudaGetLastError() { return noted(__func__, std::exchange(last_error(), cudaSuccess)); }
cudaError_t cudaPeekAtLastError() { return noted(__func__, last_error()); }
const char* cudaGetErrorName(cudaError_t error) { return text_of(error).name; }
const char* cudaGetErrorString(cudaError_t error) { return text_of(error).description; }
