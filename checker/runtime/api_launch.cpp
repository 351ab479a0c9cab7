// Launching kernels.
#include "runtime/graphs/capture.hpp"
#include "runtime/launches.hpp"

namespace lab::runtime {
namespace {

std::vector<Configuration>& pushed_configurations() {
  thread_local std::vector<Configuration> stack;
  return stack;
}

void launch_kernel(Device& device, const void* function, const Configuration& configuration,
                   void** arguments) {
  Stream& stream = stream_of(device, configuration.stream);
  if (stream.device != device.ordinal)
    throw Refusal{
        cudaErrorInvalidResourceHandle,
        Id::launch_on_another_device,
        {{"owner", std::to_string(stream.device)}, {"device", std::to_string(device.ordinal)}}};
  try {
    KernelCall call = check_launch(device, function, configuration, arguments);
    if (stream.capture) return capture_node(stream, std::move(call));
    const Ticket ticket = device.simulation.submit(stream, work_of(device, call));
    if (device.process.blocks_at_launches()) device.wait({ticket});
  } catch (const Refusal&) {
    if (stream.capture) stream.capture->invalidated = true;
    throw;
  }
}

cudaError_t launching(const void* function, const Configuration& configuration, void** arguments) {
  return api(
      "launch", [&](Device& device) { launch_kernel(device, function, configuration, arguments); },
      CallKind::launch);
}

}  // namespace
}  // namespace lab::runtime

using namespace lab;
using namespace lab::runtime;

// What nvcc makes of <<<...>>>.
// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" {

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared, cudaStream_t stream) {
  pushed_configurations().push_back({grid, block, shared, stream});
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared,
                                       cudaStream_t* stream) {
  if (pushed_configurations().empty()) return last_error() = cudaErrorMissingConfiguration;
  const Configuration top = pushed_configurations().back();
  pushed_configurations().pop_back();
  *grid = top.grid;
  *block = top.block;
  *shared = top.shared;
  *stream = top.stream;
  return cudaSuccess;
}

cudaError_t __cudaGetKernel(const void** kernel, const void* function) {
  *kernel = function;
  return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                               size_t shared, cudaStream_t stream) {
  return launching(kernel, {grid, block, shared, stream}, arguments);
}
}
// NOLINTEND(bugprone-reserved-identifier)

cudaError_t cudaLaunchKernel(const void* function, dim3 grid, dim3 block, void** arguments,
                             size_t shared, cudaStream_t stream) {
  return launching(function, {grid, block, shared, stream}, arguments);
}

cudaError_t cudaLaunchCooperativeKernel(const void* function, dim3 grid, dim3 block,
                                        void** arguments, size_t shared, cudaStream_t stream) {
  return launching(function, {grid, block, shared, stream, true}, arguments);
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* function,
                                void** arguments) {
  if (!config) return api(__func__, [&](Device&) { result(config); });
  return launching(function,
                   {.grid = config->gridDim,
                    .block = config->blockDim,
                    .shared = config->dynamicSmemBytes,
                    .stream = config->stream,
                    .attributes = {config->attrs, config->attrs + config->numAttrs}},
                   arguments);
}
