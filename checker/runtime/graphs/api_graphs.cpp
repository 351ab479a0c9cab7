// Whole graphs: making them, their edges, asking about their shape, and their user objects.
#include <fmt/format.h>

#include <fstream>

#include "runtime/graphs/graph.hpp"

namespace lab::runtime {
namespace {

// With no list, it counts. Otherwise it fills what room there is, and clears the rest.
void give_nodes(const std::vector<Node*>& nodes, cudaGraphNode_t* list, std::size_t* count) {
  std::size_t& room = result(count);
  require(!list || room != 0, "the count is 0, and must say how many nodes the list has room for");
  for (std::size_t i = 0; list && i < room; ++i)
    list[i] = i < nodes.size() ? nodes[i]->handle : nullptr;
  room = list ? std::min(room, nodes.size()) : nodes.size();
}

cudaError_t listing_nodes(const char* name, cudaGraph_t graph, bool roots_only,
                          cudaGraphNode_t* list, std::size_t* count) {
  return api(name, [&](Device&) {
    std::vector<Node*> nodes;
    for (const auto& node : graph_of(graph).nodes)
      if (!roots_only || node->dependencies.empty()) nodes.push_back(node.get());
    give_nodes(nodes, list, count);
  });
}

void give_edges(const Graph& graph, cudaGraphNode_t* from, cudaGraphNode_t* to,
                std::size_t* count) {
  std::vector<Node*> earlier;
  std::vector<Node*> later;
  for (const auto& node : graph.nodes) {
    earlier.insert(earlier.end(), node->dependencies.begin(), node->dependencies.end());
    later.resize(earlier.size(), node.get());
  }
  std::size_t room = result(count);
  give_nodes(earlier, from, &room);
  give_nodes(later, to, count);
}

void add_edge(Node& from, Node& to) {
  if (&from == &to) throw Refusal{cudaErrorInvalidValue, Id::own_dependency};
  if (std::ranges::count(to.dependencies, &from) != 0)
    throw Refusal{cudaErrorInvalidValue, Id::repeated_dependency};
  to.depend_on(from);
}

void remove_edge(Node& from, Node& to) {
  from.graph.check_no_memory_nodes("lose a dependency");
  if (std::erase(to.dependencies, &from) == 0)
    throw Refusal{cudaErrorInvalidValue, Id::no_such_dependency};
  std::erase(from.dependents, &to);
}

void change_edges(void (*change)(Node&, Node&), cudaGraph_t handle, const cudaGraphNode_t* from,
                  const cudaGraphNode_t* to, std::size_t count) {
  Graph& graph = graph_of(handle);
  for (std::size_t i = 0; i < count; ++i)
    change(graph.node(list_of(from, count)[i]), graph.node(list_of(to, count)[i]));
  graph.note_edit();
}

void write_dot(std::ostream& out, const Graph& graph) {
  for (const auto& node : graph.nodes) {
    const auto* kernel = std::get_if<KernelCall>(&node->task);
    const auto name = [](const Node* of) { return fmt::format("\"{}\"", fmt::ptr(of->handle)); };
    out << fmt::format("  {} [label=\"{}\"];\n", name(node.get()),
                       kernel ? kernel->launch.program->name : node->type_name());
    for (const Node* earlier : node->dependencies)
      out << fmt::format("  {} -> {};\n", name(earlier), name(node.get()));
    if (const auto* child = std::get_if<ChildNode>(&node->task)) {
      out << fmt::format("  subgraph \"cluster {}\" {{\n", fmt::ptr(node->handle));
      write_dot(out, *child->graph);
      out << "  }\n";
    }
  }
}

UserObject& user_object_of(cudaUserObject_t handle, unsigned count) {
  check_range(count, 1, INT32_MAX, "the count");
  return object_of<UserObject>(handle, "user object");
}

void release_references(UserObject& object, unsigned count) {
  check_range(count, 1, object.references, "the count");
  object.references -= count;
  if (object.references == 0) UserObject::held().extract(object.handle);
}

}  // namespace
}  // namespace lab::runtime

using namespace lab::runtime;

cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned flags) {
  return api(__func__, [&](Device&) {
    check_flags(flags);
    result(graph) = Graph::hold().handle;
  });
}

cudaError_t cudaGraphDestroy(cudaGraph_t handle) {
  return api(__func__, [&](Device&) {
    Graph& graph = graph_of(handle);
    if (graph.is_being_captured) throw Refusal{cudaErrorIllegalState, Id::graph_in_capture};
    if (!Graph::held().contains(handle))
      throw Refusal{cudaErrorInvalidValue, Id::child_graph_destroyed};
    graph.destroy();
  });
}

cudaError_t cudaGraphClone(cudaGraph_t* clone, cudaGraph_t handle) {
  return api(__func__, [&](Device&) {
    graph_of(handle).check_no_memory_nodes("be cloned");
    result(clone) = Graph::hold(graph_of(handle).clone()).handle;
  });
}

cudaError_t cudaGraphNodeFindInClone(cudaGraphNode_t* found, cudaGraphNode_t original,
                                     cudaGraph_t clone) {
  return api(__func__, [&](Device&) {
    const auto& nodes = graph_of(clone).nodes;
    const auto twin = std::ranges::find(nodes, node_of(original).handle, &Node::original);
    require(twin != nodes.end(), "that graph has no clone of the node");
    result(found) = (*twin)->handle;
  });
}

