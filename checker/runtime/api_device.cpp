// What the card says about itself.
#include <cuda_profiler_api.h>
#include <fmt/format.h>

#include "protocol/card.hpp"
#include "runtime/api.hpp"
#include "runtime/reporter.hpp"

namespace lab::runtime {
namespace {

namespace card = protocol::card;

cudaDeviceProp properties() {
  cudaDeviceProp p{};
  fmt::format_to(p.name, "Kernel Lab simulator");
  p.major = 9;
  p.totalGlobalMem = card::memory_bytes;
  p.totalConstMem = 1 << 16;
  p.multiProcessorCount = card::multiprocessors;
  p.warpSize = sim::warp_size;
  p.maxThreadsPerBlock = card::threads_per_block;
  p.maxThreadsPerMultiProcessor = card::threads_per_multiprocessor;
  p.maxBlocksPerMultiProcessor = card::blocks_per_multiprocessor;
  p.maxThreadsDim[0] = p.maxThreadsDim[1] = card::threads_per_block;
  p.maxThreadsDim[2] = card::block_depth;
  p.maxGridSize[0] = INT32_MAX;
  p.maxGridSize[1] = p.maxGridSize[2] = card::grid_height;
  p.sharedMemPerBlock = card::shared_per_block;
  p.sharedMemPerBlockOptin = card::shared_per_block_opt_in;
  p.sharedMemPerMultiprocessor = card::shared_per_multiprocessor;
  p.reservedSharedMemPerBlock = card::shared_reserved_per_block;
  p.regsPerBlock = p.regsPerMultiprocessor = 1 << 16;
  p.memPitch = INT32_MAX;
  p.memoryBusWidth = card::memory_bus_bits;
  p.l2CacheSize = 50 << 20;
  p.asyncEngineCount = 3;
  p.canMapHostMemory = p.concurrentKernels = p.unifiedAddressing = p.managedMemory = 1;
  p.hostRegisterSupported = p.concurrentManagedAccess = p.cooperativeLaunch =
      p.memoryPoolsSupported = 1;
  p.streamPrioritiesSupported = p.globalL1CacheSupported = p.localL1CacheSupported = 1;
#if CUDART_VERSION < 13000
  p.clockRate = card::clock_khz;
  p.memoryClockRate = card::memory_clock_khz;
  p.deviceOverlap = 1;
#endif
  return p;
}

std::size_t attribute_value(cudaDeviceAttr attribute) {
  const cudaDeviceProp p = properties();
  switch (attribute) {
    case cudaDevAttrMaxThreadsPerBlock: return p.maxThreadsPerBlock;
    case cudaDevAttrMaxBlockDimX:
    case cudaDevAttrMaxBlockDimY:
    case cudaDevAttrMaxBlockDimZ: return p.maxThreadsDim[attribute - cudaDevAttrMaxBlockDimX];
    case cudaDevAttrMaxGridDimX:
    case cudaDevAttrMaxGridDimY:
    case cudaDevAttrMaxGridDimZ: return p.maxGridSize[attribute - cudaDevAttrMaxGridDimX];
    case cudaDevAttrMaxSharedMemoryPerBlock: return p.sharedMemPerBlock;
    case cudaDevAttrMaxSharedMemoryPerBlockOptin: return p.sharedMemPerBlockOptin;
    case cudaDevAttrMaxSharedMemoryPerMultiprocessor: return p.sharedMemPerMultiprocessor;
    case cudaDevAttrReservedSharedMemoryPerBlock: return p.reservedSharedMemPerBlock;
    case cudaDevAttrTotalConstantMemory: return p.totalConstMem;
    case cudaDevAttrWarpSize: return p.warpSize;
    case cudaDevAttrMaxPitch: return p.memPitch;
    case cudaDevAttrMaxRegistersPerBlock: return p.regsPerBlock;
    case cudaDevAttrMaxRegistersPerMultiprocessor: return p.regsPerMultiprocessor;
    case cudaDevAttrClockRate: return card::clock_khz;
    case cudaDevAttrMemoryClockRate: return card::memory_clock_khz;
    case cudaDevAttrGlobalMemoryBusWidth: return p.memoryBusWidth;
    case cudaDevAttrL2CacheSize: return p.l2CacheSize;
    case cudaDevAttrMultiProcessorCount: return p.multiProcessorCount;
    case cudaDevAttrMaxThreadsPerMultiProcessor: return p.maxThreadsPerMultiProcessor;
    case cudaDevAttrMaxBlocksPerMultiprocessor: return p.maxBlocksPerMultiProcessor;
    case cudaDevAttrComputeCapabilityMajor: return p.major;
    case cudaDevAttrAsyncEngineCount: return p.asyncEngineCount;
    case cudaDevAttrGpuOverlap:
    case cudaDevAttrCanMapHostMemory:
    case cudaDevAttrHostRegisterSupported:
    case cudaDevAttrConcurrentKernels:
    case cudaDevAttrUnifiedAddressing:
    case cudaDevAttrManagedMemory:
    case cudaDevAttrConcurrentManagedAccess:
    case cudaDevAttrCooperativeLaunch:
    case cudaDevAttrMemoryPoolsSupported:
    case cudaDevAttrStreamPrioritiesSupported:
    case cudaDevAttrGlobalL1CacheSupported:
    case cudaDevAttrLocalL1CacheSupported: return 1;
    default: return 0;  // The minor version, and every feature that the simulator lacks.
  }
}

template <class Body>
cudaError_t asking(const char* name, int ordinal, Body body) {
  const auto checked = [&](Device&) {
    if (ordinal != 0)
      throw Refusal{cudaErrorInvalidDevice, fmt::format("there is no device {}", ordinal),
                    "Devices count from 0, and cudaGetDeviceCount says how many there are."};
    body();
  };
  return api(name, checked, CallKind::query);
}

}  // namespace
}  // namespace lab::runtime

