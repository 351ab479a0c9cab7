#include "simulator/flow.hpp"

#include <algorithm>
#include <set>
#include <utility>

namespace lab::sim {
namespace {

using Node = std::uint32_t;                    // An op; one past the last stands for "returned".
using Graph = std::vector<std::vector<Node>>;  // The edges out of each node.

Graph successors(const Program& program) {
  const auto end = Node(program.ops.size());
  Graph graph(end + 1);
  for (Node pc = 0; pc < end; ++pc) {
    const Op& op = program.ops[pc];
    switch (op.kind) {
      case Op::branch:
        graph[pc] = {op.target};
        if (op.guarded) graph[pc].push_back(pc + 1);
        break;
      case Op::jump_table: graph[pc] = program.jump_tables[op.target]; break;
      case Op::leave:
      case Op::exit: graph[pc] = {end}; break;
      case Op::dead_end: break;
      default: graph[pc] = {pc + 1};
    }
  }
  return graph;
}

Graph reversed(const Graph& graph) {
  Graph result(graph.size());
  for (Node from = 0; from < graph.size(); ++from)
    for (const Node to : graph[from]) result[to].push_back(from);
  return result;
}

// The nodes that the roots reach, each after all that it was the first to reach.
std::vector<Node> post_order(const Graph& graph, const std::vector<Node>& roots) {
  std::vector<Node> order;
  std::vector<bool> seen(graph.size());
  std::vector<std::pair<Node, std::size_t>> stack;
  const auto visit = [&](Node node) {
    if (!seen[node]) stack.emplace_back(node, 0);
    seen[node] = true;
  };
  for (const Node root : roots) {
    for (visit(root); !stack.empty();) {
      const auto [node, edge] = stack.back();
      ++stack.back().second;
      if (edge < graph[node].size()) {
        visit(graph[node][edge]);
      } else {
        order.push_back(node);
        stack.pop_back();
      }
    }
  }
  return order;
}

// Lanes that return early are gone, and must not keep the others from rejoining. So a branch to
// the kernel's end is left out, wherever the lanes that stay have another way to get there.
void drop_early_exits(const Program& program, Graph& graph) {
  const Graph whole = graph;
  const auto exits = [&](Node node) { return program.ops[node].kind == Op::exit; };
  const auto leads_out = [&](Node node) {
    return exits(node) || (whole[node].size() == 1 && program.ops[node].kind == Op::branch &&
                           exits(whole[node][0]));
  };
  for (std::vector<Node>& edges : graph)
    if (edges.size() == 2 && leads_out(edges[0]) != leads_out(edges[1]))
      std::erase_if(edges, leads_out);
  std::vector<bool> can_end(graph.size());
  for (const Node node : post_order(reversed(graph), {Node(graph.size() - 1)}))
    can_end[node] = true;
  for (Node node = 0; node < graph.size(); ++node)
    if (!can_end[node]) graph[node] = whole[node];
}

// Cooper, Harvey and Kennedy's dominator algorithm, on the reversed graph.
std::vector<Node> post_dominators(const Graph& graph) {
  const auto end = Node(graph.size() - 1);
  const std::vector<Node> order = post_order(reversed(graph), {end});
  std::vector<std::size_t> rank(graph.size());
  for (std::size_t i = 0; i < order.size(); ++i) rank[order[i]] = i;
  std::vector<Node> parent(graph.size(), nowhere);
  parent[end] = end;
  const auto common = [&](Node a, Node b) {
    while (a != b) (rank[a] < rank[b] ? a : b) = parent[rank[a] < rank[b] ? a : b];
    return a;
  };
  for (bool changed = true; changed;) {
    changed = false;
    for (std::size_t i = order.size() - 1; i-- > 0;) {
      Node best = nowhere;
      for (const Node next : graph[order[i]])
        if (parent[next] != nowhere) best = best == nowhere ? next : common(best, next);
      changed |= std::exchange(parent[order[i]], best) != best;
    }
  }
  return parent;
}

void mark_barriers_ahead(Program& program, Graph graph) {
  std::vector<Node> barriers;
  for (Node pc = 0; pc < program.ops.size(); ++pc) {
    const Op& op = program.ops[pc];
    if (op.kind == Op::barrier) barriers.push_back(pc);
    if (op.kind == Op::call && op.target != nowhere)
      graph[pc].push_back(program.routines[op.target].entry);
  }
  for (const Node pc : post_order(reversed(graph), barriers))
    program.ops[pc].traits |= Op::has_barrier;
}

// The assembler drops the unused half of a vector load. CUB's reduction relies on that: for a large
// accumulator it loads four items where two are aligned, and uses two.
void narrow_library_loads(Program& program) {
  std::set<std::pair<std::uint32_t, Reg>> used;
  for (const Op& op : program.ops)
    for (const Reg reg : op.in) used.emplace(op.routine, reg);
  for (Op& op : program.ops) {
    if (op.kind != Op::load || op.space != ptx::Space::global || op.is(Op::asynchronous) ||
        !program.sources[op.source].in_library)
      continue;
    while (op.elements > 1 &&
           std::none_of(op.out.begin() + op.elements / 2, op.out.begin() + op.elements,
                        [&](Reg reg) { return used.contains({op.routine, reg}); }))
      op.out = op.out.first(op.elements /= 2);
  }
}

}  // namespace

void analyse_flow(Program& program) {
  Graph graph = successors(program);
  const auto end = Node(program.ops.size());
  mark_barriers_ahead(program, graph);
  narrow_library_loads(program);

  drop_early_exits(program, graph);
  const std::vector<Node> parent = post_dominators(graph);
  for (Node pc = 0; pc < end; ++pc)
    program.ops[pc].rejoin = parent[pc] == end ? nowhere : parent[pc];
}

}  // namespace lab::sim
