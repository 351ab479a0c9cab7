#include "runtime/kernel.hpp"

#include "protocol/card.hpp"
#include "ptx/names.hpp"
#include "runtime/reporter.hpp"
#include "timing/occupancy.hpp"

namespace lab::runtime {
namespace {

namespace card = protocol::card;

constexpr cudaError_t bad_shape =
    CUDART_VERSION >= 13000 ? cudaErrorInvalidValue : cudaErrorInvalidConfiguration;

std::size_t left_of(std::size_t limit, const sim::Program& program) {
  return limit - std::min(program.shared_bytes, limit);
}

}  // namespace

Kernel::Kernel(Device& device, const void* function)
    : symbol(symbol_of(device, function, cudaErrorInvalidDeviceFunction)),
      program(device.image(*symbol.binary).kernel(symbol.name, device.machine.stack_limit)),
      settings_(device.settings) {}

void Kernel::refuse(cudaError_t code, Id why,
                    const std::map<std::string, std::uint64_t>& figures) const {
  std::map<std::string, std::string> arguments{{"kernel", ptx::instance_name(program.symbol)}};
  for (const auto& [name, figure] : figures) arguments[name] = std::to_string(figure);
  throw Refusal{code, why, arguments};
}

unsigned Kernel::max_threads() const {
  const unsigned by_registers = timing::largest_block(program.registers);
  return program.max_threads ? std::min(unsigned(program.max_threads), by_registers) : by_registers;
}

std::size_t Kernel::max_dynamic_shared() const {
  const auto set = settings_.max_dynamic_shared.find(&symbol);
  return set != settings_.max_dynamic_shared.end() ? set->second
                                                   : left_of(card::shared_per_block, program);
}

void Kernel::set_max_dynamic_shared(int bytes) const {
  const std::size_t room = left_of(card::shared_per_block_opt_in, program);
  if (bytes < 0) check_range(bytes, 0, std::int64_t(room), "the number of bytes");
  if (std::size_t(bytes) > room)
    refuse(cudaErrorInvalidValue, Id::shared_limit_too_large,
           {{"most", card::shared_per_block_opt_in},
            {"fixed", program.shared_bytes},
            {"dynamic", bytes},
            {"room", room}});
  settings_.max_dynamic_shared[&symbol] = bytes;
}

unsigned Kernel::blocks_per_multiprocessor(unsigned threads, std::size_t dynamic_shared) const {
  if (threads > card::threads_per_block || dynamic_shared > max_dynamic_shared()) return 0;
  return timing::occupancy(threads, program.registers, program.shared_bytes + dynamic_shared)
      .blocks;
}

// Most attributes only tune a real card.
std::optional<bool> Kernel::apply(std::span<const cudaLaunchAttribute> attributes,
                                  sim::Launch& /*launch*/) const {
  constexpr int last_attribute = 16;  // Of CUDA 13.0's.
  std::optional<bool> cooperative;
  for (const cudaLaunchAttribute& attribute : attributes) {
    const int id = attribute.id;
    if (id == cudaLaunchAttributeCooperative) cooperative = attribute.val.cooperative != 0;
    if (id == cudaLaunchAttributeClusterDimension) report_unsupported("thread block clusters");
    if (id > last_attribute && CUDART_VERSION >= 13010) report_unsupported("this launch attribute");
    if (id < 0 || id > last_attribute || id == cudaLaunchAttributeSynchronizationPolicy)
      throw Refusal{
          cudaErrorInvalidValue, Id::unknown_launch_attribute, {{"value", std::to_string(id)}}};
  }
  return cooperative;
}

void Kernel::check_shape(const sim::Launch& launch) const {
  const sim::Dim3& grid = launch.grid;
  const std::uint64_t threads = launch.block.volume();
  if (grid.volume() == 0) refuse(bad_shape, Id::empty_grid, {});
  if (threads == 0 || threads > card::threads_per_block || launch.block.z > card::block_depth)
    refuse(bad_shape, Id::bad_block_shape,
           {{"threads", threads}, {"most", card::threads_per_block}, {"depth", card::block_depth}});
  if (grid.x > INT32_MAX || grid.y > card::grid_height || grid.z > card::grid_height)
    refuse(bad_shape, Id::grid_too_large,
           {{"x", grid.x}, {"y", grid.y}, {"z", grid.z}, {"height", card::grid_height}});
  if (program.max_threads != 0 && threads > program.max_threads)
    refuse(cudaErrorInvalidValue, Id::over_launch_bounds,
           {{"threads", threads}, {"most", program.max_threads}});
}

void Kernel::check_shared(std::size_t dynamic) const {
  if (dynamic <= max_dynamic_shared()) return;
  const std::size_t room = left_of(card::shared_per_block_opt_in, program);
  Id why = Id::shared_sum_needs_opt_in;
  if (dynamic > room)
    why = dynamic > card::shared_per_block_opt_in ? Id::shared_over_card : Id::shared_sum_over_card;
  else if (settings_.max_dynamic_shared.contains(&symbol))
    why = Id::shared_over_opt_in;
  else if (dynamic > card::shared_per_block)
    why = Id::shared_needs_opt_in;
  refuse(cudaErrorInvalidValue, why,
         {{"dynamic", dynamic},
          {"fixed", program.shared_bytes},
          {"total", program.shared_bytes + dynamic},
          {"usual", card::shared_per_block},
          {"most", card::shared_per_block_opt_in},
          {"allowed", max_dynamic_shared()},
          {"room", room}});
}

void Kernel::check(const sim::Launch& launch, bool cooperative) const {
  check_shape(launch);
  check_shared(launch.dynamic_shared);
  if (launch.threads() > max_threads())
    refuse(cooperative ? cudaErrorCooperativeLaunchTooLarge : cudaErrorLaunchOutOfResources,
           Id::too_many_registers,
           {{"registers", program.registers},
            {"available", card::registers_per_multiprocessor},
            {"most", max_threads()},
            {"threads", launch.threads()}});
  constexpr std::size_t threads_on_card =
      std::size_t{card::multiprocessors} * card::threads_per_multiprocessor;
  if (program.card_stack_bytes > card::memory_bytes / threads_on_card)
    refuse(program.card_stack_bytes > card::largest_stack_bytes ? cudaErrorInvalidValue
                                                                : cudaErrorMemoryAllocation,
           Id::frame_too_large,
           {{"bytes", program.card_stack_bytes}, {"threads", threads_on_card}});
  const unsigned room =
      card::multiprocessors * blocks_per_multiprocessor(launch.threads(), launch.dynamic_shared);
  if (cooperative && launch.grid.volume() > room)
    refuse(cudaErrorCooperativeLaunchTooLarge, Id::cooperative_grid_too_large,
           {{"blocks", launch.grid.volume()}, {"room", room}});
}

}  // namespace lab::runtime
