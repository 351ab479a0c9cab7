// Lesson 36, solved. Graphs.
#include <cstddef>

constexpr unsigned block_size = 256;

// It stands for any kernel that is over in a microsecond or two.
__global__ void step(const unsigned* before, unsigned* after, unsigned n, unsigned factor) {
  const unsigned i = blockIdx.x * block_size + threadIdx.x;
  if (i >= n) return;
  const unsigned left = before[i == 0 ? n - 1 : i - 1];
  const unsigned right = before[i + 1 == n ? 0 : i + 1];
  after[i] = before[i] * factor + (left ^ right);
}

// All that a graph has built into it.
struct Job {
  const unsigned* in;
  unsigned* out;
  unsigned* scratch;
  unsigned n;
  unsigned steps;
  unsigned factor;

  bool operator==(const Job&) const = default;
};

cudaGraph_t capture(const Job& job) {
  cudaStream_t stream = nullptr;  // The default stream cannot be captured.
  cudaStreamCreate(&stream);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal);
  const unsigned blocks = (job.n + block_size - 1) / block_size;
  const unsigned* before = job.in;
  for (unsigned left = job.steps; left > 0; --left) {
    unsigned* after = left % 2 == 1 ? job.out : job.scratch;  // So the last step writes `out`.
    step<<<blocks, block_size, 0, stream>>>(before, after, job.n, job.factor);
    before = after;
  }
  cudaGraph_t graph = nullptr;
  cudaStreamEndCapture(stream, &graph);
  cudaStreamDestroy(stream);
  return graph;
}

// An update is refused if the nodes or the edges have changed, as they do with `steps`.
bool update(cudaGraphExec_t executable, cudaGraph_t graph) {
  cudaGraphExecUpdateResultInfo why{};
  if (cudaGraphExecUpdate(executable, graph, &why) == cudaSuccess) return true;
  cudaGetLastError();  // The refusal is dealt with, so the caller must not find it later.
  return false;
}

// `in` is a ring of n cells: the last is the first's neighbour. In one step, every cell becomes
// itself * factor + (its left neighbour ^ its right one). Writes the ring after `steps` steps to
// `out`. All pointers are device memory, and `out` and scratch (n cells) arrive uninitialised.
// n is from 1 to 2^20, and steps from 1 to 500. Any argument may differ from the last call's.
// It may return before the work is done, if the default stream waits for that work.
void evolve(const unsigned* in, unsigned* out, unsigned* scratch, unsigned n, unsigned steps,
            unsigned factor) {
  static cudaGraphExec_t executable = nullptr;
  static Job held{};  // What it does.
  if (const Job job{in, out, scratch, n, steps, factor}; job != held) {
    cudaGraph_t graph = capture(job);
    if (executable == nullptr || !update(executable, graph)) {
      if (executable != nullptr) cudaGraphExecDestroy(executable);
      cudaGraphInstantiate(&executable, graph);
    }
    cudaGraphDestroy(graph);
    held = job;
  }
  cudaGraphLaunch(executable, nullptr);
}
