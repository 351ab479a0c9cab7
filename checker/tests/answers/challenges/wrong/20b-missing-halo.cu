// fails 20b: two streams in no fixed order
// Wrong: a kernel does not wait for the upload of its left halo.
#include <algorithm>
#include <cstddef>
#include <vector>

__global__ void add_windows(const unsigned* in, unsigned* out, int n, int radius, int begin,
                            int end) {
  int i = begin + blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= end) return;
  unsigned sum = 0;
  for (int j = max(i - radius, 0); j <= min(i + radius, n - 1); ++j) sum += in[j];
  out[i] = sum;
}

void allocate_on_host(unsigned** buffer, std::size_t n) {
  cudaMallocHost(buffer, n * sizeof(unsigned));
}

void window_sums(const unsigned* in, unsigned* out, std::size_t n, unsigned radius,
                 unsigned* in_on_device, unsigned* out_on_device) {
  const std::size_t chunk = 1 << 20, chunks = (n + chunk - 1) / chunk;
  std::vector<cudaStream_t> streams(chunks);
  std::vector<cudaEvent_t> uploaded(chunks);
  for (std::size_t c = 0; c < chunks; ++c) {
    std::size_t begin = c * chunk, count = std::min(chunk, n - begin);
    cudaStreamCreate(&streams[c]);
    cudaEventCreateWithFlags(&uploaded[c], cudaEventDisableTiming);
    cudaMemcpyAsync(in_on_device + begin, in + begin, count * sizeof(unsigned),
                    cudaMemcpyHostToDevice, streams[c]);
    cudaEventRecord(uploaded[c], streams[c]);
  }
  for (std::size_t c = 0; c < chunks; ++c) {
    std::size_t begin = c * chunk, count = std::min(chunk, n - begin);
    if (c + 1 < chunks) cudaStreamWaitEvent(streams[c], uploaded[c + 1]);
    add_windows<<<(count + 255) / 256, 256, 0, streams[c]>>>(in_on_device, out_on_device, n, radius,
                                                             begin, begin + count);
    cudaMemcpyAsync(out + begin, out_on_device + begin, count * sizeof(unsigned),
                    cudaMemcpyDeviceToHost, streams[c]);
  }
  for (std::size_t c = 0; c < chunks; ++c) {
    cudaStreamSynchronize(streams[c]);
    cudaStreamDestroy(streams[c]);
    cudaEventDestroy(uploaded[c]);
  }
}
