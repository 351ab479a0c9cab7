// What the card says about itself.
#include <cuda_profiler_api.h>
#include <fmt/format.h>

#include <bit>
#include <cstdio>

#include "protocol/card.hpp"
#include "runtime/api.hpp"
#include "runtime/capability.hpp"

namespace lab::runtime {
namespace {

namespace card = protocol::card;

cudaDeviceProp properties(int ordinal) {
  const Capability features = capability();
  cudaDeviceProp p{};
  fmt::format_to(p.name, "Kernel Lab simulator");
  p.major = int(features.architecture / 10);
  p.minor = int(features.architecture % 10);
  p.pciBusID = ordinal + 1;
  p.uuid.bytes[0] = char(ordinal + 1);
  p.totalGlobalMem = card::memory_bytes;
  p.totalConstMem = card::constant_bytes;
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
  p.sharedMemPerBlockOptin = features.shared_per_block_opt_in;
  p.sharedMemPerMultiprocessor = card::shared_per_multiprocessor;
  p.reservedSharedMemPerBlock = card::shared_reserved_per_block;
  p.regsPerBlock = p.regsPerMultiprocessor = card::registers_per_multiprocessor;
  p.textureAlignment = card::pitch_step;
  p.memPitch = INT32_MAX;
  p.memoryBusWidth = card::memory_bus_bits;
  p.l2CacheSize = card::l2_bytes;
  p.persistingL2CacheMaxSize = int(features.persisting_l2_bytes);
  p.accessPolicyMaxWindowSize = int(features.window_bytes);
  p.clusterLaunch = features.has_clusters;
  p.computePreemptionSupported = p.canUseHostPointerForRegisteredMem =
      p.hostRegisterReadOnlySupported = 1;
  p.asyncEngineCount = card::copy_engines;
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

std::size_t attribute_value(cudaDeviceAttr attribute, int ordinal) {
  const cudaDeviceProp p = properties(ordinal);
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
    case cudaDevAttrComputeCapabilityMinor: return p.minor;
    case cudaDevAttrTextureAlignment: return p.textureAlignment;
    case cudaDevAttrAsyncEngineCount: return p.asyncEngineCount;
    case cudaDevAttrPciBusId: return p.pciBusID;
    case cudaDevAttrMaxPersistingL2CacheSize: return p.persistingL2CacheMaxSize;
    case cudaDevAttrMaxAccessPolicyWindowSize: return p.accessPolicyMaxWindowSize;
    case cudaDevAttrClusterLaunch: return p.clusterLaunch;
    case cudaDevAttrSingleToDoublePrecisionPerfRatio: return capability().single_to_double;
    case cudaDevAttrComputePreemptionSupported:
    case cudaDevAttrCanUseHostPointerForRegisteredMem:
    case cudaDevAttrHostRegisterReadOnlySupported:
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
    default: return 0;  // Every feature that the simulator lacks.
  }
}

void set_device_flags(Device& device, unsigned flags) {
  check_flags(flags, cudaDeviceMask,
              "one cudaDeviceSchedule flag, cudaDeviceMapHost and cudaDeviceLmemResizeToMax");
  check_combination(std::popcount(flags & cudaDeviceScheduleMask) <= 1, flags,
                    "at most one cudaDeviceSchedule flag");
  device.settings.flags = flags;
}

template <class Body>
cudaError_t asking(const char* name, int ordinal, Body body) {
  const auto checked = [&](Device&) {
    check_device(ordinal);
    body();
  };
  return api(name, checked, CallKind::query);
}

}  // namespace
}  // namespace lab::runtime

using namespace lab;
using namespace lab::runtime;

cudaError_t cudaGetDeviceCount(int* count) {
  return asking(__func__, 0, [&] { result(count) = Process::get().device_count(); });
}
cudaError_t cudaGetDevice(int* device) {
  return asking(__func__, 0, [&] { result(device) = Process::current_device(); });
}
cudaError_t cudaSetDevice(int device) {
  return asking(__func__, device, [&] { Process::current_device() = device; });
}
cudaError_t cudaSetDeviceFlags(unsigned flags) {
  return asking(__func__, 0, [&] { set_device_flags(Process::get().device(), flags); });
}
cudaError_t cudaProfilerStart() { return noted(__func__, cudaSuccess); }
cudaError_t cudaProfilerStop() { return noted(__func__, cudaSuccess); }

cudaError_t cudaRuntimeGetVersion(int* version) {
  return asking(__func__, 0, [&] { result(version) = CUDART_VERSION; });
}
cudaError_t cudaDriverGetVersion(int* version) { return cudaRuntimeGetVersion(version); }

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* found, int device) {
  return asking("cudaGetDeviceProperties", device, [&] { result(found) = properties(device); });
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  return asking(__func__, device, [&] {
    check_enum(attribute, cudaDevAttrMaxThreadsPerBlock, cudaDevAttrMax - 1, "cudaDeviceAttr");
    result(value) = int(attribute_value(attribute, device));
  });
}

cudaError_t cudaDeviceReset() { return api(__func__, &Device::reset, CallKind::query); }

cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp* wanted) {
  return asking(__func__, 0, [&] {
    result(wanted);
    result(device) = 0;
  });
}
cudaError_t cudaInitDevice(int device, unsigned device_flags, unsigned flags) {
  return asking(__func__, device, [&] {
    if (flags & cudaInitDeviceFlagsAreValid)
      set_device_flags(Process::get().device(device), device_flags);
  });
}

cudaError_t cudaGetDeviceFlags(unsigned* flags) {
  return asking(__func__, 0, [&] {
    result(flags) = Process::get().device().settings.flags | cudaDeviceMapHost;
  });
}

cudaError_t cudaDeviceGetPCIBusId(char* text, int room, int device) {
  return asking(__func__, device, [&] {
    check_range(room, 1, INT32_MAX, "the length");
    std::snprintf(&result(text), room, "0000:%02X:00.0", properties(device).pciBusID);
  });
}