cudaError_t cudaGraphDestroyNode(cudaGraphNode_t handle) {
  return api(__func__, [&](Device&) {
    Node& node = node_of(handle);
    Graph& graph = node.graph;
    graph.check_no_memory_nodes("lose a node");
    for (Node* earlier : node.dependencies) std::erase(earlier->dependents, &node);
    for (Node* later : node.dependents) std::erase(later->dependencies, &node);
    std::erase_if(graph.nodes, [&](const auto& each) { return each->handle == handle; });
    graph.note_edit();
  });
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, cudaGraphNodeType* type) {
  return api(__func__, [&](Device&) { result(type) = node_of(node).type(); });
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* list, size_t* count) {
  return listing_nodes(__func__, graph, false, list, count);
}

cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t* list, size_t* count) {
  return listing_nodes(__func__, graph, true, list, count);
}

// CUDA 13 gave each of these a list of the edges' data. Here every edge is a plain one.
#if CUDART_VERSION >= 13000
#define LAB_EDGES_OUT cudaGraphEdgeData *edges,
#define LAB_EDGES_IN const cudaGraphEdgeData *edges,
#define LAB_GIVE_EDGES std::fill_n(edges, edges ? *count : 0, cudaGraphEdgeData{})
#define LAB_CHECK_EDGES check_plain_edges(edges, count)
#else
#define LAB_EDGES_OUT
#define LAB_EDGES_IN
#define LAB_GIVE_EDGES
#define LAB_CHECK_EDGES
#endif

cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to,
                              LAB_EDGES_OUT size_t* count) {
  return api(__func__, [&](Device&) {
    give_edges(graph_of(graph), from, to, count);
    LAB_GIVE_EDGES;
  });
}

cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t* list,
                                         LAB_EDGES_OUT size_t* count) {
  return api(__func__, [&](Device&) {
    give_nodes(node_of(node).dependencies, list, count);
    LAB_GIVE_EDGES;
  });
}

cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t* list,
                                           LAB_EDGES_OUT size_t* count) {
  return api(__func__, [&](Device&) {
    give_nodes(node_of(node).dependents, list, count);
    LAB_GIVE_EDGES;
  });
}

cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                     const cudaGraphNode_t* to, LAB_EDGES_IN size_t count) {
  return api(__func__, [&](Device&) {
    LAB_CHECK_EDGES;
    change_edges(add_edge, graph, from, to, count);
  });
}

cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                        const cudaGraphNode_t* to, LAB_EDGES_IN size_t count) {
  return api(__func__, [&](Device&) {
    LAB_CHECK_EDGES;
    change_edges(remove_edge, graph, from, to, count);
  });
}

cudaError_t cudaGraphDebugDotPrint(cudaGraph_t handle, const char* path, unsigned /*flags*/) {
  return api(__func__, [&](Device&) {
    const Graph& graph = graph_of(handle);
    std::ofstream out(&result(path));
    out << "digraph dot {\n";
    write_dot(out, graph);
    out << "}\n" << std::flush;
    if (!out) throw Refusal{cudaErrorOperatingSystem, Id::file_not_written, {{"path", path}}};
  });
}

cudaError_t cudaUserObjectCreate(cudaUserObject_t* made, void* data, cudaHostFn_t destroy,
                                 unsigned count, unsigned flags) {
  return api(__func__, [&](Device&) {
    check_combination(flags == cudaUserObjectNoDestructorSync, flags,
                      "cudaUserObjectNoDestructorSync");
    check_range(count, 1, INT32_MAX, "the count");
    if (!made || !destroy) throw Refusal{cudaErrorInvalidValue, Id::null_argument};
    UserObject& object =
        UserObject::hold(std::make_shared<UserObject>(HostFunction{destroy, data}));
    object.references = count;
    *made = object.handle;
  });
}

cudaError_t cudaUserObjectRetain(cudaUserObject_t object, unsigned count) {
  return api(__func__, [&](Device&) {
    UserObject::hold(user_object_of(object, count).shared_from_this()).references += count;
  });
}

cudaError_t cudaUserObjectRelease(cudaUserObject_t object, unsigned count) {
  return api(__func__, [&](Device&) { release_references(user_object_of(object, count), count); });
}

cudaError_t cudaGraphRetainUserObject(cudaGraph_t graph, cudaUserObject_t handle, unsigned count,
                                      unsigned flags) {
  return api(__func__, [&](Device&) {
    check_flags(flags, cudaGraphUserObjectMove, "0 or cudaGraphUserObjectMove");
    auto& references = graph_of(graph).user_objects;
    const std::shared_ptr<UserObject> object = user_object_of(handle, count).shared_from_this();
    if (flags != 0) release_references(*object, count);
    references.insert(references.end(), count, object);
  });
}

cudaError_t cudaGraphReleaseUserObject(cudaGraph_t graph, cudaUserObject_t handle, unsigned count) {
  return api(__func__, [&](Device&) {
    auto& references = graph_of(graph).user_objects;
    const std::shared_ptr<UserObject> object = user_object_of(handle, count).shared_from_this();
    check_range(count, 1, std::ranges::count(references, object), "the count");
    while (count-- != 0) references.erase(std::ranges::find(references, object));
  });
}
