// Copying and filling.
#include "runtime/allocation.hpp"
#include "runtime/copies.hpp"
#include "runtime/graphs/capture.hpp"
#include "runtime/memsets.hpp"
#include "timing/host_costs.hpp"

namespace lab::runtime {
namespace {

using sim::Region;
using Async = std::optional<cudaStream_t>;  // Nothing for a call without "Async".

// A call without "Async" that reaches another card from a card takes turns with all work of both.
Cards cards_between(const Stream& stream, std::initializer_list<End> ends) {
  Cards cards = Cards{}.set(stream.device);
  for (const End& end : ends)
    if (const int card = card_of(end.region); card != Placement::anywhere) cards.set(card);
  return cards.count() > 1 ? cards : Cards{};
}

void queue_copy(Device& device, Stream& stream, Copy work, bool is_async) {
  const auto [to, from, shape, unstaged] = work;
  // Ordinary host memory is read before the call returns, and written before it returns too.
  const bool within_device = to.hidden_from_host() && from.hidden_from_host();
  const bool within_host = !to.on_device() && !from.on_device();
  const bool waits = to.pageable() || within_host || (!is_async && !within_device);
  if (from.pageable() && !waits) work.stage();
  const Ticket ticket =
      device.submit(stream, work, waits ? std::vector<Span>{} : host_memory_of({to, from}, shape),
                    within_device && !is_async ? cards_between(stream, {to, from}) : Cards{});
  if (!waits) return;
  device.process.take_turn(HostThreads::wait);
  if (from.pageable() && to.hidden_from_host() && stream.is_default)
    device.queue.wait_until_staged(ticket);
  else
    device.queue.wait(ticket);
  device.spend(timing::host_wait_us);
}

void copy(Device& device, const cudaMemcpy3DParms& request, Async async) {
  Stream& stream = stream_of(device, async.value_or(nullptr));
  if (!async) check_not_captured(stream, "Use the Async call, which a graph can record.");
  const std::vector<Copy> slices = slices_of(device, request, stream.capture != nullptr);
  if (stream.capture && !slices.empty()) return capture_node(stream, CopyNode{request, slices});
  for (const Copy& slice : slices) queue_copy(device, stream, slice, async.has_value());
}

cudaError_t copying(const char* name, const cudaMemcpy3DParms& request, Async async = {}) {
  return api(name, [&](Device& device) { copy(device, request, async); });
}

// With one address space, the pointer itself says which card it is on.
void check_peer_end(Device& device, const void* pointer, int named, const char* end) {
  const Region* region = device.region_near(pointer);
  require(!pointer || region, "it copies between devices, and is given host memory");
  if (const int owner = card_of(region); owner != Placement::anywhere && owner != named)
    device.process.diagnose({.id = Id::peer_copy_names_wrong_device,
                             .arguments = {{"end", end},
                                           {"named", std::to_string(named)},
                                           {"owner", std::to_string(owner)}},
                             .sites = {calling_site()}});
}

void copy_between(Device& device, const cudaMemcpy3DParms& request, int to, int from, Async async) {
  check_device(to);
  check_device(from);
  check_not_captured(stream_of(device, async.value_or(nullptr)),
                     "Use cudaMemcpyAsync, which also copies between devices.");
  check_peer_end(device, request.dstPtr.ptr, to, "destination");
  check_peer_end(device, request.srcPtr.ptr, from, "source");
  copy(device, request, async);
}

cudaError_t copying_between(const char* name, const cudaMemcpy3DPeerParms* given, Async async) {
  return api(name, [&](Device& device) {
    const cudaMemcpy3DPeerParms& p = result(given);
    copy_between(device,
                 {p.srcArray, p.srcPos, p.srcPtr, p.dstArray, p.dstPos, p.dstPtr, p.extent,
                  cudaMemcpyDefault},
                 p.dstDevice, p.srcDevice, async);
  });
}

// Filling no bytes is legal, so the value must look like a size: the buffer's own, or no byte.
bool is_size(Device& device, const void* pointer, int value) {
  const auto address = reinterpret_cast<sim::Address>(pointer);
  const Region* region = device.machine.memory.near(address);
  return region && value > 1 && region->holds(address, value) &&
         (value > UINT8_MAX || !region->holds(address, std::size_t(value) + 1));
}

void fill(Device& device, void* pointer, std::size_t pitch, int value, Shape shape, Async async) {
  Stream& stream = stream_of(device, async.value_or(nullptr));
  if (pitch == 0 && shape.width == 0 && is_size(device, pointer, value))
    device.process.diagnose(swapped_memset(value, shape.width, host_stack()));
  if (shape.width == 0 || shape.height == 0) return;
  cudaMemsetParams request{pointer, pitch, unsigned(value), 1, shape.width, shape.height};
  const Fill work = fill_of(device, request, stream.capture != nullptr);
  request.value = std::uint8_t(value);
  if (stream.capture) return capture_node(stream, FillNode{request, work});
  const Ticket ticket = device.submit(stream, work, host_memory_of({work.to}, shape),
                                      async ? Cards{} : cards_between(stream, {work.to}));
  if (work.to.region->host_can_read() && !async) device.wait({ticket});
}

cudaError_t filling(const char* name, const cudaPitchedPtr& to, int value, cudaExtent extent,
                    Async async = {}) {
  return api(name, [&](Device& device) {
    for (std::size_t z = 0; z < extent.depth; ++z)
      fill(device, slice_at(to, {}, z), to.pitch, value, {extent.width, extent.height}, async);
  });
}

}  // namespace
}  // namespace lab::runtime

