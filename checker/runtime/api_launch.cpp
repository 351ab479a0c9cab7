// Launching kernels.
#include <cstring>
#include <span>

#include "runtime/kernel.hpp"
#include "runtime/reporter.hpp"

namespace lab::runtime {
namespace {

constexpr std::size_t grid_barrier_bytes = 8;

struct Configuration {
  dim3 grid;
  dim3 block;
  std::size_t shared = 0;
  cudaStream_t stream = nullptr;
  bool cooperative = false;
  std::span<const cudaLaunchAttribute> attributes = {};
};

std::vector<Configuration>& pushed_configurations() {
  thread_local std::vector<Configuration> stack;
  return stack;
}

std::vector<std::byte> pack_arguments(const Device& device, const sim::Program& program,
                                      void** arguments) {
  if (!arguments && !program.parameters.empty())
    throw Refusal{cudaErrorInvalidValue, Id::launch_without_arguments, {{"kernel", program.name}}};
  std::vector<std::byte> bytes(program.parameter_space->size);
  for (std::size_t i = 0; arguments && i < program.parameters.size(); ++i)
    std::memcpy(&bytes[program.parameters[i].offset], arguments[i], program.parameters[i].size);
  for (std::size_t at = 0; at + sizeof(void*) <= bytes.size(); at += sizeof(void*)) {
    const void* pointer = nullptr;
    std::memcpy(static_cast<void*>(&pointer), &bytes[at], sizeof pointer);
    refuse_if_registered(device, pointer);
  }
  return bytes;
}

cudaError_t launching(const void* function, const Configuration& configuration, void** arguments) {
  const auto body = [&](Device& device) {
    const Kernel kernel(device, function);
    Stream& stream = stream_of(device, configuration.stream);
    sim::Launch launch;
    launch.program = &kernel.program;
    launch.grid = {configuration.grid.x, configuration.grid.y, configuration.grid.z};
    launch.block = {configuration.block.x, configuration.block.y, configuration.block.z};
    launch.dynamic_shared = configuration.shared;
    launch.launched_at = host_stack();
    const bool cooperative =
        kernel.apply(configuration.attributes, launch).value_or(configuration.cooperative);
    kernel.check(launch, cooperative);
    launch.stack_limit = device.machine.stack_limit;
    launch.blocks_per_multiprocessor =
        kernel.blocks_per_multiprocessor(launch.threads(), launch.dynamic_shared);
    launch.arguments = pack_arguments(device, kernel.program, arguments);
    if (cooperative)
      launch.grid_barrier =
          device.machine.memory
              .allocate(sim::Region::variable, grid_barrier_bytes, "the grid's barrier")
              .base;
    device.settings.launched.insert(&kernel.program);
    std::vector<Span> host_memory = device.host_races.reachable_from(launch.arguments);
    const Ticket ticket = device.submit(stream, std::move(launch), std::move(host_memory));
    if (device.process.blocks_at_launches()) device.wait({ticket});
  };
  return api("launch", body, CallKind::launch);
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
                    .attributes = {config->attrs, config->numAttrs}},
                   arguments);
}
