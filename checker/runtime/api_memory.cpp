// Allocating, pinning and freeing.
#include <bit>

#include "protocol/card.hpp"
#include "runtime/api.hpp"
#include "timing/estimate.hpp"

namespace lab::runtime {
namespace {

using sim::Region;

void* allocate(Device& device, Region::Kind kind, std::size_t size) {
  if (size == 0) return nullptr;
  sim::Memory& memory = device.machine.memory;
  try {
    if (size > protocol::card::memory_bytes - memory.bytes_in_use()) throw std::bad_alloc();
    Region& region = memory.allocate(kind, size);
    region.allocated_at = host_stack();
    return reinterpret_cast<void*>(region.base);  // NOLINT(performance-no-int-to-ptr)
  } catch (const std::bad_alloc&) {
    throw Refusal{
        cudaErrorMemoryAllocation,
        Id::out_of_memory,
        {{"bytes", std::to_string(size)}, {"in_use", std::to_string(memory.bytes_in_use())}}};
  }
}

void* allocate_now(Device& device, Region::Kind kind, std::size_t size) {
  void* pointer = allocate(device, kind, size);
  device.spend(timing::allocation_us);
  return pointer;
}

// Checks that the pointer can be freed, and notes where that was asked for.
Region& claim(Device& device, void* pointer, bool pinned) {
  const auto address = reinterpret_cast<sim::Address>(pointer);
  Region* region = device.machine.memory.near(address);
  if (!region || !region->is_allocation())
    throw Refusal{cudaErrorInvalidValue, Id::not_an_allocation};
  if (region->freed || !region->freed_at.empty())
    throw Refusal{cudaErrorInvalidValue, Id::double_free, {}, region};
  if (region->base != address) throw Refusal{cudaErrorInvalidValue, Id::interior_free, {}, region};
  if (pinned != (region->kind == Region::pinned))
    throw Refusal{cudaErrorInvalidValue, Id::mismatched_free, {}, region};
  region->freed_at = host_stack();
  return *region;
}

cudaError_t freeing(const char* name, void* pointer, bool pinned) {
  return api(
      name,
      [&](Device& device) {
        if (!pointer) return;
        const Region* region = device.machine.memory.near(reinterpret_cast<sim::Address>(pointer));
        if (!region || !allocation_of(*region)) device.wait(device.queue.ends());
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
  return api(__func__,
             [&](Device& device) { result(pointer) = allocate_now(device, Region::device, size); });
}

cudaError_t cudaMallocHost(void** pointer, size_t size) {
  return api(__func__,
             [&](Device& device) { result(pointer) = allocate_now(device, Region::pinned, size); });
}

cudaError_t cudaHostAlloc(void** pointer, size_t size, unsigned flags) {
  return api(__func__, [&](Device& device) {
    check_flags(flags, cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined,
                "cudaHostAllocDefault, or any of cudaHostAllocPortable, cudaHostAllocMapped and "
                "cudaHostAllocWriteCombined");
    result(pointer) = allocate_now(device, Region::pinned, size);
  });
}

cudaError_t cudaMallocManaged(void** pointer, size_t size, unsigned flags) {
  return api(__func__, [&](Device& device) {
    check_flags(flags, cudaMemAttachGlobal | cudaMemAttachHost,
                "cudaMemAttachGlobal or cudaMemAttachHost");
    check_combination(std::has_single_bit(flags), flags,
                      "either cudaMemAttachGlobal or cudaMemAttachHost");
    result(pointer) = allocate_now(device, Region::managed, size);
  });
}

cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height) {
  return api(__func__, [&](Device& device) {
    void*& start = result(pointer);
    const std::size_t row = result(pitch) = sim::round_up(width, protocol::card::pitch_step);
    std::size_t size = 0;
    if (row < width || __builtin_mul_overflow(row, height, &size)) size = SIZE_MAX;
    start = allocate_now(device, Region::device, size);
    if (Region* region = device.machine.memory.near(reinterpret_cast<sim::Address>(start))) {
      region->pitch = row;
      region->row_bytes = width;
      device.watch_pitches();
    }
  });
}

cudaError_t cudaMallocAsync(void** pointer, size_t size, cudaStream_t stream) {
  return api(__func__, [&](Device& device) {
    Stream& queue = stream_of(device, stream);
    result(pointer) = allocate(device, Region::device, size);
    if (const Region* region = device.machine.memory.near(reinterpret_cast<sim::Address>(*pointer)))
      allocation_of(*region) = device.submit(queue, Allocate{});
  });
}

cudaError_t cudaFree(void* pointer) { return freeing(__func__, pointer, false); }
cudaError_t cudaFreeHost(void* pointer) { return freeing(__func__, pointer, true); }

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t stream) {
  return api(
      __func__,
      [&](Device& device) {
        Stream& queue = stream_of(device, stream);
        if (pointer) device.submit(queue, Free{&claim(device, pointer, false)});
      },
      CallKind::release);
}

cudaError_t cudaHostRegister(void* pointer, size_t bytes, unsigned flags) {
  return api(__func__, [&](Device& device) {
    check_flags(flags,
                cudaHostRegisterPortable | cudaHostRegisterMapped | cudaHostRegisterIoMemory |
                    cudaHostRegisterReadOnly,
                "cudaHostRegisterDefault, or any of cudaHostRegisterPortable, "
                "cudaHostRegisterMapped and cudaHostRegisterReadOnly");
    check_combination(!(flags & cudaHostRegisterIoMemory), flags,
                      "a device's own registers for cudaHostRegisterIoMemory");
    if (const Region* region = device.machine.memory.near(reinterpret_cast<sim::Address>(pointer)))
      throw Refusal{cudaErrorInvalidValue, Id::registering_cuda_memory, {}, region};
    if (!pointer || bytes == 0) throw Refusal{cudaErrorInvalidValue, Id::empty_range};
    if (device.process.is_registered(pointer, bytes))
      throw Refusal{cudaErrorHostMemoryAlreadyRegistered, Id::already_registered};
    device.process.registered.emplace(pointer, bytes);
  });
}

cudaError_t cudaHostUnregister(void* pointer) {
  return api(__func__, [&](Device& device) {
    device.wait(device.queue.ends());
    if (device.process.registered.erase(pointer) == 0)
      throw Refusal{cudaErrorHostMemoryNotRegistered, Id::not_registered};
  });
}

cudaError_t cudaHostGetDevicePointer(void** on_device, void* on_host, unsigned flags) {
  return api(__func__, [&](Device& device) {
    check_flags(flags);
    refuse_if_registered(device, on_host);
    const Region* region = device.machine.memory.near(reinterpret_cast<sim::Address>(on_host));
    if (!region || !region->host_can_read()) throw Refusal{cudaErrorInvalidValue, Id::not_pinned};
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
    if (region ? !region->holds(address, 1) : !device.process.is_registered(pointer)) return;
    found.device = 0;
    found.devicePointer = found.hostPointer;
    found.type =
        !region || region->kind == Region::pinned ? cudaMemoryTypeHost : cudaMemoryTypeManaged;
    if (!region || region->host_can_read()) return;
    found.type = cudaMemoryTypeDevice;
    found.hostPointer = nullptr;
  });
}
