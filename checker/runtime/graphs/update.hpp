// Gives an executable graph's nodes the parameters of another graph's.
#pragma once

#include "runtime/graphs/graph.hpp"

namespace lab::runtime {

struct Mismatch {
  cudaGraphExecUpdateResult result;
  std::string why;
  const Node* node = nullptr;  // Of the new graph.
};

std::optional<Mismatch> mismatch_of(const Node& old, const Task& task);
// Changes nothing unless all of it can be changed.
std::optional<Mismatch> update_graph(Graph& old, const Graph& wanted);

}  // namespace lab::runtime
