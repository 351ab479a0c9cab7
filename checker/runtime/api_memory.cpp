// Allocating, pinning and freeing.
#include <bit>

#include "protocol/card.hpp"
#include "runtime/allocation.hpp"
#include "runtime/graphs/capture.hpp"
#include "timing/host_costs.hpp"

namespace lab::runtime {
namespace {

using sim::Region;

void* allocate_now(Device& device, Region::Kind kind, std::size_t size, unsigned host_flags = 0) {
  check_safe_in_captures(Id::allocation_in_capture);
  void* pointer = nullptr;
  if (size != 0) {
    const Region& region = reserve(device, kind, size);
    set_held(region, true);
    placement_of(region).host_flags = host_flags;
    pointer = pointer_to(region);
  }
  device.spend(timing::allocation_us);
  return pointer;
}

cudaError_t freeing(const char* name, void* pointer, bool pinned) {
  return api(
      name,
      [&](Device& device) {
        check_safe_in_captures(Id::allocation_in_capture);
        if (!pointer) return;
        const Region* region = device.region_near(pointer);
        if (!region || !placement_of(*region).pool) device.wait(device.queue.ends());
        release(claim(device, pointer, pinned), host_stack());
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
    result(pointer) = allocate_now(device, Region::pinned, size, flags);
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
    if (Region* region = device.region_near(start)) {
      region->pitch = row;
      region->row_bytes = width;
      device.simulation.watch_pitches();
    }
  });
}

cudaError_t cudaMalloc3D(cudaPitchedPtr* volume, cudaExtent extent) {
  if (!volume) return api(__func__, [&](Device&) { result(volume); });
  *volume = {nullptr, 0, extent.width, extent.height};
  return cudaMallocPitch(&volume->ptr, &volume->pitch, extent.width, extent.height * extent.depth);
}

cudaError_t cudaFree(void* pointer) { return freeing(__func__, pointer, false); }
cudaError_t cudaFreeHost(void* pointer) { return freeing(__func__, pointer, true); }

cudaError_t cudaHostRegister(void* pointer, size_t bytes, unsigned flags) {
  return api(__func__, [&](Device& device) {
    check_flags(flags,
                cudaHostRegisterPortable | cudaHostRegisterMapped | cudaHostRegisterIoMemory |
                    cudaHostRegisterReadOnly,
                "cudaHostRegisterDefault, or any of cudaHostRegisterPortable, "
                "cudaHostRegisterMapped and cudaHostRegisterReadOnly");
    check_combination(!(flags & cudaHostRegisterIoMemory), flags,
                      "a device's own registers for cudaHostRegisterIoMemory");
    check_safe_in_captures();
    if (const Region* region = device.region_near(pointer); region && !is_borrowed(*region))
      throw Refusal{cudaErrorInvalidValue, Id::registering_cuda_memory, {}, region};
    if (!pointer || bytes == 0) throw Refusal{cudaErrorInvalidValue, Id::empty_range};
    if (device.process.is_registered(pointer, bytes))
      throw Refusal{cudaErrorHostMemoryAlreadyRegistered, Id::already_registered};
    device.process.registered.emplace(pointer, Registration{bytes, device.ordinal});
    if (device.process.request().subject != Request::program) return;
    Region& region = device.machine.memory.borrow(static_cast<std::byte*>(pointer), bytes);
    region.allocated_at = host_stack();
    placement_of(region).device = device.ordinal;
    placement_of(region).read_only = flags & cudaHostRegisterReadOnly;
  });
}

cudaError_t cudaHostUnregister(void* pointer) {
  return api(__func__, [&](Device& device) {
    check_safe_in_captures();
    device.wait(device.queue.ends());
    if (!device.process.is_registered(pointer))
      throw Refusal{cudaErrorHostMemoryNotRegistered, Id::not_registered};
    require(device.process.registered.contains(pointer),
            "the pointer is not the one that was registered");
    device.process.unregister(pointer);
  });
}

cudaError_t cudaHostGetDevicePointer(void** on_device, void* on_host, unsigned flags) {
  return api(__func__, [&](Device& device) {
    check_flags(flags);
    refuse_if_registered(device, on_host);
    const Region* region = device.region_near(on_host);
    if (!region || !region->host_can_read()) throw Refusal{cudaErrorInvalidValue, Id::not_pinned};
    result(on_device) = on_host;
  });
}

cudaError_t cudaHostGetFlags(unsigned* flags, void* on_host) {
  return api(__func__, [&](Device& device) {
    const Region* region = device.region_near(on_host);
    if (!region || region->kind != Region::pinned || region->freed)
      throw Refusal{cudaErrorInvalidValue, Id::not_pinned};
    result(flags) = placement_of(*region).host_flags | cudaHostAllocMapped;
  });
}

cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
  return api(__func__, [&](Device& device) {
    result(total) = protocol::card::memory_bytes;
    result(free) =
        protocol::card::memory_bytes - std::min(protocol::card::memory_bytes, device.bytes_in_use);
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
    found.device = region ? std::max(placement_of(*region).device, 0) : 0;
    found.devicePointer = found.hostPointer;
    found.type =
        !region || region->kind == Region::pinned ? cudaMemoryTypeHost : cudaMemoryTypeManaged;
    if (!region || region->host_can_read()) return;
    found.type = cudaMemoryTypeDevice;
    found.hostPointer = nullptr;
  });
}
