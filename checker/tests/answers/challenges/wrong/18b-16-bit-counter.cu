// fails 18b: a wrong count
// says: a counter that overflows
// Wrong: two 16-bit counters share a word, and overflow when a block counts 65,536 in one bin.
#include <cstddef>

__global__ void count(const float* in, std::size_t n, float low, float scale, unsigned* bins,
                      unsigned bin_count) {
  __shared__ unsigned cells[2048];
  for (unsigned b = threadIdx.x; b < 2048; b += blockDim.x) cells[b] = 0;
  __syncthreads();
  for (std::size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    float bin = floorf((in[i] - low) * scale);
    if (bin >= 0 && bin < bin_count)
      atomicAdd(&cells[(unsigned)bin / 2], 1u << ((unsigned)bin % 2 * 16));
  }
  __syncthreads();
  for (unsigned b = threadIdx.x; b < bin_count; b += blockDim.x)
    atomicAdd(&bins[b], (cells[b / 2] >> (b % 2 * 16)) & 0xffff);
}

void histogram(const float* in, std::size_t n, float low, float scale, unsigned* bins,
               unsigned bin_count) {
  cudaMemsetAsync(bins, 0, bin_count * sizeof(unsigned));
  count<<<1024, 256>>>(in, n, low, scale, bins, bin_count);
}
