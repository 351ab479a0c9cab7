#include "runtime/graphs/graph.hpp"

#include <unordered_map>

#include "runtime/reporter.hpp"

namespace lab::runtime {
namespace {

// In the order of Task's alternatives.
constexpr std::array<std::pair<cudaGraphNodeType, const char*>, std::variant_size_v<Task>>
    node_types{{{cudaGraphNodeTypeKernel, "kernel"},
                {cudaGraphNodeTypeMemcpy, "copy"},
                {cudaGraphNodeTypeMemset, "memset"},
                {cudaGraphNodeTypeHost, "host function"},
                {cudaGraphNodeTypeGraph, "child graph"},
                {cudaGraphNodeTypeEmpty, "empty"},
                {cudaGraphNodeTypeWaitEvent, "event wait"},
                {cudaGraphNodeTypeEventRecord, "event record"},
                {cudaGraphNodeTypeMemAlloc, "allocation"},
                {cudaGraphNodeTypeMemFree, "free"}}};

bool forgives_missing_graphs = false;

}  // namespace

CopyNode::CopyNode(const cudaMemcpy3DParms& request, std::vector<Copy> located)
    : parameters(request),
      slices(std::move(located)),
      source(slices.at(0).from.data),
      destination(slices.at(0).to.data) {}

cudaGraphNodeType Node::type() const { return node_types[task.index()].first; }
const char* Node::type_name() const { return node_types[task.index()].second; }

void Node::depend_on(Node& earlier) {
  dependencies.push_back(&earlier);
  earlier.dependents.push_back(this);
}

Node& Graph::node(cudaGraphNode_t wanted) const {
  Node& found = node_of(wanted);
  if (&found.graph != this) throw Refusal{cudaErrorInvalidValue, Id::node_of_another_graph};
  return found;
}

Node& Graph::add(Task task, int device, std::span<const cudaGraphNode_t> dependencies) {
  std::set<Node*> distinct;
  for (cudaGraphNode_t earlier : dependencies)
    if (!distinct.insert(&node(earlier)).second)
      throw Refusal{cudaErrorInvalidValue, Id::repeated_dependency};
  if (const auto* free = std::get_if<FreeNode>(&task))
    placement_of(*free->region).has_free_node = true;
  Node& added = *nodes.emplace_back(std::make_unique<Node>(*this, std::move(task), device));
  added.added_at = host_stack();
  for (cudaGraphNode_t earlier : dependencies) added.depend_on(node(earlier));
  return added;
}

std::shared_ptr<Graph> Graph::clone() const {
  auto twin = std::make_shared<Graph>();
  twin->user_objects = user_objects;
  std::unordered_map<const Node*, Node*> twins;
  for (const auto& each : nodes) {
    Node& added =
        *twin->nodes.emplace_back(std::make_unique<Node>(*twin, each->task, each->device));
    added.added_at = each->added_at;
    added.captured = each->captured;
    added.original = each->handle;
    if (auto* child = std::get_if<ChildNode>(&added.task)) child->graph = child->graph->clone();
    twins[each.get()] = &added;
  }
  for (const auto& each : nodes)
    for (const Node* earlier : each->dependencies) twins[each.get()]->depend_on(*twins[earlier]);
  return twin;
}

std::vector<const Node*> Graph::in_order() const {
  std::unordered_map<const Node*, std::size_t> met;
  std::map<cudaGraphNode_t, const Node*> ready;  // Later nodes have larger handles.
  for (const auto& each : nodes)
    if (each->dependencies.empty()) ready[each->handle] = each.get();
  std::vector<const Node*> order;
  while (!ready.empty()) {
    order.push_back(ready.extract(ready.begin()).mapped());
    for (const Node* later : order.back()->dependents)
      if (++met[later] == later->dependencies.size()) ready[later->handle] = later;
  }
  return order;
}

void Graph::for_each_node(const std::function<void(Node&)>& visit) const {
  for (const auto& each : nodes) {
    visit(*each);
    if (const auto* child = std::get_if<ChildNode>(&each->task)) child->graph->for_each_node(visit);
  }
}

void Graph::check_no_memory_nodes(const char* what) const {
  for (const auto& each : nodes)
    if (each->type() == cudaGraphNodeTypeMemAlloc || each->type() == cudaGraphNodeTypeMemFree)
      throw Refusal{cudaErrorNotSupported, Id::graph_has_memory_nodes, {{"what", what}}};
}

void forgive_missing_graphs() { forgives_missing_graphs = true; }

void refuse_missing(const char* object) {
  if (forgives_missing_graphs && Process::get().request().subject == Request::program)
    throw ErrorCode{cudaErrorInvalidValue};
  throw Refusal{cudaErrorInvalidValue, Id::no_such_object, {{"object", object}}};
}

#if CUDART_VERSION >= 12030
void check_plain_edges(const cudaGraphEdgeData* edges, std::size_t count) {
  for (const cudaGraphEdgeData& edge : std::span(edges, edges ? count : 0))
    if (edge.from_port != 0 || edge.to_port != 0 || edge.type != 0)
      report_unsupported("graphs' programmatic dependencies");
}
#endif

}  // namespace lab::runtime
