// Adding nodes to a graph.
#include "runtime/copies.hpp"
#include "runtime/graphs/nodes.hpp"

namespace lab::runtime {
namespace {

struct NewNode {
  cudaGraphNode_t* handle;
  cudaGraph_t graph;
  const cudaGraphNode_t* dependencies;
  std::size_t count;
};

cudaError_t adding(const char* name, NewNode node, const std::function<Task(Device&)>& make) {
  return api(name, [&](Device& device) {
    cudaGraphNode_t& handle = result(node.handle);
    Graph& graph = graph_of(node.graph);
    handle = graph.add(make(device), device.ordinal, list_of(node.dependencies, node.count)).handle;
    graph.note_edit();
  });
}

}  // namespace
}  // namespace lab::runtime

using namespace lab::runtime;

cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                   const cudaGraphNode_t* after, size_t count,
                                   const cudaKernelNodeParams* given) {
  return adding(__func__, {node, graph, after, count},
                [&](Device& device) { return kernel_node(device, result(given)); });
}

cudaError_t cudaGraphAddMemcpyNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                   const cudaGraphNode_t* after, size_t count,
                                   const cudaMemcpy3DParms* given) {
  return adding(__func__, {node, graph, after, count},
                [&](Device& device) { return copy_node(device, result(given)); });
}

cudaError_t cudaGraphAddMemcpyNode1D(cudaGraphNode_t* node, cudaGraph_t graph,
                                     const cudaGraphNode_t* after, size_t count, void* to,
                                     const void* from, size_t bytes, cudaMemcpyKind kind) {
  return adding(__func__, {node, graph, after, count}, [&](Device& device) {
    return copy_node(device, flat_copy(to, from, bytes, kind));
  });
}

cudaError_t cudaGraphAddMemcpyNodeToSymbol(cudaGraphNode_t* node, cudaGraph_t graph,
                                           const cudaGraphNode_t* after, size_t count,
                                           const void* symbol, const void* from, size_t bytes,
                                           size_t offset, cudaMemcpyKind kind) {
  return adding(__func__, {node, graph, after, count}, [&](Device& device) {
    return copy_node(device, copy_to_symbol(device, symbol, from, bytes, offset, kind));
  });
}

cudaError_t cudaGraphAddMemcpyNodeFromSymbol(cudaGraphNode_t* node, cudaGraph_t graph,
                                             const cudaGraphNode_t* after, size_t count, void* to,
                                             const void* symbol, size_t bytes, size_t offset,
                                             cudaMemcpyKind kind) {
  return adding(__func__, {node, graph, after, count}, [&](Device& device) {
    return copy_node(device, copy_from_symbol(device, to, symbol, bytes, offset, kind));
  });
}

cudaError_t cudaGraphAddMemsetNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                   const cudaGraphNode_t* after, size_t count,
                                   const cudaMemsetParams* given) {
  return adding(__func__, {node, graph, after, count},
                [&](Device& device) { return fill_node(device, result(given)); });
}

cudaError_t cudaGraphAddHostNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                 const cudaGraphNode_t* after, size_t count,
                                 const cudaHostNodeParams* given) {
  return adding(__func__, {node, graph, after, count},
                [&](Device&) { return host_node(result(given)); });
}

cudaError_t cudaGraphAddChildGraphNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                       const cudaGraphNode_t* after, size_t count,
                                       cudaGraph_t child) {
  return adding(__func__, {node, graph, after, count}, [&](Device&) { return child_node(child); });
}

cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                  const cudaGraphNode_t* after, size_t count) {
  return adding(__func__, {node, graph, after, count}, [&](Device&) { return EmptyNode{}; });
}

cudaError_t cudaGraphAddEventRecordNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                        const cudaGraphNode_t* after, size_t count,
                                        cudaEvent_t event) {
  return adding(__func__, {node, graph, after, count},
                [&](Device&) { return RecordNode{event_of(event).shared_from_this()}; });
}

cudaError_t cudaGraphAddEventWaitNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                      const cudaGraphNode_t* after, size_t count,
                                      cudaEvent_t event) {
  return adding(__func__, {node, graph, after, count},
                [&](Device&) { return WaitNode{event_of(event).shared_from_this()}; });
}

cudaError_t cudaGraphAddMemAllocNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                     const cudaGraphNode_t* after, size_t count,
                                     cudaMemAllocNodeParams* given) {
  return adding(__func__, {node, graph, after, count}, [&](Device&) {
    const AllocationNode made = allocation_node(result(given));
    given->dptr = made.parameters.dptr;
    return made;
  });
}

cudaError_t cudaGraphAddMemFreeNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                    const cudaGraphNode_t* after, size_t count, void* pointer) {
  return adding(__func__, {node, graph, after, count},
                [&](Device& device) { return free_node(device, pointer); });
}

#if CUDART_VERSION >= 13000
cudaError_t cudaGraphAddNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                             const cudaGraphEdgeData* edges, size_t count,
                             cudaGraphNodeParams* given) {
  return adding(__func__, {node, graph, after, count}, [&](Device& device) {
    check_plain_edges(edges, count);
    return any_node(device, result(given));
  });
}
#elif CUDART_VERSION >= 12020
cudaError_t cudaGraphAddNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                             size_t count, cudaGraphNodeParams* given) {
  return adding(__func__, {node, graph, after, count},
                [&](Device& device) { return any_node(device, result(given)); });
}
#endif
