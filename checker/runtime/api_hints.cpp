// Calls that tune a real card and change no result. They check their arguments, and little else.
#include <bit>

#include "runtime/capability.hpp"
#include "runtime/graphs/capture.hpp"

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
std::optional<int> card_named_by(MemoryPlace place) {
  check_enum(place.type, cudaMemLocationTypeDevice, cudaMemLocationTypeHostNumaCurrent,
             "cudaMemLocationType");
  return place.type == cudaMemLocationTypeDevice ? std::optional(place.id) : std::nullopt;
}
#else
using MemoryPlace = int;
std::optional<int> card_named_by(MemoryPlace place) {
  return place != cudaCpuDeviceId ? std::optional(place) : std::nullopt;
}
#endif

cudaError_t prefetching(const void* pointer, std::size_t bytes, MemoryPlace to, unsigned flags,
                        cudaStream_t stream) {
  return api("cudaMemPrefetchAsync", [&](Device& device) {
    check_not_captured(stream_of(device, stream), "Prefetch before cudaGraphLaunch instead.");
    check_flags(flags);
    check_managed(device, pointer, bytes);
    check_device(card_named_by(to).value_or(0));
  });
}

void check_stream_attribute(cudaStreamAttrID id) {
  require(id == cudaLaunchAttributeAccessPolicyWindow || id == cudaLaunchAttributePriority ||
              id == cudaLaunchAttributeSynchronizationPolicy ||
              id == cudaLaunchAttributeMemSyncDomainMap || id == cudaLaunchAttributeMemSyncDomain,
          "a stream has no such attribute");
}

void check_window(const cudaAccessPolicyWindow& window) {
  check_range(std::int64_t(window.num_bytes), 0, std::int64_t(capability().window_bytes),
              "the window's size in bytes");
  require(window.hitRatio >= 0 && window.hitRatio <= 1, "hitRatio must be from 0 to 1");
  require(window.missProp != cudaAccessPropertyPersisting,
          "missProp cannot be cudaAccessPropertyPersisting");
}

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
    const int ordinal = card_named_by(where).value_or(0);
    if (advice == cudaMemAdviseSetPreferredLocation || advice >= cudaMemAdviseSetAccessedBy)
      check_device(ordinal, cudaErrorInvalidValue);
  });
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void* pointer, size_t bytes,
                                     unsigned flags) {
  return api(__func__, [&](Device& device) {
    check_not_captured(stream_of(device, stream), "Attach the memory before the capture.");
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

cudaError_t cudaFuncSetSharedMemConfig(const void* function, cudaSharedMemConfig config) {
  return api(__func__, [&](Device& device) {
    symbol_of(device, function, cudaErrorInvalidDeviceFunction);
    check_enum(config, cudaSharedMemBankSizeDefault, cudaSharedMemBankSizeEightByte,
               "cudaSharedMemConfig");
  });
}

cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig* config) {
  return api(__func__, [&](Device&) { result(config) = cudaSharedMemBankSizeFourByte; });
}

cudaError_t cudaStreamSetAttribute(cudaStream_t handle, cudaStreamAttrID id,
                                   const cudaStreamAttrValue* value) {
  return api(__func__, [&](Device& device) {
    Stream& stream = find_stream(device, handle);
    check_stream_attribute(id);
    if (id == cudaLaunchAttributeAccessPolicyWindow) check_window(result(value).accessPolicyWindow);
    stream.attributes[id] = result(value);
  });
}

cudaError_t cudaStreamGetAttribute(cudaStream_t handle, cudaStreamAttrID id,
                                   cudaStreamAttrValue* value) {
  return api(__func__, [&](Device& device) {
    check_stream_attribute(id);
    result(value) = find_stream(device, handle).attributes[id];
  });
}

cudaError_t cudaStreamCopyAttributes(cudaStream_t to, cudaStream_t from) {
  return api(__func__, [&](Device& device) {
    find_stream(device, to).attributes = find_stream(device, from).attributes;
  });
}

cudaError_t cudaCtxResetPersistingL2Cache() {
  return api(__func__, [](Device&) {});
}
