// Asking about kernels, and setting their attributes.
#include "protocol/card.hpp"
#include "runtime/kernel.hpp"
#include "runtime/reporter.hpp"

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
    found.binaryVersion = protocol::card::architecture;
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
        if (value > 1) report_unsupported("thread block clusters");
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
