// A graph as plain data: what each node does, and which others it depends on.
#pragma once

#include "runtime/graphs/host_lifetime.hpp"
#include "runtime/launches.hpp"

namespace lab::runtime {

struct Graph;

struct CopyNode {
  CopyNode(const cudaMemcpy3DParms& request, std::vector<Copy> located);

  cudaMemcpy3DParms parameters;
  std::vector<Copy> slices;
  HostLifetime source;
  HostLifetime destination;
};
struct FillNode {
  cudaMemsetParams parameters;
  Fill fill;
};
struct HostNode {
  HostFunction call;
  HostLifetime data{call.data};
};
struct ChildNode {
  std::shared_ptr<Graph> graph;
};
struct EmptyNode {};
struct WaitNode {
  std::shared_ptr<Event> event;
};
struct RecordNode {
  std::shared_ptr<Event> event;
};
struct AllocationNode {
  cudaMemAllocNodeParams parameters;
  sim::Region* region;
};
struct FreeNode {
  sim::Region* region;
};

using Task = std::variant<KernelCall, CopyNode, FillNode, HostNode, ChildNode, EmptyNode, WaitNode,
                          RecordNode, AllocationNode, FreeNode>;

struct Node : Object<Node, cudaGraphNode_t> {
  Node(Graph& owner, Task what, int ordinal)
      : Object(), graph(owner), task(std::move(what)), device(ordinal) {}

  cudaGraphNodeType type() const;
  const char* type_name() const;  // "kernel"
  void depend_on(Node& earlier);

  template <class Kind>
  Kind& as() {
    if (Kind* found = std::get_if<Kind>(&task)) return *found;
    refuse_type();
  }
  [[noreturn]] void refuse_type() const {
    throw Refusal{cudaErrorInvalidValue, Id::wrong_node_type, {{"type", type_name()}}};
  }

  Graph& graph;
  Task task;
  int device;
  std::vector<Node*> dependencies;
  std::vector<Node*> dependents;
  sim::HostStack added_at;
  bool captured = false;
  bool enabled = true;
  cudaGraphNode_t original = nullptr;  // In a clone.
};

// The program's own resource, which ends with the last reference to it.
struct UserObject : Object<UserObject, cudaUserObject_t> {
  explicit UserObject(HostFunction end) : Object(), destructor(end) {}
  ~UserObject() { destructor.function(destructor.data); }

  HostFunction destructor;
  unsigned references = 0;  // The program's. Graphs hold the object itself.
};

struct Graph : Object<Graph, cudaGraph_t> {
  Graph() : Object() {}

  Node& add(Task task, int device, std::span<const cudaGraphNode_t> dependencies);
  Node& node(cudaGraphNode_t wanted) const;  // Refuses another graph's.
  std::shared_ptr<Graph> clone() const;
  // Each after its dependencies, and otherwise as they were added. A cycle's nodes are left out.
  std::vector<const Node*> in_order() const;
  void for_each_node(const std::function<void(Node&)>& visit) const;  // Its children's too.
  // `what` finishes "a graph that allocates or frees memory cannot".
  void check_no_memory_nodes(const char* what) const;
  void note_edit() {
    if (executables != 0) edited_at = host_stack();
  }

  std::vector<std::unique_ptr<Node>> nodes;
  std::vector<std::shared_ptr<UserObject>> user_objects;  // One for each reference.
  bool is_being_captured = false;
  unsigned executables = 0;
  std::optional<sim::HostStack> edited_at;  // If no executable graph has seen the change.
};

// From now on, a graph's handle may be unset because of a mistake that has been reported.
void forgive_missing_graphs();
[[noreturn]] void refuse_missing(const char* object);

template <class T, class Handle>
T& object_of(Handle handle, const char* name) {
  if (T* found = T::find(handle)) return *found;
  refuse_missing(name);
}
inline Graph& graph_of(cudaGraph_t handle) { return object_of<Graph>(handle, "graph"); }
inline Node& node_of(cudaGraphNode_t handle) { return object_of<Node>(handle, "node"); }

template <class T>
std::span<const T> list_of(const T* first, std::size_t count) {
  if (count != 0) result(first);
  return {first, count};
}

#if CUDART_VERSION >= 12030
void check_plain_edges(const cudaGraphEdgeData* edges, std::size_t count);
#endif

}  // namespace lab::runtime
