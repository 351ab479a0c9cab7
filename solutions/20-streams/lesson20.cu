// Lesson 20, solved. Streams.
#include <algorithm>
#include <cstddef>

constexpr unsigned block_size = 256;
constexpr std::size_t chunk_size = 1 << 20;  // Elements.

__global__ void scramble(unsigned* values, std::size_t n, unsigned rounds) {
  const std::size_t i = std::size_t{blockIdx.x} * block_size + threadIdx.x;
  if (i >= n) return;
  unsigned value = values[i];
  for (unsigned round = 0; round < rounds; ++round) {
    value = value * 1664525 + 1013904223;
    value ^= value >> 15;
  }
  values[i] = value;
}

// Sets *buffer to room for n elements on the host. `in` and `out` below both come from here.
void allocate_on_host(unsigned** buffer, std::size_t n) {
  // The card can copy pinned memory by itself, while the host goes on.
  cudaMallocHost(buffer, n * sizeof(unsigned));
}

// Work that joins `waiter` from now on waits for all that has joined `leader` so far.
void wait_for(cudaStream_t waiter, cudaStream_t leader, cudaEvent_t event) {
  cudaEventRecord(event, leader);
  cudaStreamWaitEvent(waiter, event);
}

// Sets out[i] to in[i], scrambled, and returns when all are there. `in` and `out` are host memory,
// and on_device is room for n elements on the card. n is from 1 to 2^26. To scramble a value, do
// this `rounds` times: value = value * 1664525 + 1013904223; value ^= value >> 15;
void process(const unsigned* in, unsigned* out, std::size_t n, unsigned rounds,
             unsigned* on_device) {
  cudaStream_t uploads = nullptr;
  cudaStream_t kernels = nullptr;
  cudaStream_t downloads = nullptr;
  for (cudaStream_t* stream : {&uploads, &kernels, &downloads}) cudaStreamCreate(stream);
  cudaEvent_t event = nullptr;
  cudaEventCreateWithFlags(&event, cudaEventDisableTiming);

  for (std::size_t first = 0; first < n; first += chunk_size) {
    const std::size_t count = std::min(chunk_size, n - first);
    const std::size_t bytes = count * sizeof(unsigned);
    const std::size_t blocks = (count + block_size - 1) / block_size;
    unsigned* chunk = on_device + first;

    cudaMemcpyAsync(chunk, in + first, bytes, cudaMemcpyHostToDevice, uploads);
    wait_for(kernels, uploads, event);
    scramble<<<blocks, block_size, 0, kernels>>>(chunk, count, rounds);
    wait_for(downloads, kernels, event);
    cudaMemcpyAsync(out + first, chunk, bytes, cudaMemcpyDeviceToHost, downloads);
  }
  // The last download waits for everything else.
  cudaStreamSynchronize(downloads);

  cudaEventDestroy(event);
  for (cudaStream_t stream : {uploads, kernels, downloads}) cudaStreamDestroy(stream);
}
