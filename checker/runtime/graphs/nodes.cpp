#include "runtime/graphs/nodes.hpp"

#include "runtime/allocation.hpp"
#include "runtime/copies.hpp"
#include "runtime/reporter.hpp"

namespace lab::runtime {

KernelCall kernel_node(Device& device, const cudaKernelNodeParams& parameters,
                       const KernelCall* before) {
  if (parameters.extra) report_unsupported("a kernel node's arguments in `extra`");
  Configuration configuration = before ? before->configuration : Configuration{};
  configuration.grid = parameters.gridDim;
  configuration.block = parameters.blockDim;
  configuration.shared = parameters.sharedMemBytes;
  return check_launch(device, parameters.func, configuration, parameters.kernelParams);
}

cudaKernelNodeParams parameters_of(KernelCall& call) {
  const auto& parameters = call.launch.program->parameters;
  call.arguments.resize(parameters.size());
  for (std::size_t i = 0; i < parameters.size(); ++i)
    call.arguments[i] = &call.launch.arguments[parameters[i].offset];
  const Configuration& shape = call.configuration;
  return {const_cast<void*>(call.function),
          shape.grid,
          shape.block,
          unsigned(shape.shared),
          call.arguments.data(),
          nullptr};
}

CopyNode copy_node(Device& device, const cudaMemcpy3DParms& parameters) {
  std::vector<Copy> slices = slices_of(device, parameters, true);
  require(!slices.empty(), "the copy's width, height and depth must each be at least 1");
  return {parameters, std::move(slices)};
}

FillNode fill_node(Device& device, const cudaMemsetParams& parameters) {
  const unsigned size = parameters.elementSize;
  require(size == 1 || size == 2 || size == 4, "elementSize must be 1, 2 or 4");
  require(parameters.width != 0 && parameters.height != 0,
          "the width and the height must each be at least 1");
  require(parameters.height == 1 || parameters.pitch >= parameters.width * size,
          "the pitch, in bytes, is less than a row");
  require(reinterpret_cast<std::uintptr_t>(parameters.dst) % size == 0,
          "the destination is not a multiple of elementSize");
  return {parameters, fill_of(device, parameters, true)};
}

HostNode host_node(const cudaHostNodeParams& parameters) {
  if (!parameters.fn) throw Refusal{cudaErrorInvalidValue, Id::null_argument};
  return {{parameters.fn, parameters.userData}};
}

ChildNode child_node(cudaGraph_t graph) {
  graph_of(graph).check_no_memory_nodes("be a child");
  return {graph_of(graph).clone()};
}

AllocationNode allocation_node(Device& owner, std::size_t bytes, Cards access) {
  sim::Region& region = reserve(owner, sim::Region::device, bytes);
  placement_of(region).graph = GraphMemory{access.set(owner.ordinal)};
  owner.simulation.watch_residency();
  cudaMemAllocNodeParams parameters{};
  parameters.poolProps.allocType = cudaMemAllocationTypePinned;
  parameters.poolProps.location = {cudaMemLocationTypeDevice, owner.ordinal};
  parameters.bytesize = bytes;
  parameters.dptr = pointer_to(region);
  return {parameters, &region};
}

AllocationNode allocation_node(const cudaMemAllocNodeParams& parameters) {
  require(parameters.bytesize != 0, "bytesize must be at least 1");
  return allocation_node(Process::get().device(device_for(parameters.poolProps)),
                         parameters.bytesize,
                         with_access({}, parameters.accessDescs, parameters.accessDescCount));
}

FreeNode free_node(Device& device, void* pointer) {
  sim::Region* region = device.region_near(pointer);
  if (!region || !placement_of(*region).graph)
    throw Refusal{cudaErrorInvalidValue, Id::not_graph_memory};
  if (pointer != pointer_to(*region))
    throw Refusal{cudaErrorInvalidValue, Id::interior_free, {}, region};
  require(!placement_of(*region).has_free_node, "another node frees that buffer already");
  return {region};
}

Task new_task(Device& device, Node& node, const TaskMaker& make) {
  if (node.type() >= cudaGraphNodeTypeMemAlloc) node.refuse_type();
  Task task = make(device.process.device(node.device), node);
  if (task.index() != node.task.index()) node.refuse_type();
  return task;
}

#if CUDART_VERSION >= 12020
Task any_node(Device& device, cudaGraphNodeParams& parameters, const Node* before) {
  constexpr int conditional = 13;  // Its name is newer than this call.
  switch (int(parameters.type)) {
    case cudaGraphNodeTypeKernel: {
      const auto& p = parameters.kernel;
      return kernel_node(device,
                         {p.func, p.gridDim, p.blockDim, p.sharedMemBytes, p.kernelParams, p.extra},
                         before ? std::get_if<KernelCall>(&before->task) : nullptr);
    }
    case cudaGraphNodeTypeMemcpy: return copy_node(device, parameters.memcpy.copyParams);
    case cudaGraphNodeTypeMemset: {
      const auto& p = parameters.memset;
      return fill_node(device, {p.dst, p.pitch, p.value, p.elementSize, p.width, p.height});
    }
    case cudaGraphNodeTypeHost: return host_node({parameters.host.fn, parameters.host.userData});
    case cudaGraphNodeTypeGraph:
#if CUDART_VERSION >= 12090
      if (parameters.graph.ownership != cudaGraphChildGraphOwnershipClone)
        report_unsupported("a child graph that is moved into its parent");
#endif
      return child_node(parameters.graph.graph);
    case cudaGraphNodeTypeEmpty: return EmptyNode{};
    case cudaGraphNodeTypeWaitEvent:
      return WaitNode{event_of(parameters.eventWait.event).shared_from_this()};
    case cudaGraphNodeTypeEventRecord:
      return RecordNode{event_of(parameters.eventRecord.event).shared_from_this()};
    case cudaGraphNodeTypeMemAlloc: {
      auto& p = parameters.alloc;
      const AllocationNode node =
          allocation_node({p.poolProps, p.accessDescs, p.accessDescCount, p.bytesize, nullptr});
      p.dptr = node.parameters.dptr;
      return node;
    }
    case cudaGraphNodeTypeMemFree: return free_node(device, parameters.free.dptr);
    case cudaGraphNodeTypeExtSemaphoreSignal:
    case cudaGraphNodeTypeExtSemaphoreWait: report_unsupported("external semaphores");
    case conditional: report_unsupported("graphs' conditional nodes");
    default:
      throw Refusal{cudaErrorInvalidValue,
                    Id::unknown_value,
                    {{"value", std::to_string(parameters.type)}, {"type", "cudaGraphNodeType"}}};
  }
}
#endif

}  // namespace lab::runtime
