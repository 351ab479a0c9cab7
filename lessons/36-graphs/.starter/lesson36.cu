// Lesson 36. Graphs. Read README.md first, then run: ./lab check 36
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

// `in` is a ring of n cells: the last is the first's neighbour. In one step, every cell becomes
// itself * factor + (its left neighbour ^ its right one). Writes the ring after `steps` steps to
// `out`. All pointers are device memory, and `out` and scratch (n cells) arrive uninitialised.
// n is from 1 to 2^20, and steps from 1 to 500. Any argument may differ from the last call's.
// It may return before the work is done, if the default stream waits for that work.
void evolve(const unsigned* in, unsigned* out, unsigned* scratch, unsigned n, unsigned steps,
            unsigned factor) {
  // TODO: Every call pays for a whole new graph, which is slower than using none. Keep one between
  // calls, and bring it up to date when an argument changes.
  cudaStream_t stream = nullptr;
  cudaStreamCreate(&stream);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal);
  const unsigned blocks = (n + block_size - 1) / block_size;
  const unsigned* before = in;
  for (unsigned left = steps; left > 0; --left) {
    unsigned* after = left % 2 == 1 ? out : scratch;  // So the last step writes `out`.
    // TODO: Which work does a capture record?
    step<<<blocks, block_size>>>(before, after, n, factor);
    before = after;
  }
  cudaGraph_t graph = nullptr;
  cudaStreamEndCapture(stream, &graph);
  cudaStreamDestroy(stream);

  cudaGraphExec_t executable = nullptr;
  cudaGraphInstantiate(&executable, graph);
  cudaGraphLaunch(executable, nullptr);
  cudaGraphExecDestroy(executable);
  cudaGraphDestroy(graph);
}
