// Calls that tune a real card and change no result. They check their arguments, and little else.
#include <bit>

#include "runtime/api.hpp"
#include "runtime/reporter.hpp"

namespace lab::runtime {
namespace {

void check_managed(Device& device, const void* pointer, std::size_t bytes) {
  const auto address = reinterpret_cast<sim::Address>(pointer);
  const sim::Region* region = device.machine.memory.near(address);
  if (!region || region->kind != sim::Region::managed || !region->holds(address, bytes))
    throw Refusal{cudaErrorInvalidValue, Id::not_managed, {}, region};
}

#if CUDART_VERSION >= 13000
using MemoryPlace = cudaMemLocation;
std::optional<int> device_at(MemoryPlace place) {
  check_enum(place.type, cudaMemLocationTypeDevice, cudaMemLocationTypeHostNumaCurrent,
             "cudaMemLocationType");
  return place.type == cudaMemLocationTypeDevice ? std::optional(place.id) : std::nullopt;
}
#else
using MemoryPlace = int;
std::optional<int> device_at(MemoryPlace place) {
  return place != cudaCpuDeviceId ? std::optional(place) : std::nullopt;
}
#endif

cudaError_t prefetching(const void* pointer, std::size_t bytes, MemoryPlace to, unsigned flags,
                        cudaStream_t stream) {
  return api("cudaMemPrefetchAsync", [&](Device& device) {
    stream_of(device, stream);
    check_flags(flags);
    check_managed(device, pointer, bytes);
    check_device(device_at(to).value_or(0));
  });
}

cudaMemPool_t default_pool() {
  static int pool = 0;
  return reinterpret_cast<cudaMemPool_t>(&pool);
}

void check_pool(cudaMemPool_t pool) {
  if (pool != default_pool()) throw Refusal{cudaErrorInvalidValue, Id::no_such_pool};
}

void check_pool_attribute(cudaMemPoolAttr attribute) {
  // Toolkits after 13.0 know more of them.
  if (attribute > cudaMemPoolAttrUsedMemHigh && CUDART_VERSION >= 13010)
    report_unsupported("this attribute of memory pools");
  check_enum(attribute, cudaMemPoolReuseFollowEventDependencies, cudaMemPoolAttrUsedMemHigh,
             "cudaMemPoolAttr");
}

std::uint64_t release_threshold = 0;

}  // namespace
}  // namespace lab::runtime

using namespace lab::runtime;

#if CUDART_VERSION >= 13000
cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t bytes, MemoryPlace to, unsigned flags,
                                 cudaStream_t stream) {
  return prefetching(pointer, bytes, to, flags, stream);
}
#else
cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t bytes, MemoryPlace to,
                                 cudaStream_t stream) {
  return prefetching(pointer, bytes, to, 0, stream);
}
cudaError_t cudaThreadSynchronize() { return cudaDeviceSynchronize(); }
#endif

cudaError_t cudaMemAdvise(const void* pointer, size_t bytes, cudaMemoryAdvise advice,
                          MemoryPlace where) {
  return api(__func__, [&](Device& device) {
    check_managed(device, pointer, bytes);
    check_enum(advice, cudaMemAdviseSetReadMostly, cudaMemAdviseUnsetAccessedBy,
               "cudaMemoryAdvise");
    const int ordinal = device_at(where).value_or(0);
    if (advice == cudaMemAdviseSetPreferredLocation || advice >= cudaMemAdviseSetAccessedBy)
      check_device(ordinal, cudaErrorInvalidValue);
  });
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void* pointer, size_t bytes,
                                     unsigned flags) {
  return api(__func__, [&](Device& device) {
    stream_of(device, stream);
    check_managed(device, pointer, bytes);
    check_flags(flags, cudaMemAttachGlobal | cudaMemAttachHost | cudaMemAttachSingle,
                "cudaMemAttachGlobal, cudaMemAttachHost or cudaMemAttachSingle");
    check_combination(std::has_single_bit(flags), flags, "just one cudaMemAttach flag");
  });
}

cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig config) {
  return api(__func__, [&](Device&) {
    check_enum(config, cudaSharedMemBankSizeDefault, cudaSharedMemBankSizeEightByte,
               "cudaSharedMemConfig");
  });
}

cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache preference) {
  return api(__func__, [&](Device& device) {
    check_enum(preference, cudaFuncCachePreferNone, cudaFuncCachePreferEqual, "cudaFuncCache");
    device.settings.cache = preference;
  });
}

cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache* preference) {
  return api(__func__, [&](Device& device) { result(preference) = device.settings.cache; });
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int device) {
  return api(__func__, [&](Device&) {
    check_device(device);
    result(pool) = default_pool();
  });
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* pool, int device) {
  return api(__func__, [&](Device&) {
    check_device(device, cudaErrorInvalidValue);
    result(pool) = default_pool();
  });
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t /*bytes*/) {
  return api(__func__, [&](Device&) { check_pool(pool); });
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
  return api(__func__, [&](Device&) {
    check_pool(pool);
    check_pool_attribute(attribute);
    if (attribute == cudaMemPoolAttrReservedMemCurrent ||
        attribute == cudaMemPoolAttrUsedMemCurrent)
      throw Refusal{cudaErrorInvalidValue, Id::read_only_attribute};
    if (attribute == cudaMemPoolAttrReleaseThreshold)
      release_threshold = result(static_cast<std::uint64_t*>(value));
  });
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
  return api(__func__, [&](Device&) {
    check_pool(pool);
    check_pool_attribute(attribute);
    if (attribute != cudaMemPoolAttrReleaseThreshold)
      report_unsupported("statistics of memory pools");
    result(static_cast<std::uint64_t*>(value)) = release_threshold;
  });
}

cudaError_t cudaMallocFromPoolAsync(void** pointer, size_t bytes, cudaMemPool_t pool,
                                    cudaStream_t stream) {
  if (pool != default_pool()) return api(__func__, [&](Device&) { check_pool(pool); });
  return cudaMallocAsync(pointer, bytes, stream);
}
