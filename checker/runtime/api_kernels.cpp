// Asking about kernels, and setting their attributes.
#include "protocol/card.hpp"
#include "runtime/kernel.hpp"

using namespace lab;
using namespace lab::runtime;

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* function) {
  return api(__func__, [&](Device& device) {
    const Kernel kernel(device, function);
    const sim::Program& program = kernel.program;
    cudaFuncAttributes& found = result(attributes) = {};
    found.sharedSizeBytes = program.shared_bytes;
    found.localSizeBytes = program.card_stack_bytes;
    found.maxThreadsPerBlock = int(kernel.max_threads());
    found.numRegs = int(program.registers);
    found.ptxVersion = int(device.image(*kernel.symbol.binary).module().architecture);
    found.binaryVersion = int(device.process.request().options.architecture);
    const std::array cluster = kernel.required_cluster();
    found.clusterDimMustBeSet = program.entry->explicit_cluster;
    found.requiredClusterWidth = int(cluster[0]);
    found.requiredClusterHeight = int(cluster[1]);
    found.requiredClusterDepth = int(cluster[2]);
    found.nonPortableClusterSizeAllowed = kernel.allows_large_clusters();
    found.maxDynamicSharedSizeBytes = int(kernel.max_dynamic_shared());
    const auto& carveouts = device.settings.shared_carveout;
    const auto carveout = carveouts.find(&kernel.symbol);
    found.preferredShmemCarveout =
        carveout == carveouts.end() ? cudaSharedmemCarveoutDefault : carveout->second;
  });
}

cudaError_t cudaFuncSetAttribute(const void* function, cudaFuncAttribute attribute, int value) {
  return api(__func__, [&](Device& device) {
    const Kernel kernel(device, function);
    switch (attribute) {
      case cudaFuncAttributeMaxDynamicSharedMemorySize: return kernel.set_max_dynamic_shared(value);
      case cudaFuncAttributePreferredSharedMemoryCarveout:
        check_range(value, cudaSharedmemCarveoutDefault, cudaSharedmemCarveoutMaxShared,
                    "the percentage");
        device.settings.shared_carveout[&kernel.symbol] = value;
        return;
      case cudaFuncAttributeRequiredClusterWidth:
      case cudaFuncAttributeRequiredClusterHeight:
      case cudaFuncAttributeRequiredClusterDepth:
        return kernel.require_cluster(attribute - cudaFuncAttributeRequiredClusterWidth, value);
      case cudaFuncAttributeNonPortableClusterSizeAllowed:
        kernel.allows_large_clusters() = value != 0;
        return;
      default:
        check_enum(attribute, cudaFuncAttributeNonPortableClusterSizeAllowed,
                   cudaFuncAttributeClusterSchedulingPolicyPreference, "cudaFuncAttribute");
    }
  });
}

cudaError_t cudaFuncSetCacheConfig(const void* function, cudaFuncCache preference) {
  return api(__func__, [&](Device& device) {
    const Kernel kernel(device, function);
    check_enum(preference, cudaFuncCachePreferNone, cudaFuncCachePreferEqual, "cudaFuncCache");
  });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks,
                                                                   const void* function,
                                                                   int threads, size_t shared,
                                                                   unsigned flags) {
  return api(flags != 0 ? __func__ : "cudaOccupancyMaxActiveBlocksPerMultiprocessor",
             [&](Device& device) {
               const Kernel kernel(device, function);
               check_flags(flags, cudaOccupancyDisableCachingOverride,
                           "cudaOccupancyDefault or cudaOccupancyDisableCachingOverride");
               if (threads <= 0) throw Refusal{cudaErrorInvalidValue, Id::occupancy_of_empty_block};
               result(blocks) = int(kernel.blocks_per_multiprocessor(threads, shared));
             });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* function,
                                                          int threads, size_t shared) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, function, threads, shared,
                                                                cudaOccupancyDefault);
}

cudaError_t cudaOccupancyMaxPotentialClusterSize(int* blocks, const void* function,
                                                 const cudaLaunchConfig_t* /*config*/) {
  return api(__func__, [&](Device& device) {
    result(blocks) = int(Kernel(device, function).largest_cluster());
  });
}

// A card fits somewhat fewer large clusters, since each must lie within one group of
// multiprocessors.
cudaError_t cudaOccupancyMaxActiveClusters(int* clusters, const void* function,
                                           const cudaLaunchConfig_t* config) {
  return api(__func__, [&](Device& device) {
    const Kernel kernel(device, function);
    sim::Launch launch;
    kernel.apply({result(config).attrs, config->numAttrs}, launch);
    launch.grid = {config->gridDim.x, config->gridDim.y, config->gridDim.z};
    kernel.check_cluster(launch);
    const dim3 block = config->blockDim;
    const unsigned each =
        kernel.blocks_per_multiprocessor(block.x * block.y * block.z, config->dynamicSmemBytes);
    result(clusters) =
        int(std::uint64_t{protocol::card::multiprocessors} * each / launch.cluster.volume());
  });
}
