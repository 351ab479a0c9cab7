// loads-together
#include "slow.cuh"

__global__ void count(const float* in, std::size_t n, float low, float scale, unsigned* bins,
                      unsigned bin_count) {
  extern __shared__ unsigned counts[];
  for (unsigned bin = threadIdx.x; bin < bin_count; bin += blockDim.x) counts[bin] = 0;
  __syncthreads();
  constexpr int together = followed ? 4 : 1;
  for (std::size_t i = thread_number(); i < n; i += together * thread_count()) {
    float read[together];
    for (int k = 0; k < together; ++k)
      read[k] = i + k * thread_count() < n ? in[i + k * thread_count()] : NAN;  // HERE
    for (const float value : read) {
      const float bin = floorf((value - low) * scale);
      if (bin >= 0 && bin < static_cast<float>(bin_count))
        atomicAdd(&counts[__float2uint_rz(bin)], 1);
    }
  }
  __syncthreads();
  for (unsigned bin = threadIdx.x; bin < bin_count; bin += blockDim.x)
    if (counts[bin] != 0) atomicAdd(&bins[bin], counts[bin]);
}

void histogram(const float* in, std::size_t n, float low, float scale, unsigned* bins,
               unsigned bin_count) {
  constexpr int bytes = 96 << 10;
  cudaFuncSetAttribute(count, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
  cudaMemset(bins, 0, bin_count * sizeof(unsigned));
  const std::size_t blocks = n < 1 << 20 ? 8 : 2112;
  count<<<blocks, 256, bytes>>>(in, n, low, scale, bins, bin_count);
}