using namespace lab::runtime;

cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  return copying(__func__, flat_copy(to, from, bytes, kind));
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return copying(__func__, flat_copy(to, from, bytes, kind), stream);
}

cudaError_t cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                         size_t width, size_t height, cudaMemcpyKind kind) {
  return copying(__func__, rows_copy(to, to_pitch, from, from_pitch, {width, height}, kind));
}

cudaError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                              size_t width, size_t height, cudaMemcpyKind kind,
                              cudaStream_t stream) {
  return copying(__func__, rows_copy(to, to_pitch, from, from_pitch, {width, height}, kind),
                 stream);
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* request) {
  return api(__func__, [&](Device& device) { copy(device, result(request), {}); });
}

cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* request, cudaStream_t stream) {
  return api(__func__, [&](Device& device) { copy(device, result(request), stream); });
}

cudaError_t cudaMemcpyPeer(void* to, int to_device, const void* from, int from_device,
                           size_t bytes) {
  return api(__func__, [&](Device& device) {
    copy_between(device, flat_copy(to, from, bytes, cudaMemcpyDefault), to_device, from_device, {});
  });
}

cudaError_t cudaMemcpyPeerAsync(void* to, int to_device, const void* from, int from_device,
                                size_t bytes, cudaStream_t stream) {
  return api(__func__, [&](Device& device) {
    copy_between(device, flat_copy(to, from, bytes, cudaMemcpyDefault), to_device, from_device,
                 stream);
  });
}

cudaError_t cudaMemcpy3DPeer(const cudaMemcpy3DPeerParms* request) {
  return copying_between(__func__, request, {});
}

cudaError_t cudaMemcpy3DPeerAsync(const cudaMemcpy3DPeerParms* request, cudaStream_t stream) {
  return copying_between(__func__, request, stream);
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, size_t bytes, size_t offset,
                               cudaMemcpyKind kind) {
  return api(__func__, [&](Device& device) {
    copy(device, copy_to_symbol(device, symbol, from, bytes, offset, kind), {});
  });
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, size_t bytes,
                                    size_t offset, cudaMemcpyKind kind, cudaStream_t stream) {
  return api(__func__, [&](Device& device) {
    copy(device, copy_to_symbol(device, symbol, from, bytes, offset, kind), stream);
  });
}

cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, size_t bytes, size_t offset,
                                 cudaMemcpyKind kind) {
  return api(__func__, [&](Device& device) {
    copy(device, copy_from_symbol(device, to, symbol, bytes, offset, kind), {});
  });
}

cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, size_t bytes, size_t offset,
                                      cudaMemcpyKind kind, cudaStream_t stream) {
  return api(__func__, [&](Device& device) {
    copy(device, copy_from_symbol(device, to, symbol, bytes, offset, kind), stream);
  });
}

cudaError_t cudaGetSymbolAddress(void** pointer, const void* symbol) {
  return api(__func__,
             [&](Device& device) { result(pointer) = pointer_to(variable_of(device, symbol)); });
}

cudaError_t cudaGetSymbolSize(size_t* size, const void* symbol) {
  return api(__func__, [&](Device& device) { result(size) = variable_of(device, symbol).size; });
}

cudaError_t cudaMemset(void* to, int value, size_t bytes) {
  return filling(__func__, {to, bytes, bytes, 1}, value, {bytes, 1, 1});
}

cudaError_t cudaMemsetAsync(void* to, int value, size_t bytes, cudaStream_t stream) {
  return filling(__func__, {to, bytes, bytes, 1}, value, {bytes, 1, 1}, stream);
}

cudaError_t cudaMemset2D(void* to, size_t pitch, int value, size_t width, size_t height) {
  return filling(__func__, {to, pitch, width, height}, value, {width, height, 1});
}

cudaError_t cudaMemset2DAsync(void* to, size_t pitch, int value, size_t width, size_t height,
                              cudaStream_t stream) {
  return filling(__func__, {to, pitch, width, height}, value, {width, height, 1}, stream);
}

cudaError_t cudaMemset3D(cudaPitchedPtr to, int value, cudaExtent extent) {
  return filling(__func__, to, value, extent);
}

cudaError_t cudaMemset3DAsync(cudaPitchedPtr to, int value, cudaExtent extent,
                              cudaStream_t stream) {
  return filling(__func__, to, value, extent, stream);
}
