// Challenge 20b, solved. Window sums.
#include <algorithm>
#include <cstddef>
#include <utility>

constexpr unsigned block_size = 256;
constexpr std::size_t chunk_size = 1 << 20;  // Elements. It must be more than any radius.

// Works out out[first..end). `in` and `out` are the whole arrays, so a window can cross into
// another chunk. The indices fit an int, and being signed, they can go below 0 and be clipped.
__global__ void sum_windows(const unsigned* in, unsigned* out, int n, int radius, int first,
                            int end) {
  const int i = first + static_cast<int>(blockIdx.x * block_size + threadIdx.x);
  if (i >= end) return;
  const int last = min(i + radius, n - 1);
  unsigned sum = 0;
  for (int k = max(i - radius, 0); k <= last; ++k) sum += in[k];
  out[i] = sum;
}

// Sets *buffer to room for n elements on the host. `in` and `out` below both come from here.
void allocate_on_host(unsigned** buffer, std::size_t n) {
  cudaMallocHost(buffer, n * sizeof(unsigned));
}

// Sets out[i] to in[i - radius] + ... + in[i + radius], and returns when all are there. Sums wrap
// round, as unsigned does, and what lies outside the array counts as 0. `in` and `out` are host
// memory. in_on_device and out_on_device are each room for n elements on the card, and arrive
// uninitialised, as `out` does. n is from 1 to 2^26, and radius from 0 to 256.
void window_sums(const unsigned* in, unsigned* out, std::size_t n, unsigned radius,
                 unsigned* in_on_device, unsigned* out_on_device) {
  // The uploads share a stream, so a wait for one is a wait for all before it too. Two more streams
  // take turns, so that one can add while the other downloads.
  cudaStream_t uploads = nullptr;
  cudaStream_t worker = nullptr;
  cudaStream_t next_worker = nullptr;
  for (cudaStream_t* stream : {&uploads, &worker, &next_worker}) cudaStreamCreate(stream);
  cudaEvent_t arrived = nullptr;
  cudaEventCreateWithFlags(&arrived, cudaEventDisableTiming);

  std::size_t uploaded = 0;
  std::size_t summed = 0;
  while (uploaded < n) {
    const std::size_t count = std::min(chunk_size, n - uploaded);
    cudaMemcpyAsync(in_on_device + uploaded, in + uploaded, count * sizeof(unsigned),
                    cudaMemcpyHostToDevice, uploads);
    cudaEventRecord(arrived, uploads);
    uploaded += count;

    // The last `radius` windows reach into the next chunk, so they are left for the next turn.
    const std::size_t ready = uploaded == n ? n : uploaded - radius;
    const std::size_t blocks = (ready - summed + block_size - 1) / block_size;
    cudaStreamWaitEvent(worker, arrived);
    sum_windows<<<blocks, block_size, 0, worker>>>(in_on_device, out_on_device, n, radius, summed,
                                                   ready);
    cudaMemcpyAsync(out + summed, out_on_device + summed, (ready - summed) * sizeof(unsigned),
                    cudaMemcpyDeviceToHost, worker);
    summed = ready;
    std::swap(worker, next_worker);
  }

  for (cudaStream_t stream : {uploads, worker, next_worker}) {
    cudaStreamSynchronize(stream);
    cudaStreamDestroy(stream);
  }
  cudaEventDestroy(arrived);
}
