// The shared part of every call, and the functions about errors.
#include "runtime/api.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "analyses/describe.hpp"
#include "ptx/error.hpp"
#include "runtime/graphs/capture.hpp"
#include "runtime/reporter.hpp"
#include "timing/host_costs.hpp"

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

// A few checks serve launches and other calls alike.
Id for_a_launch(Id why) {
  switch (why) {
    case Id::call_in_host_function: return Id::launch_in_host_function;
    case Id::no_such_stream: return Id::launch_in_no_stream;
    case Id::no_such_symbol: return Id::launch_of_no_kernel;
    case Id::default_stream_in_capture: return Id::launch_outside_capture;
    default: return why;
  }
}

void report_refusal(Process& process, const char* name, const Refusal& refusal, CallKind kind) {
  protocol::Diagnostic diagnostic{
      .id = kind == CallKind::launch ? for_a_launch(refusal.why) : refusal.why,
      .advice = refusal.advice,
      .arguments = refusal.arguments,
      .sites = {calling_site()}};
  diagnostic.sites.insert(diagnostic.sites.end(), refusal.sites.begin(), refusal.sites.end());
  diagnostic.arguments.insert({{"call", name}, {"error", text_of(refusal.code).name}});
  if (refusal.about) {
    diagnostic.element = {refusal.about->name};
    analyses::add_origin(diagnostic, *refusal.about);
  }
  process.diagnose(diagnostic);
}

void report_call(Process& process, const char* name, double start_us, int error, bool injected) {
  if (!process.request().takes_event()) return;
  report(protocol::Event{.name = name,
                         .start_us = start_us,
                         .end_us = process.device().queue.now(),
                         .site = calling_site(),
                         .error = error,
                         .injected = injected});
}

}  // namespace

cudaError_t& last_error() {
  thread_local cudaError_t error = cudaSuccess;
  return error;
}

cudaError_t api(const char* name, const std::function<void(Device&)>& body, CallKind kind) {
  const RuntimeLock lock;
  Process& process = Process::get();
  Device& device = process.device();
  const bool is_query = kind == CallKind::query;
  if (!is_query && !device.queue.running()) process.take_turn(HostThreads::call);
  const auto failed = [&] { return is_query ? cudaSuccess : device.sticky_error; };
  const double start_us = device.queue.now();
  device.queue.advance(kind == CallKind::launch ? timing::launch_call_us : timing::call_us);
  Request& request = process.request();
  const auto injected = is_query ? cudaSuccess : cudaError_t(request.injected_error());
  ++request.calls;
  if (kind == CallKind::launch) request.wall_clock_ahead_us += request.options.wall_clock_step_us;
  cudaError_t error = failed();
  try {
    if (device.queue.running()) throw Refusal{cudaErrorNotPermitted, Id::call_in_host_function};
    if (error == cudaSuccess && (injected == cudaSuccess || kind == CallKind::release))
      body(device);
    error = injected != cudaSuccess ? injected : failed();
  } catch (const ErrorCode& thrown) {
    error = thrown.code;
  } catch (const Refusal& refusal) {
    report_refusal(process, name, refusal, kind);
    error = refusal.code;
  } catch (const sim::Unsupported& unsupported) {
    stop(protocol::Unsupported{unsupported.what(), {"", unsupported.lines, host_stack()}});
  } catch (const ptx::Error& unreadable) {
    report_unsupported(fmt::format("this program's PTX ({})", unreadable.what()));
  }
  if (error != cudaSuccess && error != cudaErrorNotReady) last_error() = error;
  report_call(process, name, start_us, error, injected != cudaSuccess);
  return error;
}

cudaError_t noted(const char* name, cudaError_t result) {
  const RuntimeLock lock;
  Process& process = Process::get();
  const double start_us = process.device().queue.now();
  process.device().queue.advance(timing::call_us);
  ++process.request().calls;
  report_call(process, name, start_us, result, false);
  return result;
}

void check_flags(unsigned flags, unsigned known, const char* names) {
  if (flags & ~known)
    throw Refusal{cudaErrorInvalidValue,
                  Id::unknown_flag,
                  {{"flags", fmt::format("{:#x}", flags & ~known)}, {"known", names}}};
}

void check_combination(bool is_allowed, unsigned flags, const char* needed) {
  if (!is_allowed)
    throw Refusal{cudaErrorInvalidValue,
                  Id::conflicting_flags,
                  {{"flags", fmt::format("{:#x}", flags)}, {"needed", needed}}};
}

void check_enum(int value, int first, int last, const char* type) {
  if (value < first || value > last)
    throw Refusal{cudaErrorInvalidValue,
                  Id::unknown_value,
                  {{"value", std::to_string(value)}, {"type", type}}};
}

void check_range(long long value, long long least, long long most, const char* what) {
  if (value < least || value > most)
    throw Refusal{cudaErrorInvalidValue,
                  Id::value_out_of_range,
                  {{"what", what},
                   {"value", std::to_string(value)},
                   {"least", std::to_string(least)},
                   {"most", std::to_string(most)}}};
}

void check_device(int ordinal, cudaError_t otherwise) {
  Process& process = Process::get();
  if (ordinal >= 0 && ordinal < process.device_count()) return;
  Refusal refusal{otherwise, Id::no_such_device, {{"device", std::to_string(ordinal)}}};
  if (process.request().subject == Request::program && process.device_count() == 1 && ordinal > 0 &&
      ordinal < most_cards)
    refusal.advice = protocol::Advice::more_devices;
  throw refusal;
}

void refuse_if_registered(Device& device, const void* pointer) {
  if (device.process.is_registered(pointer) && !device.region_near(pointer))
    report_unsupported("mapping registered host memory in a lesson");
}

bool& per_thread_default() {
  thread_local bool is_set = false;
  return is_set;
}

Stream& find_stream(Device& device, cudaStream_t handle) {
  if (!handle) handle = per_thread_default() ? cudaStreamPerThread : cudaStreamLegacy;
  if (handle == cudaStreamLegacy) return device.default_stream();
  if (handle == cudaStreamPerThread) {
    thread_local std::array<Stream*, most_cards> streams{};
    Stream*& own = streams[device.ordinal];
    if (!own) own = &device.queue.create_stream(device.ordinal, true);
    return *own;
  }
  if (Stream* stream = device.queue.find(handle)) return *stream;
  throw Refusal{cudaErrorInvalidResourceHandle, Id::no_such_stream};
}

Stream& stream_of(Device& device, cudaStream_t handle) {
  Stream& stream = find_stream(device, handle);
  check_apart_from_captures(stream);
  if (stream.capture && stream.capture->invalidated)
    throw ErrorCode{cudaErrorStreamCaptureInvalidated};
  return stream;
}

Event& event_of(cudaEvent_t handle) {
  if (Event* event = Event::find(handle)) return *event;
  throw Refusal{cudaErrorInvalidResourceHandle, Id::no_such_event};
}

const Symbol& symbol_of(const Device& device, const void* host_address, cudaError_t otherwise) {
  const auto found = device.process.symbols.find(host_address);
  if (found == device.process.symbols.end()) throw Refusal{otherwise, Id::no_such_symbol};
  return found->second;
}

}  // namespace lab::runtime

using namespace lab::runtime;

cudaError_t cudaGetLastError() { return noted(__func__, std::exchange(last_error(), cudaSuccess)); }
cudaError_t cudaPeekAtLastError() { return noted(__func__, last_error()); }
const char* cudaGetErrorName(cudaError_t error) { return text_of(error).name; }
const char* cudaGetErrorString(cudaError_t error) { return text_of(error).description; }
