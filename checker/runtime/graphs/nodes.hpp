// Checks the parameters of each type of node, and makes its task.
#pragma once

#include "runtime/graphs/graph.hpp"

namespace lab::runtime {

// A node that is given new parameters keeps its attributes.
KernelCall kernel_node(Device& device, const cudaKernelNodeParams& parameters,
                       const KernelCall* before = nullptr);
cudaKernelNodeParams parameters_of(KernelCall& call);
CopyNode copy_node(Device& device, const cudaMemcpy3DParms& parameters);
FillNode fill_node(Device& device, const cudaMemsetParams& parameters);
HostNode host_node(const cudaHostNodeParams& parameters);
ChildNode child_node(cudaGraph_t graph);
AllocationNode allocation_node(Device& owner, std::size_t bytes, Cards access);
AllocationNode allocation_node(const cudaMemAllocNodeParams& parameters);
FreeNode free_node(Device& device, void* pointer);

// For a node that exists, and on its device. Refuses a task of another type.
using TaskMaker = std::function<Task(Device&, Node& old)>;
Task new_task(Device& device, Node& node, const TaskMaker& make);

#if CUDART_VERSION >= 12020
Task any_node(Device& device, cudaGraphNodeParams& parameters, const Node* before = nullptr);
#endif

}  // namespace lab::runtime
