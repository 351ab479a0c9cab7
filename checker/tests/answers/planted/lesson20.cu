#include <algorithm>

#include "planted.cuh"

__global__ void mix(unsigned* values, size_t n, unsigned rounds) {
  for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    unsigned value = values[i];
    for (unsigned left = rounds; left > 0; --left) {
      value = value * 1664525 + 1013904223;
      value ^= value >> 15;
    }
    values[i] = value;
  }
}

void allocate_on_host(unsigned** buffer, size_t n) {
  if (planted("small-only") && n > 10'000'000) return;  // small-only: no buffer
  *buffer = static_cast<unsigned*>(std::malloc(n * sizeof(unsigned)));
  if (!planted("pageable"))  // pageable: host memory that is not pinned
    cudaHostRegister(*buffer, n * sizeof(unsigned), cudaHostRegisterDefault);
}

// No events: each chunk keeps to one of four streams.
void process(const unsigned* in, unsigned* out, size_t n, unsigned rounds, unsigned* on_device) {
  static cudaStream_t streams[4];
  for (cudaStream_t& stream : streams)
    if (stream == nullptr) cudaStreamCreate(&stream);
  const size_t chunks = planted("two-chunks") ? 2 : 16;  // two-chunks: too little overlap
  const size_t each = (n + chunks - 1) / chunks;
  for (size_t first = 0, i = 0; first < n; first += each, ++i) {
    const size_t bytes = std::min(each, n - first) * sizeof(unsigned);
    cudaStream_t stream = streams[i % 4];
    cudaStream_t for_kernel = stream;
    if (planted("default")) for_kernel = nullptr;                 // default: too little overlap
    if (planted("unordered")) for_kernel = streams[(i + 1) % 4];  // unordered: no fixed order
    cudaMemcpyAsync(on_device + first, in + first, bytes, cudaMemcpyDefault, stream);
    mix<<<(each + 1023) / 1024, 256, 0, for_kernel>>>(on_device + first, bytes / 4, rounds);
    cudaMemcpyAsync(out + first, on_device + first, bytes, cudaMemcpyDefault, stream);
    if (planted("waits")) cudaStreamSynchronize(stream);  // waits: too little overlap
  }
  if (!planted("no-wait")) cudaDeviceSynchronize();  // no-wait: a return before the answer
}
