#include "runtime/graphs/update.hpp"

#include <fmt/format.h>

namespace lab::runtime {
namespace {

using NodePairs = std::map<Node*, const Node*>;  // The old, and the new.

std::vector<Node*> last_nodes(const Graph& graph) {
  std::vector<Node*> last;
  for (const auto& node : graph.nodes)
    if (node->dependents.empty()) last.push_back(node.get());
  return last;
}

// As the driver does: the last nodes in the order in which they were added, then the dependencies
// of each pair in theirs.
std::optional<Mismatch> pair_up(const Graph& old, const Graph& wanted, NodePairs& pairs) {
  constexpr auto topology = cudaGraphExecUpdateErrorTopologyChanged;
  if (old.nodes.size() != wanted.nodes.size())
    return Mismatch{topology, fmt::format("the number of nodes was {}, and is now {}",
                                          old.nodes.size(), wanted.nodes.size())};
  std::vector<std::pair<Node*, const Node*>> open;
  const auto zip = [&](const std::vector<Node*>& ours, const std::vector<Node*>& theirs) {
    for (std::size_t i = 0; i < std::min(ours.size(), theirs.size()); ++i)
      open.emplace_back(ours[i], theirs[i]);
    return ours.size() == theirs.size();
  };
  const char* rewired = "the dependencies differ, or are given in another order";
  if (!zip(last_nodes(old), last_nodes(wanted)))
    return Mismatch{topology, rewired, wanted.nodes.back().get()};
  std::set<const Node*> taken;
  while (!open.empty()) {
    const auto [ours, theirs] = open.back();
    open.pop_back();
    const auto [pair, is_new] = pairs.emplace(ours, theirs);
    if (!is_new && pair->second == theirs) continue;
    if (!is_new || !taken.insert(theirs).second || !zip(ours->dependencies, theirs->dependencies))
      return Mismatch{topology, rewired, theirs};
    std::optional<Mismatch> mismatch = mismatch_of(*ours, theirs->task);
    if (!mismatch && ours->type() == cudaGraphNodeTypeKernel && ours->device != theirs->device)
      mismatch = {cudaGraphExecUpdateErrorUnsupportedFunctionChange,
                  "a kernel is on another device"};
    if (mismatch) return Mismatch{mismatch->result, mismatch->why, theirs};
    if (const auto* child = std::get_if<ChildNode>(&ours->task))
      if (auto inner = pair_up(*child->graph, *std::get<ChildNode>(theirs->task).graph, pairs))
        return inner;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Mismatch> mismatch_of(const Node& old, const Task& task) {
  constexpr auto parameters = cudaGraphExecUpdateErrorParametersChanged;
  if (old.task.index() != task.index())
    return Mismatch{cudaGraphExecUpdateErrorNodeTypeChanged, "a node has another type"};
  if (const auto* copy = std::get_if<CopyNode>(&task)) {
    const cudaMemcpy3DParms& before = std::get<CopyNode>(old.task).parameters;
    const cudaMemcpy3DParms& after = copy->parameters;
    if (before.kind != after.kind) return Mismatch{parameters, "a copy has another cudaMemcpyKind"};
    if (before.extent.height != after.extent.height || before.extent.depth != after.extent.depth)
      return Mismatch{parameters, "a copy has another number of rows"};
  } else if (const auto* fill = std::get_if<FillNode>(&task)) {
    const Shape before = std::get<FillNode>(old.task).fill.shape;
    const Shape after = fill->fill.shape;
    if (before.height != after.height || (before.height > 1 && before.width != after.width))
      return Mismatch{parameters, "a memset of several rows has another shape"};
  }
  return std::nullopt;
}

std::optional<Mismatch> update_graph(Graph& old, const Graph& wanted) {
  NodePairs pairs;
  if (auto mismatch = pair_up(old, wanted, pairs)) return mismatch;
  for (const auto& [ours, theirs] : pairs) {
    if (ours->type() != cudaGraphNodeTypeGraph) ours->task = theirs->task;
    ours->added_at = theirs->added_at;
    ours->device = theirs->device;
  }
  old.user_objects = wanted.user_objects;
  return std::nullopt;
}

}  // namespace lab::runtime
