// Launching kernels, and asking about them.
#include <fmt/format.h>

#include <cstring>
#include <span>

#include "protocol/card.hpp"
#include "runtime/api.hpp"
#include "runtime/reporter.hpp"
#include "timing/occupancy.hpp"

namespace lab::runtime {
namespace {

namespace card = protocol::card;

constexpr cudaError_t bad_shape =
    CUDART_VERSION >= 13000 ? cudaErrorInvalidValue : cudaErrorInvalidConfiguration;
constexpr std::size_t grid_barrier_bytes = 8;
constexpr int assumed_registers = 32;

struct Configuration {
  dim3 grid;
  dim3 block;
  std::size_t shared = 0;
  cudaStream_t stream = nullptr;
  bool cooperative = false;
};

std::vector<Configuration>& pushed_configurations() {
  thread_local std::vector<Configuration> stack;
  return stack;
}

struct Kernel {
  Symbol& symbol;
  const sim::Program& program;

  std::size_t max_dynamic_shared() const {
    if (symbol.max_dynamic_shared != 0) return symbol.max_dynamic_shared;
    return card::shared_per_block - std::min(program.shared_bytes, card::shared_per_block);
  }
  unsigned max_threads() const {
    return program.max_threads ? unsigned(program.max_threads) : card::threads_per_block;
  }
};

Kernel kernel_of(Device& device, const void* function) {
  Symbol& symbol = symbol_of(device, function, cudaErrorInvalidDeviceFunction);
  return {symbol, device.image(*symbol.binary).kernel(symbol.name, device.machine.stack_limit)};
}

void check_shape(const Kernel& kernel, const sim::Launch& launch) {
  const sim::Dim3& grid = launch.grid;
  const std::string& name = kernel.program.name;
  if (grid.volume() == 0)
    throw Refusal{bad_shape, name + " is given 0 blocks",
                  "A grid needs at least one block. Round the count up, and when there is no work "
                  "either skip the launch or launch one block."};
  if (launch.block.volume() == 0 || launch.block.volume() > card::threads_per_block ||
      launch.block.z > card::block_depth)
    throw Refusal{bad_shape,
                  fmt::format("{} is given blocks of {} threads", name, launch.block.volume()),
                  "A block has 1 to 1024 threads, at most 64 along z. The order is "
                  "kernel<<<blocks, threads>>>."};
  if (grid.x > INT32_MAX || grid.y > card::grid_height || grid.z > card::grid_height)
    throw Refusal{
        bad_shape,
        fmt::format("{} is given a grid of {} x {} x {} blocks", name, grid.x, grid.y, grid.z),
        "A grid has at most 2147483647 blocks along x, and 65535 along y and z."};
  if (launch.threads() > kernel.max_threads())
    throw Refusal{
        cudaErrorInvalidValue,
        fmt::format("{} is given blocks of {} threads, but its __launch_bounds__ allow {}", name,
                    launch.threads(), kernel.max_threads())};
  if (launch.dynamic_shared > kernel.max_dynamic_shared())
    throw Refusal{cudaErrorInvalidValue,
                  fmt::format("{} asks for {} bytes of dynamic shared memory, and may have {}",
                              name, launch.dynamic_shared, kernel.max_dynamic_shared()),
                  "The third launch argument is for one block, not for the whole grid."};
}

cudaError_t launching(const void* function, const Configuration& configuration, void** arguments) {
  const auto body = [&](Device& device) {
    const Kernel kernel = kernel_of(device, function);
    Stream& stream = stream_of(device, configuration.stream);
    auto launch = std::make_shared<sim::Launch>();
    launch->program = &kernel.program;
    launch->grid = {configuration.grid.x, configuration.grid.y, configuration.grid.z};
    launch->block = {configuration.block.x, configuration.block.y, configuration.block.z};
    launch->dynamic_shared = configuration.shared;
    launch->launched_at = host_stack();
    check_shape(kernel, *launch);
    launch->blocks_per_multiprocessor =
        timing::occupancy(launch->threads(), kernel.program.registers,
                          kernel.program.shared_bytes + launch->dynamic_shared)
            .blocks;

    launch->arguments.resize(kernel.program.parameter_space->size);
    for (const sim::Parameter& parameter : kernel.program.parameters)
      std::memcpy(&launch->arguments[parameter.offset], *arguments++, parameter.size);
    for (std::size_t at = 0; at + sizeof(void*) <= launch->arguments.size(); at += sizeof(void*)) {
      const void* pointer = nullptr;
      std::memcpy(static_cast<void*>(&pointer), &launch->arguments[at], sizeof pointer);
      refuse_if_registered(device, pointer);
    }
    if (configuration.cooperative) {
      const unsigned room = card::multiprocessors * launch->blocks_per_multiprocessor;
      if (launch->grid.volume() > room)
        throw Refusal{cudaErrorCooperativeLaunchTooLarge,
                      fmt::format("{} blocks must all be on the card at once, and it holds {}",
                                  launch->grid.volume(), room),
                      "Size the grid with cudaOccupancyMaxActiveBlocksPerMultiprocessor."};
      launch->grid_barrier =
          device.machine.memory
              .allocate(sim::Region::variable, grid_barrier_bytes, "the grid's barrier")
              .base;
    }
    device.submit(stream, {[&device, launch] { return device.run(*launch); },
                           std::string(Work::kernel_prefix) + kernel.program.name,
                           device.host_races.reachable_from(launch->arguments), Work::compute});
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
  Configuration configuration{config->gridDim, config->blockDim, config->dynamicSmemBytes,
                              config->stream};
  for (const cudaLaunchAttribute& attribute : std::span(config->attrs, config->numAttrs)) {
    if (attribute.id == cudaLaunchAttributeCooperative)
      configuration.cooperative = attribute.val.cooperative != 0;
    if (attribute.id == cudaLaunchAttributeClusterDimension)
      report_unsupported("thread block clusters", {"", {}, host_stack()});
  }
  return launching(function, configuration, arguments);
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* function) {
  return api(__func__, [&](Device& device) {
    const Kernel kernel = kernel_of(device, function);
    cudaFuncAttributes& found = result(attributes) = {};
    found.sharedSizeBytes = kernel.program.shared_bytes;
    found.localSizeBytes = kernel.program.routines[0].frame_bytes;
    found.maxThreadsPerBlock = int(kernel.max_threads());
    found.numRegs = assumed_registers;
    found.ptxVersion = int(device.image(*kernel.symbol.binary).module().architecture);
    found.binaryVersion = 90;
    found.maxDynamicSharedSizeBytes = int(kernel.max_dynamic_shared());
    found.preferredShmemCarveout = -1;
  });
}

cudaError_t cudaFuncSetAttribute(const void* function, cudaFuncAttribute attribute, int value) {
  return api(__func__, [&](Device& device) {
    const Kernel kernel = kernel_of(device, function);
    if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize) return;
    if (value < 0 || value + kernel.program.shared_bytes > card::shared_per_block_opt_in)
      throw Refusal{cudaErrorInvalidValue,
                    fmt::format("a block can have at most {} bytes of shared memory",
                                card::shared_per_block_opt_in)};
    kernel.symbol.max_dynamic_shared = value;
  });
}

cudaError_t cudaFuncSetCacheConfig(const void* function, cudaFuncCache /*preference*/) {
  return api(__func__, [&](Device& device) { kernel_of(device, function); });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* function,
                                                          int threads, size_t shared) {
  return api(__func__, [&](Device& device) {
    const Kernel kernel = kernel_of(device, function);
    if (threads <= 0) throw Refusal{cudaErrorInvalidValue, "a block needs at least one thread"};
    const bool fits =
        unsigned(threads) <= kernel.max_threads() && shared <= kernel.max_dynamic_shared();
    result(blocks) = fits ? int(timing::occupancy(threads, kernel.program.registers,
                                                  kernel.program.shared_bytes + shared)
                                    .blocks)
                          : 0;
  });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks,
                                                                   const void* function,
                                                                   int threads, size_t shared,
                                                                   unsigned /*flags*/) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, threads, shared);
}
