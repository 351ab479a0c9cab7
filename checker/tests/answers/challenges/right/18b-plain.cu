// Plain: a static array for the most bins, a fixed grid and a grid-stride loop.
#include <cstddef>

__global__ void count(const float* in, std::size_t n, float low, float scale, unsigned* bins,
                      unsigned bin_count) {
  __shared__ unsigned cells[4096];
  for (unsigned b = threadIdx.x; b < bin_count; b += blockDim.x) cells[b] = 0;
  __syncthreads();
  for (std::size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    float bin = floorf((in[i] - low) * scale);
    if (bin >= 0 && bin < bin_count) atomicAdd(&cells[(unsigned)bin], 1u);
  }
  __syncthreads();
  for (unsigned b = threadIdx.x; b < bin_count; b += blockDim.x) atomicAdd(&bins[b], cells[b]);
}

void histogram(const float* in, std::size_t n, float low, float scale, unsigned* bins,
               unsigned bin_count) {
  cudaMemsetAsync(bins, 0, bin_count * sizeof(unsigned));
  count<<<1024, 256>>>(in, n, low, scale, bins, bin_count);
}
