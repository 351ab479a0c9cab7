// Changing single nodes of an executable graph.
#include "runtime/copies.hpp"
#include "runtime/graphs/executable.hpp"
#include "runtime/graphs/nodes.hpp"
#include "runtime/graphs/update.hpp"

namespace lab::runtime {
namespace {

cudaError_t updating(const char* name, cudaGraphExec_t handle, cudaGraphNode_t original,
                     const TaskMaker& make) {
  return api(name, [&](Device& device) {
    Node& node = executable_of(handle).twin_of(original);
    Task task = new_task(device, node, make);
    node_of(original).graph.edited_at.reset();
    if (const auto* child = std::get_if<ChildNode>(&task)) {
      if (const auto mismatch = update_graph(*node.as<ChildNode>().graph, *child->graph))
        throw Refusal{
            cudaErrorGraphExecUpdateFailure, Id::update_impossible, {{"why", mismatch->why}}};
      return;
    }
    if (const auto mismatch = mismatch_of(node, task))
      throw Refusal{cudaErrorInvalidValue, Id::update_impossible, {{"why", mismatch->why}}};
    node.task = std::move(task);
  });
}

bool& enabled_flag(cudaGraphExec_t executable, cudaGraphNode_t original) {
  Node& node = executable_of(executable).twin_of(original);
  if (node.type() > cudaGraphNodeTypeMemset) node.refuse_type();
  return node.enabled;
}

}  // namespace
}  // namespace lab::runtime

using namespace lab::runtime;

cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const cudaKernelNodeParams* given) {
  return updating(__func__, executable, node, [&](Device& device, Node& old) {
    return kernel_node(device, result(given), &old.as<KernelCall>());
  });
}

cudaError_t cudaGraphExecMemcpyNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const cudaMemcpy3DParms* given) {
  return updating(__func__, executable, node,
                  [&](Device& device, Node&) { return copy_node(device, result(given)); });
}

cudaError_t cudaGraphExecMemcpyNodeSetParams1D(cudaGraphExec_t executable, cudaGraphNode_t node,
                                               void* to, const void* from, size_t bytes,
                                               cudaMemcpyKind kind) {
  return updating(__func__, executable, node, [&](Device& device, Node&) {
    return copy_node(device, flat_copy(to, from, bytes, kind));
  });
}

cudaError_t cudaGraphExecMemcpyNodeSetParamsToSymbol(cudaGraphExec_t executable,
                                                     cudaGraphNode_t node, const void* symbol,
                                                     const void* from, size_t bytes, size_t offset,
                                                     cudaMemcpyKind kind) {
  return updating(__func__, executable, node, [&](Device& device, Node&) {
    return copy_node(device, copy_to_symbol(device, symbol, from, bytes, offset, kind));
  });
}

cudaError_t cudaGraphExecMemcpyNodeSetParamsFromSymbol(cudaGraphExec_t executable,
                                                       cudaGraphNode_t node, void* to,
                                                       const void* symbol, size_t bytes,
                                                       size_t offset, cudaMemcpyKind kind) {
  return updating(__func__, executable, node, [&](Device& device, Node&) {
    return copy_node(device, copy_from_symbol(device, to, symbol, bytes, offset, kind));
  });
}

cudaError_t cudaGraphExecMemsetNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const cudaMemsetParams* given) {
  return updating(__func__, executable, node,
                  [&](Device& device, Node&) { return fill_node(device, result(given)); });
}

cudaError_t cudaGraphExecHostNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                           const cudaHostNodeParams* given) {
  return updating(__func__, executable, node,
                  [&](Device&, Node&) { return host_node(result(given)); });
}

cudaError_t cudaGraphExecEventRecordNodeSetEvent(cudaGraphExec_t executable, cudaGraphNode_t node,
                                                 cudaEvent_t event) {
  return updating(__func__, executable, node,
                  [&](Device&, Node&) { return RecordNode{event_of(event).shared_from_this()}; });
}

cudaError_t cudaGraphExecEventWaitNodeSetEvent(cudaGraphExec_t executable, cudaGraphNode_t node,
                                               cudaEvent_t event) {
  return updating(__func__, executable, node,
                  [&](Device&, Node&) { return WaitNode{event_of(event).shared_from_this()}; });
}

cudaError_t cudaGraphExecChildGraphNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                                 cudaGraph_t child) {
  return updating(__func__, executable, node, [&](Device&, Node&) { return child_node(child); });
}

#if CUDART_VERSION >= 12020
cudaError_t cudaGraphExecNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                       cudaGraphNodeParams* given) {
  return updating(__func__, executable, node,
                  [&](Device& device, Node& old) { return any_node(device, result(given), &old); });
}
#endif

cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t executable, cudaGraphNode_t node,
                                    unsigned enabled) {
  return api(__func__, [&](Device&) { enabled_flag(executable, node) = enabled != 0; });
}

cudaError_t cudaGraphNodeGetEnabled(cudaGraphExec_t executable, cudaGraphNode_t node,
                                    unsigned* enabled) {
  return api(__func__, [&](Device&) { result(enabled) = enabled_flag(executable, node); });
}
