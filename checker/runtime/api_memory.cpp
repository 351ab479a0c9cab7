// Allocating, pinning and freeing.
#include <fmt/format.h>

#include "protocol/card.hpp"
#include "runtime/api.hpp"
#include "runtime/reporter.hpp"
#include "timing/estimate.hpp"

namespace lab::runtime {
namespace {

using sim::Region;

constexpr std::size_t pitch_alignment = 512;

void* allocate(Device& device, Region::Kind kind, std::size_t size) {
  if (size == 0) return nullptr;
  sim::Memory& memory = device.machine.memory;
  try {
    if (size > protocol::card::memory_bytes - memory.bytes_in_use()) throw std::bad_alloc();
    Region& region = memory.allocate(kind, size);
    region.allocated_at = host_stack();
    return reinterpret_cast<void*>(region.base);  // NOLINT(performance-no-int-to-ptr)
  } catch (const std::bad_alloc&) {
    throw Refusal{cudaErrorMemoryAllocation,
                  fmt::format("there is no room for {} more bytes, with {} in use", size,
                              memory.bytes_in_use()),
                  "Check how the size is worked out, and that earlier buffers are freed."};
  }
}

cudaError_t allocating(const char* name, void** pointer, Region::Kind kind, std::size_t size,
                       unsigned flags = 0, unsigned known_flags = 0) {
  return api(name, [&](Device& device) {
    check_flags(flags, known_flags);
    result(pointer) = allocate(device, kind, size);
    device.spend(timing::allocation_us);
  });
}

// Checks that the pointer can be freed, and notes where that was asked for.
Region& claim(Device& device, void* pointer, bool pinned) {
  const auto address = reinterpret_cast<sim::Address>(pointer);
  Region* region = device.machine.memory.near(address);
  if (!region || !region->is_allocation())
    throw Refusal{cudaErrorInvalidValue, "the pointer did not come from a CUDA allocation",
                  "Memory from new or malloc is freed with delete or free."};
  if (region->freed || !region->freed_at.empty())
    throw Refusal{
        cudaErrorInvalidValue, "the buffer has been freed already",
        "Free each buffer once. An object that frees in its destructor must not be copied.",
        region};
  if (region->base != address)
    throw Refusal{cudaErrorInvalidValue, "the pointer is not the start of its buffer",
                  "Free the very pointer that the allocation gave.", region};
  if (pinned != (region->kind == Region::pinned))
    throw Refusal{cudaErrorInvalidValue, "the buffer is of another kind",
                  "cudaFree goes with cudaMalloc, and cudaFreeHost with cudaMallocHost.", region};
  region->freed_at = host_stack();
  return *region;
}

cudaError_t freeing(const char* name, void* pointer, bool pinned) {
  return api(
      name,
      [&](Device& device) {
        if (!pointer) return;
        const Region* region = device.machine.memory.near(reinterpret_cast<sim::Address>(pointer));
        if (!region || !allocation_of(*region)) device.queue.wait_for_all();
        device.machine.memory.free(claim(device, pointer, pinned));
        device.spend(timing::allocation_us);
      },
      CallKind::release);
}

}  // namespace
}  // namespace lab::runtime

using namespace lab;
using namespace lab::runtime;

cudaError_t cudaMalloc(void** pointer, size_t size) {
  return allocating(__func__, pointer, Region::device, size);
}

cudaError_t cudaMallocHost(void** pointer, size_t size) {
  return allocating(__func__, pointer, Region::pinned, size);
}

cudaError_t cudaHostAlloc(void** pointer, size_t size, unsigned flags) {
  return allocating(__func__, pointer, Region::pinned, size, flags,
                    cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined);
}

cudaError_t cudaMallocManaged(void** pointer, size_t size, unsigned flags) {
  return allocating(__func__, pointer, Region::managed, size, flags,
                    cudaMemAttachGlobal | cudaMemAttachHost);
}

cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height) {
  const std::size_t row = sim::round_up(width, pitch_alignment);
  std::size_t size = 0;
  if (__builtin_mul_overflow(row, height, &size)) size = SIZE_MAX;
  if (pitch) *pitch = row;
  return allocating(__func__, pitch ? pointer : nullptr, Region::device, size);
}

cudaError_t cudaMallocAsync(void** pointer, size_t size, cudaStream_t stream) {
  return api(__func__, [&](Device& device) {
    Stream& queue = stream_of(device, stream);
    result(pointer) = allocate(device, Region::device, size);
    if (const Region* region = device.machine.memory.near(reinterpret_cast<sim::Address>(*pointer)))
      allocation_of(*region) = device.submit(queue, {[] { return 0.0; }, "a cudaMallocAsync"});
  });
}

cudaError_t cudaFree(void* pointer) { return freeing(__func__, pointer, false); }
cudaError_t cudaFreeHost(void* pointer) { return freeing(__func__, pointer, true); }

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t stream) {
  return api(
      __func__,
      [&](Device& device) {
        Stream& queue = stream_of(device, stream);
        if (!pointer) return;
        const auto release = [&device, &region = claim(device, pointer, false)] {
          // To another stream, freeing is as good as overwriting.
          device.machine.notify(
              &sim::Observer::on_transfer,
              sim::Transfer{nullptr, 0, &region, 0, region.size, region.freed_at});
          device.machine.memory.free(region);
          return 0.0;
        };
        device.submit(queue, {release, "a cudaFreeAsync"});
      },
      CallKind::release);
}

cudaError_t cudaHostRegister(void* pointer, size_t bytes, unsigned /*flags*/) {
  return api(__func__, [&](Device& device) {
    if (!pointer || bytes == 0) throw Refusal{cudaErrorInvalidValue, "the range is empty"};
    if (device.is_registered(pointer, bytes))
      throw Refusal{cudaErrorHostMemoryAlreadyRegistered,
                    "some of the memory is registered already"};
    device.registered.emplace(pointer, bytes);
  });
}

cudaError_t cudaHostUnregister(void* pointer) {
  return api(__func__, [&](Device& device) {
    device.queue.wait_for_all();
    if (device.registered.erase(pointer) == 0)
      throw Refusal{cudaErrorHostMemoryNotRegistered, "the memory is not registered"};
  });
}

cudaError_t cudaHostGetDevicePointer(void** on_device, void* on_host, unsigned /*flags*/) {
  return api(__func__, [&](Device& device) {
    refuse_if_registered(device, on_host);
    const Region* region = device.machine.memory.near(reinterpret_cast<sim::Address>(on_host));
    if (!region || !region->host_can_read())
      throw Refusal{cudaErrorInvalidValue, "the memory is not pinned"};
    result(on_device) = on_host;
  });
}

cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
  return api(__func__, [&](Device& device) {
    result(total) = protocol::card::memory_bytes;
    result(free) = protocol::card::memory_bytes - device.machine.memory.bytes_in_use();
  });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  return api(__func__, [&](Device& device) {
    const auto address = reinterpret_cast<sim::Address>(pointer);
    const Region* region = device.machine.memory.near(address);
    cudaPointerAttributes& found = result(attributes) = {};
    found.device = cudaInvalidDeviceId;
    found.hostPointer = const_cast<void*>(pointer);
    if (region ? !region->holds(address, 1) : !device.is_registered(pointer)) return;
    found.device = 0;
    found.devicePointer = found.hostPointer;
    found.type =
        !region || region->kind == Region::pinned ? cudaMemoryTypeHost : cudaMemoryTypeManaged;
    if (!region || region->host_can_read()) return;
    found.type = cudaMemoryTypeDevice;
    found.hostPointer = nullptr;
  });
}
