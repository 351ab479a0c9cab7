#include "runtime/kernel.hpp"

#include "protocol/card.hpp"
#include "ptx/names.hpp"
#include "runtime/capability.hpp"
#include "runtime/reporter.hpp"
#include "timing/occupancy.hpp"

namespace lab::runtime {
namespace {

namespace card = protocol::card;

constexpr cudaError_t bad_shape =
    CUDART_VERSION >= 13000 ? cudaErrorInvalidValue : cudaErrorInvalidConfiguration;

struct ClusterSettings {
  std::array<unsigned, 3> required{};
  bool allows_large = false;
};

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
  const std::size_t room = left_of(capability().shared_per_block_opt_in, program);
  if (bytes < 0) check_range(bytes, 0, std::int64_t(room), "the number of bytes");
  if (std::size_t(bytes) > room)
    refuse(cudaErrorInvalidValue, Id::shared_limit_too_large,
           {{"most", capability().shared_per_block_opt_in},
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
                                  sim::Launch& launch) const {
  constexpr int last_attribute = 16;  // Of CUDA 13.0's.
  std::optional<bool> cooperative;
  const auto [x, y, z] = required_cluster();
  launch.has_explicit_cluster = x != 0;
  launch.cluster = x != 0 ? sim::Dim3{x, std::max(y, 1U), std::max(z, 1U)} : sim::Dim3{};
  for (const cudaLaunchAttribute& attribute : attributes) {
    const int id = attribute.id;
    if (id == cudaLaunchAttributeCooperative) cooperative = attribute.val.cooperative != 0;
    if (const auto& size = attribute.val.clusterDim;
        id == cudaLaunchAttributeClusterDimension && (size.x | size.y | size.z) != 0) {
      if (x != 0 && (size.x != x || size.y != launch.cluster.y || size.z != launch.cluster.z))
        refuse(cudaErrorInvalidClusterSize, Id::cluster_differs, {});
      launch.cluster = {size.x, size.y, size.z};
      launch.has_explicit_cluster = true;
    }
    if (id > last_attribute && CUDART_VERSION >= 13010) report_unsupported("this launch attribute");
    if (id < 0 || id > last_attribute || id == cudaLaunchAttributeSynchronizationPolicy)
      throw Refusal{
          cudaErrorInvalidValue, Id::unknown_launch_attribute, {{"value", std::to_string(id)}}};
  }
  return cooperative;
}

std::array<unsigned, 3> Kernel::required_cluster() const {
  const std::array<unsigned, 3>& fixed = program.entry->required_cluster;
  return fixed[0] != 0 ? fixed : program.shadow.get<ClusterSettings>().required;
}

bool& Kernel::allows_large_clusters() const {
  return program.shadow.get<ClusterSettings>().allows_large;
}

void Kernel::require_cluster(unsigned axis, int blocks) const {
  const std::array<unsigned, 3>& fixed = program.entry->required_cluster;
  if (fixed[0] != 0 && unsigned(blocks) != fixed[axis])
    refuse(cudaErrorInvalidValue, Id::cluster_is_fixed, {});
  check_range(blocks, 0, card::largest_cluster, "the number of blocks");
  if (fixed[0] == 0) program.shadow.get<ClusterSettings>().required[axis] = unsigned(blocks);
}

unsigned Kernel::largest_cluster() const {
  const unsigned most = allows_large_clusters() ? card::largest_cluster : card::portable_cluster;
  const unsigned bound = program.entry->max_cluster_rank;
  return bound != 0 ? std::min(most, bound) : most;
}

void Kernel::check_cluster(const sim::Launch& launch) const {
  const cudaError_t error = cudaErrorInvalidClusterSize;
  const sim::Dim3& cluster = launch.cluster;
  if (program.entry->explicit_cluster && !launch.has_explicit_cluster)
    refuse(error, Id::cluster_not_given, {});
  if (cluster.volume() > 1 && !capability().has_clusters) refuse(error, Id::no_clusters_here, {});
  for (const auto side : {&sim::Dim3::x, &sim::Dim3::y, &sim::Dim3::z})
    if (cluster.*side == 0 || launch.grid.*side % cluster.*side != 0)
      refuse(error, Id::grid_not_in_clusters,
             {{"blocks", launch.grid.*side}, {"size", cluster.*side}});
  if (cluster.volume() > largest_cluster())
    refuse(error, Id::cluster_too_large,
           {{"blocks", cluster.volume()}, {"most", largest_cluster()}});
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
  const std::size_t room = left_of(capability().shared_per_block_opt_in, program);
  Id why = Id::shared_sum_needs_opt_in;
  if (dynamic > room)
    why = dynamic > capability().shared_per_block_opt_in ? Id::shared_over_card
                                                         : Id::shared_sum_over_card;
  else if (settings_.max_dynamic_shared.contains(&symbol))
    why = Id::shared_over_opt_in;
  else if (dynamic > card::shared_per_block)
    why = Id::shared_needs_opt_in;
  refuse(cudaErrorInvalidValue, why,
         {{"dynamic", dynamic},
          {"fixed", program.shared_bytes},
          {"total", program.shared_bytes + dynamic},
          {"usual", card::shared_per_block},
          {"most", capability().shared_per_block_opt_in},
          {"allowed", max_dynamic_shared()},
          {"room", room}});
}

void Kernel::check(const sim::Launch& launch, bool cooperative) const {
  check_shape(launch);
  check_cluster(launch);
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
