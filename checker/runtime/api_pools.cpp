// Allocation in a stream's order, and the pools that it draws on.
#include "runtime/allocation.hpp"
#include "runtime/graphs/capture.hpp"
#include "runtime/graphs/nodes.hpp"
#include "runtime/reporter.hpp"

namespace lab::runtime {
namespace {

Pool& pool_of(cudaMemPool_t handle) {
  if (Pool* pool = Pool::find(handle)) return *pool;
  throw Refusal{cudaErrorInvalidValue, Id::no_such_pool};
}

void* allocate_in(Device& device, Stream& stream, Pool& pool, std::size_t size) {
  if (size == 0) return nullptr;
  Device& owner = device.process.device(pool.device);
  if (stream.capture) {
    const AllocationNode node = allocation_node(owner, size, pool.access);
    capture_node(stream, node);
    return node.parameters.dptr;
  }
  check_safe_in_captures(Id::allocation_in_capture);
  const sim::Region& region = reserve(owner, sim::Region::device, size);
  placement_of(region).pool = pool.shared_from_this();
  set_held(region, true);
  allocation_of(region) = device.submit(stream, Allocate{&region});
  return pointer_to(region);
}

// Null for the policies of reuse, which are ints.
std::uint64_t* figure_of(Pool& pool, cudaMemPoolAttr attribute) {
  // Toolkits after 13.0 know more of them.
  if (attribute > cudaMemPoolAttrUsedMemHigh && CUDART_VERSION >= 13010)
    report_unsupported("this attribute of memory pools");
  check_enum(attribute, cudaMemPoolReuseFollowEventDependencies, cudaMemPoolAttrUsedMemHigh,
             "cudaMemPoolAttr");
  switch (attribute) {
    case cudaMemPoolAttrReleaseThreshold: return &pool.release_threshold;
    case cudaMemPoolAttrReservedMemCurrent: return &pool.usage.reserved;
    case cudaMemPoolAttrReservedMemHigh: return &pool.usage.most_reserved;
    case cudaMemPoolAttrUsedMemCurrent: return &pool.usage.used;
    case cudaMemPoolAttrUsedMemHigh: return &pool.usage.most_used;
    default: return nullptr;
  }
}

}  // namespace
}  // namespace lab::runtime

using namespace lab::runtime;

cudaError_t cudaMallocAsync(void** pointer, size_t size, cudaStream_t in) {
  return api(__func__, [&](Device& device) {
    Stream& stream = stream_of(device, in);
    void*& start = result(pointer);
    start = allocate_in(device, stream, *device.process.device(stream.device).pool, size);
  });
}

cudaError_t cudaMallocFromPoolAsync(void** pointer, size_t size, cudaMemPool_t pool,
                                    cudaStream_t in) {
  return api(__func__, [&](Device& device) {
    void*& start = result(pointer);
    start = allocate_in(device, stream_of(device, in), pool_of(pool), size);
  });
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t in) {
  const auto body = [&](Device& device) {
    Stream& stream = stream_of(device, in);
    if (!pointer) return;
    if (stream.capture) return capture_node(stream, free_node(device, pointer));
    check_safe_in_captures(Id::allocation_in_capture);
    device.submit(stream, Free{&claim(device, pointer, false)});
  };
  return api(__func__, body, CallKind::release);
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
  return api(__func__, [&](Device&) {
    const int device = device_for(result(properties));
    result(pool) = Pool::hold(std::make_shared<Pool>(device)).handle;
  });
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t handle) {
  return api(__func__, [&](Device& device) {
    Pool& pool = pool_of(handle);
    Device& owner = device.process.device(pool.device);
    if (&pool == &owner.default_pool)
      throw Refusal{cudaErrorInvalidValue, Id::default_pool_destroyed};
    if (&pool == owner.pool) owner.pool = &owner.default_pool;
    pool.destroy();
  });
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int ordinal) {
  return api(__func__, [&](Device& device) {
    check_device(ordinal);
    result(pool) = device.process.device(ordinal).default_pool.handle;
  });
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* pool, int ordinal) {
  return api(__func__, [&](Device& device) {
    check_device(ordinal, cudaErrorInvalidValue);
    result(pool) = device.process.device(ordinal).pool->handle;
  });
}

cudaError_t cudaDeviceSetMemPool(int ordinal, cudaMemPool_t handle) {
  return api(__func__, [&](Device& device) {
    check_device(ordinal);
    Pool& pool = pool_of(handle);
    require(pool.device == ordinal, "the pool belongs to another device");
    device.process.device(ordinal).pool = &pool;
  });
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t keep) {
  return api(__func__, [&](Device&) { pool_of(pool).usage.trim(keep); });
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t handle, cudaMemPoolAttr attribute, void* value) {
  return api(__func__, [&](Device&) {
    Pool& pool = pool_of(handle);
    std::uint64_t* figure = figure_of(pool, attribute);
    if (figure == &pool.usage.reserved || figure == &pool.usage.used)
      throw Refusal{cudaErrorInvalidValue, Id::read_only_attribute};
    if (!figure) {
      pool.reuse[attribute] = result(static_cast<int*>(value));
      return;
    }
    const std::uint64_t wanted = result(static_cast<std::uint64_t*>(value));
    require(wanted == 0 || figure == &pool.release_threshold,
            "a highest value can only be set to 0");
    *figure = wanted;
    pool.usage.take(0);  // The highest values start again from the present ones.
  });
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t handle, cudaMemPoolAttr attribute, void* value) {
  return api(__func__, [&](Device&) {
    Pool& pool = pool_of(handle);
    if (const std::uint64_t* figure = figure_of(pool, attribute))
      result(static_cast<std::uint64_t*>(value)) = *figure;
    else
      result(static_cast<int*>(value)) = pool.reuse.try_emplace(attribute, 1).first->second;
  });
}

cudaError_t cudaMemPoolSetAccess(cudaMemPool_t handle, const cudaMemAccessDesc* list,
                                 size_t count) {
  return api(__func__, [&](Device&) {
    Pool& pool = pool_of(handle);
    const Cards access = with_access(pool.access, list, count);
    if (!access[pool.device])
      throw Refusal{cudaErrorInvalidDevice,
                    Id::bad_parameter,
                    {{"what", "a pool's own device cannot lose its access"}}};
    pool.access = access;
  });
}

cudaError_t cudaMemPoolGetAccess(cudaMemAccessFlags* flags, cudaMemPool_t pool,
                                 cudaMemLocation* from) {
  return api(__func__, [&](Device&) {
    result(flags) = pool_of(pool).access[device_at(result(from))] ? cudaMemAccessFlagsProtReadWrite
                                                                  : cudaMemAccessFlagsProtNone;
  });
}
