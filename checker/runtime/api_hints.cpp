// Calls that tune a real card and change no result. They check their arguments, and little else.
#include "runtime/api.hpp"
#include "runtime/reporter.hpp"

namespace lab::runtime {
namespace {

cudaError_t advising(const char* name, const void* pointer, std::size_t bytes,
                     cudaStream_t stream = nullptr) {
  return api(name, [&](Device& device) {
    stream_of(device, stream);
    const auto address = reinterpret_cast<sim::Address>(pointer);
    const sim::Region* region = device.machine.memory.near(address);
    if (!region || region->kind != sim::Region::managed || !region->holds(address, bytes))
      throw Refusal{cudaErrorInvalidValue,
                    "the range is not within one buffer from cudaMallocManaged",
                    {},
                    region};
  });
}

std::size_t& limit_of(Device& device, cudaLimit limit) {
  if (limit == cudaLimitStackSize) return device.machine.stack_limit;
  if (limit == cudaLimitMallocHeapSize) return device.machine.heap_limit;
  return device.other_limits.try_emplace(limit, limit == cudaLimitPrintfFifoSize ? 1 << 20 : 0)
      .first->second;
}

int default_pool = 0;
std::uint64_t release_threshold = 0;

}  // namespace
}  // namespace lab::runtime

using namespace lab::runtime;

#if CUDART_VERSION >= 13000
cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t bytes, cudaMemLocation /*to*/,
                                 unsigned /*flags*/, cudaStream_t stream) {
  return advising(__func__, pointer, bytes, stream);
}
cudaError_t cudaMemAdvise(const void* pointer, size_t bytes, cudaMemoryAdvise /*advice*/,
                          cudaMemLocation /*where*/) {
  return advising(__func__, pointer, bytes);
}
#else
cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t bytes, int /*to*/,
                                 cudaStream_t stream) {
  return advising(__func__, pointer, bytes, stream);
}
cudaError_t cudaMemAdvise(const void* pointer, size_t bytes, cudaMemoryAdvise /*advice*/,
                          int /*where*/) {
  return advising(__func__, pointer, bytes);
}
cudaError_t cudaThreadSynchronize() { return cudaDeviceSynchronize(); }
#endif

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void* pointer, size_t bytes,
                                     unsigned /*flags*/) {
  return advising(__func__, pointer, bytes, stream);
}

cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig /*config*/) { return cudaSuccess; }

cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache* preference) {
  return api(__func__, [&](Device&) { result(preference) = cudaFuncCachePreferNone; });
}

cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
  return api(__func__, [&](Device& device) {
    constexpr std::size_t largest_stack = 512 << 10;
    if (limit == cudaLimitStackSize && value > largest_stack)
      throw Refusal{cudaErrorInvalidValue, "a thread's stack can have at most 512 KB"};
    limit_of(device, limit) = value;
  });
}

cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit limit) {
  return api(__func__, [&](Device& device) { result(value) = limit_of(device, limit); });
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int /*device*/) {
  return api(__func__,
             [&](Device&) { result(pool) = reinterpret_cast<cudaMemPool_t>(&default_pool); });
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* pool, int device) {
  return cudaDeviceGetDefaultMemPool(pool, device);
}
cudaError_t cudaMemPoolTrimTo(cudaMemPool_t /*pool*/, size_t /*bytes*/) { return cudaSuccess; }

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t /*pool*/, cudaMemPoolAttr attribute,
                                    void* value) {
  return api(__func__, [&](Device&) {
    if (attribute == cudaMemPoolAttrReleaseThreshold)
      release_threshold = result(static_cast<std::uint64_t*>(value));
  });
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t /*pool*/, cudaMemPoolAttr attribute,
                                    void* value) {
  if (attribute != cudaMemPoolAttrReleaseThreshold)
    report_unsupported("statistics of memory pools", {"", {}, host_stack()});
  return api(__func__,
             [&](Device&) { result(static_cast<std::uint64_t*>(value)) = release_threshold; });
}

cudaError_t cudaMallocFromPoolAsync(void** pointer, size_t bytes, cudaMemPool_t /*pool*/,
                                    cudaStream_t stream) {
  return cudaMallocAsync(pointer, bytes, stream);
}