using namespace lab;
using namespace lab::runtime;

cudaError_t cudaGetDeviceCount(int* count) {
  return asking(__func__, 0, [&] { result(count) = 1; });
}
cudaError_t cudaGetDevice(int* device) {
  return asking(__func__, 0, [&] { result(device) = 0; });
}
cudaError_t cudaSetDevice(int device) {
  return asking(__func__, device, [] {});
}
cudaError_t cudaSetDeviceFlags(unsigned flags) {
  return asking(__func__, 0, [&] { Device::get().flags = flags; });
}
cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache /*preference*/) { return cudaSuccess; }
cudaError_t cudaProfilerStart() { return noted(__func__, cudaSuccess); }
cudaError_t cudaProfilerStop() { return noted(__func__, cudaSuccess); }

cudaError_t cudaRuntimeGetVersion(int* version) {
  return asking(__func__, 0, [&] { result(version) = CUDART_VERSION; });
}
cudaError_t cudaDriverGetVersion(int* version) { return cudaRuntimeGetVersion(version); }

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* found, int device) {
  return asking("cudaGetDeviceProperties", device, [&] { result(found) = properties(); });
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  return asking(__func__, device, [&] { result(value) = int(attribute_value(attribute)); });
}

cudaError_t cudaDeviceReset() { return api(__func__, &Device::reset, CallKind::query); }

cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp* /*wanted*/) {
  return cudaGetDevice(device);
}
cudaError_t cudaInitDevice(int device, unsigned /*device_flags*/, unsigned /*flags*/) {
  return cudaSetDevice(device);
}

cudaError_t cudaGetDeviceFlags(unsigned* flags) {
  return asking(__func__, 0, [&] { result(flags) = Device::get().flags | cudaDeviceMapHost; });
}

cudaError_t cudaDeviceCanAccessPeer(int* can, int device, int peer) {
  return asking(__func__, device | peer, [&] { result(can) = 0; });
}
