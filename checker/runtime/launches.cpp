#include "runtime/launches.hpp"

#include <cstring>

#include "runtime/kernel.hpp"

namespace lab::runtime {
namespace {

constexpr std::size_t grid_barrier_bytes = 8;

std::vector<std::byte> pack_arguments(Device& device, const sim::Program& program,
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

void check_limits(Process& process, const Kernel& kernel, const sim::Launch& launch,
                  bool cooperative) try {
  kernel.check(launch, cooperative);
} catch (Refusal& refusal) {
  if (refusal.why == Id::shared_needs_opt_in || refusal.why == Id::shared_sum_needs_opt_in)
    for (int other = 0; other < process.device_count(); ++other)
      if (process.device(other).settings.max_dynamic_shared.contains(&kernel.symbol))
        refusal.advice = protocol::Advice::opt_in_on_another_device;
  throw;
}

}  // namespace

KernelCall check_launch(Device& device, const void* function, const Configuration& configuration,
                        void** arguments) {
  device.machine.stack_limit = device.settings.stack_limit;
  const Kernel kernel(device, function);
  KernelCall call{function, configuration};
  sim::Launch& launch = call.launch;
  launch.program = &kernel.program;
  launch.grid = {configuration.grid.x, configuration.grid.y, configuration.grid.z};
  launch.block = {configuration.block.x, configuration.block.y, configuration.block.z};
  launch.dynamic_shared = configuration.shared;
  launch.launched_at = host_stack();
  call.configuration.cooperative =
      kernel.apply(configuration.attributes, launch).value_or(configuration.cooperative);
  check_limits(device.process, kernel, launch, call.configuration.cooperative);
  launch.stack_limit = device.settings.stack_limit;
  launch.blocks_per_multiprocessor =
      kernel.blocks_per_multiprocessor(launch.threads(), launch.dynamic_shared);
  launch.arguments = pack_arguments(device, kernel.program, arguments);
  device.settings.launched.insert(&kernel.program);
  return call;
}

Work work_of(Device& device, const KernelCall& call) {
  sim::Launch launch = call.launch;
  if (call.configuration.cooperative)
    launch.grid_barrier =
        device.machine.memory
            .allocate(sim::Region::variable, grid_barrier_bytes, "the grid's barrier")
            .base;
  return {.operation = std::move(launch),
          .host_memory = device.simulation.host_races.reachable_from(call.launch.arguments),
          .queued_from = call.launch.launched_at,
          .device = device.ordinal};
}

}  // namespace lab::runtime
