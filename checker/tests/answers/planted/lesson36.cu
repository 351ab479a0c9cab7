#include <array>
#include <vector>

#include "planted.cuh"

__global__ void advance(const unsigned* from, unsigned* to, unsigned n, unsigned factor) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) to[i] = from[i] * factor + (from[(i + n - 1) % n] ^ from[(i + 1) % n]);
}

// Nodes that are added one by one, and given new arguments one by one.
void evolve(const unsigned* in, unsigned* out, unsigned* scratch, unsigned n, unsigned steps,
            unsigned factor) {
  static cudaGraph_t graph = nullptr;
  static cudaGraphExec_t executable = nullptr;
  static std::vector<cudaGraphNode_t> nodes;
  static std::array<size_t, 5> held{};
  const bool forgets = planted("old-scratch");  // old-scratch: a stale graph
  const std::array<size_t, 5> now{size_t(in), size_t(out), forgets ? n : size_t(scratch), n,
                                  factor};
  const bool is_changed = now != held || planted("always-sets");  // always-sets: too many calls
  const bool is_new = nodes.size() != steps ||
                      (is_changed && planted("no-update"));  // no-update: an update would do
  const bool no_edges = planted("no-edges");                 // no-edges: in no fixed order
  if (is_new) {
    if (graph) cudaGraphDestroy(graph);
    if (executable) cudaGraphExecDestroy(executable);
    cudaGraphCreate(&graph, 0);
    nodes.assign(steps, nullptr);
  }
  for (unsigned i = 0; i < steps && (is_new || is_changed); ++i) {
    unsigned* to = (steps - i) % 2 ? out : scratch;
    std::array<void*, 4> arguments{static_cast<void*>(&in), static_cast<void*>(&to), &n, &factor};
    cudaKernelNodeParams launch{};
    launch.func = reinterpret_cast<void*>(advance);
    launch.gridDim = (n + 127) / 128;
    launch.blockDim = 128;
    launch.kernelParams = arguments.data();
    const size_t edges = i == 0 || no_edges ? 0 : 1;
    if (is_new)
      cudaGraphAddKernelNode(&nodes[i], graph, &nodes[i - edges], edges, &launch);
    else
      cudaGraphExecKernelNodeSetParams(executable, nodes[i], &launch);
    in = to;
  }
  if (is_new) cudaGraphInstantiate(&executable, graph);
  held = now;
  cudaGraphLaunch(executable, nullptr);
}
