#pragma once

#include "runtime/graphs/graph.hpp"

namespace lab::runtime {

// An instantiated graph: a copy, whose shape is fixed.
class Executable : public Object<Executable, cudaGraphExec_t> {
 public:
  Executable(Graph& from, unsigned long long given_flags);
  ~Executable();

  Node& twin_of(cudaGraphNode_t original) const;
  void launch(Device& device, Stream& stream);
  void upload() const;

  const std::shared_ptr<Graph> graph;
  const unsigned long long flags;
  // A program may try an update, and instantiate again if it fails. Only a launch is then wrong.
  std::optional<protocol::Diagnostic> failed_update;
  const std::weak_ptr<Graph> source;

 private:
  void claim_memory(GraphLaunch& launch) const;
  void warn_of_stale_work() const;

  std::map<cudaGraphNode_t, Node*> twins_;
  Ticket last_launch_;
};

inline Executable& executable_of(cudaGraphExec_t handle) {
  return object_of<Executable>(handle, "executable graph");
}

}  // namespace lab::runtime
