// Reading and changing the nodes of a graph.
#include "runtime/allocation.hpp"
#include "runtime/copies.hpp"
#include "runtime/graphs/nodes.hpp"

namespace lab::runtime {
namespace {

cudaError_t setting(const char* name, cudaGraphNode_t handle, const TaskMaker& make) {
  return api(name, [&](Device& device) {
    Node& node = node_of(handle);
    node.task = new_task(device, node, make);
    node.graph.note_edit();
  });
}

// The attributes are checked as a launch's are.
void set_attributes(Device& device, Node& node, std::vector<cudaLaunchAttribute> attributes) {
  KernelCall call = node.as<KernelCall>();
  call.configuration.attributes = std::move(attributes);
  node.task = kernel_node(device.process.device(node.device), parameters_of(call), &call);
}

}  // namespace
}  // namespace lab::runtime

using namespace lab::runtime;

cudaError_t cudaGraphKernelNodeGetParams(cudaGraphNode_t node, cudaKernelNodeParams* found) {
  return api(__func__,
             [&](Device&) { result(found) = parameters_of(node_of(node).as<KernelCall>()); });
}

cudaError_t cudaGraphMemcpyNodeGetParams(cudaGraphNode_t node, cudaMemcpy3DParms* found) {
  return api(__func__, [&](Device&) { result(found) = node_of(node).as<CopyNode>().parameters; });
}

cudaError_t cudaGraphMemsetNodeGetParams(cudaGraphNode_t node, cudaMemsetParams* found) {
  return api(__func__, [&](Device&) { result(found) = node_of(node).as<FillNode>().parameters; });
}

cudaError_t cudaGraphChildGraphNodeGetGraph(cudaGraphNode_t node, cudaGraph_t* found) {
  return api(__func__,
             [&](Device&) { result(found) = node_of(node).as<ChildNode>().graph->handle; });
}

cudaError_t cudaGraphEventRecordNodeGetEvent(cudaGraphNode_t node, cudaEvent_t* found) {
  return api(__func__,
             [&](Device&) { result(found) = node_of(node).as<RecordNode>().event->handle; });
}

cudaError_t cudaGraphEventWaitNodeGetEvent(cudaGraphNode_t node, cudaEvent_t* found) {
  return api(__func__,
             [&](Device&) { result(found) = node_of(node).as<WaitNode>().event->handle; });
}

cudaError_t cudaGraphMemAllocNodeGetParams(cudaGraphNode_t node, cudaMemAllocNodeParams* found) {
  return api(__func__,
             [&](Device&) { result(found) = node_of(node).as<AllocationNode>().parameters; });
}

cudaError_t cudaGraphMemFreeNodeGetParams(cudaGraphNode_t node, void* found) {
  return api(__func__, [&](Device&) {
    result(static_cast<void**>(found)) = pointer_to(*node_of(node).as<FreeNode>().region);
  });
}

cudaError_t cudaGraphHostNodeGetParams(cudaGraphNode_t node, cudaHostNodeParams* found) {
  return api(__func__, [&](Device&) {
    const auto [function, data] = node_of(node).as<HostNode>().call;
    result(found) = {function, data};
  });
}

cudaError_t cudaGraphKernelNodeSetParams(cudaGraphNode_t node, const cudaKernelNodeParams* given) {
  return setting(__func__, node, [&](Device& device, Node& old) {
    return kernel_node(device, result(given), &old.as<KernelCall>());
  });
}

cudaError_t cudaGraphMemcpyNodeSetParams(cudaGraphNode_t node, const cudaMemcpy3DParms* given) {
  return setting(__func__, node,
                 [&](Device& device, Node&) { return copy_node(device, result(given)); });
}

cudaError_t cudaGraphMemcpyNodeSetParams1D(cudaGraphNode_t node, void* to, const void* from,
                                           size_t bytes, cudaMemcpyKind kind) {
  return setting(__func__, node, [&](Device& device, Node&) {
    return copy_node(device, flat_copy(to, from, bytes, kind));
  });
}

cudaError_t cudaGraphMemcpyNodeSetParamsToSymbol(cudaGraphNode_t node, const void* symbol,
                                                 const void* from, size_t bytes, size_t offset,
                                                 cudaMemcpyKind kind) {
  return setting(__func__, node, [&](Device& device, Node&) {
    return copy_node(device, copy_to_symbol(device, symbol, from, bytes, offset, kind));
  });
}

cudaError_t cudaGraphMemcpyNodeSetParamsFromSymbol(cudaGraphNode_t node, void* to,
                                                   const void* symbol, size_t bytes, size_t offset,
                                                   cudaMemcpyKind kind) {
  return setting(__func__, node, [&](Device& device, Node&) {
    return copy_node(device, copy_from_symbol(device, to, symbol, bytes, offset, kind));
  });
}

cudaError_t cudaGraphMemsetNodeSetParams(cudaGraphNode_t node, const cudaMemsetParams* given) {
  return setting(__func__, node,
                 [&](Device& device, Node&) { return fill_node(device, result(given)); });
}

cudaError_t cudaGraphHostNodeSetParams(cudaGraphNode_t node, const cudaHostNodeParams* given) {
  return setting(__func__, node, [&](Device&, Node&) { return host_node(result(given)); });
}

cudaError_t cudaGraphEventRecordNodeSetEvent(cudaGraphNode_t node, cudaEvent_t event) {
  return setting(__func__, node,
                 [&](Device&, Node&) { return RecordNode{event_of(event).shared_from_this()}; });
}

cudaError_t cudaGraphEventWaitNodeSetEvent(cudaGraphNode_t node, cudaEvent_t event) {
  return setting(__func__, node,
                 [&](Device&, Node&) { return WaitNode{event_of(event).shared_from_this()}; });
}

#if CUDART_VERSION >= 12020
cudaError_t cudaGraphNodeSetParams(cudaGraphNode_t node, cudaGraphNodeParams* given) {
  return setting(__func__, node,
                 [&](Device& device, Node& old) { return any_node(device, result(given), &old); });
}
#endif

cudaError_t cudaGraphKernelNodeGetAttribute(cudaGraphNode_t node, cudaKernelNodeAttrID id,
                                            cudaKernelNodeAttrValue* value) {
  return api(__func__, [&](Device&) {
    const Configuration& configuration = node_of(node).as<KernelCall>().configuration;
    result(value) = {};
    if (id == cudaLaunchAttributeCooperative) value->cooperative = configuration.cooperative;
    for (const cudaLaunchAttribute& attribute : configuration.attributes)
      if (attribute.id == id) *value = attribute.val;
  });
}

cudaError_t cudaGraphKernelNodeSetAttribute(cudaGraphNode_t handle, cudaKernelNodeAttrID id,
                                            const cudaKernelNodeAttrValue* value) {
  return api(__func__, [&](Device& device) {
    Node& node = node_of(handle);
    std::vector<cudaLaunchAttribute> attributes = node.as<KernelCall>().configuration.attributes;
    std::erase_if(attributes, [&](const cudaLaunchAttribute& old) { return old.id == id; });
    attributes.push_back({id, {}, result(value)});
    set_attributes(device, node, std::move(attributes));
  });
}

cudaError_t cudaGraphKernelNodeCopyAttributes(cudaGraphNode_t to, cudaGraphNode_t from) {
  return api(__func__, [&](Device& device) {
    set_attributes(device, node_of(to), node_of(from).as<KernelCall>().configuration.attributes);
  });
}
