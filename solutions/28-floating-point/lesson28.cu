// Lesson 28, solved. Floating point.
#include <cuda_fp16.h>

#include <algorithm>
#include <cstddef>

constexpr unsigned block_size = 256;
constexpr unsigned warp_size = 32;
// The grid decides the order of adding. It depends on n alone, so it is the same on every card.
constexpr std::size_t most_blocks = 1024;
constexpr unsigned pack_size = 8;

// Sixteen bytes, which one instruction loads.
struct alignas(16) Pack {
  __half values[pack_size];
};

// Every thread of a block calls this, and thread 0 gets the sum, always added in the same order.
__device__ float sum_block(float value) {
  __shared__ float warp_sums[block_size / warp_size];
  const unsigned t = threadIdx.x;
  for (unsigned stride = warp_size / 2; stride > 0; stride /= 2) {
    value += __shfl_down_sync(0xffffffff, value, stride);
  }
  if (t % warp_size == 0) warp_sums[t / warp_size] = value;
  __syncthreads();
  for (unsigned warp = 1; t == 0 && warp < block_size / warp_size; ++warp) value += warp_sums[warp];
  return value;
}

// Widen first, since even the difference may not fit a half. Subtract next, while nothing has been
// rounded. No square is negative, so from here on nothing can cancel.
__device__ float squared_difference(__half a, __half b) {
  const float difference = __half2float(a) - __half2float(b);
  return difference * difference;
}

__global__ void sum_parts(const __half* a, const __half* b, std::size_t n, float* parts) {
  const unsigned thread = blockIdx.x * block_size + threadIdx.x;
  const std::size_t packs = n / pack_size;
  float own = 0;
  for (std::size_t i = thread; i < packs; i += std::size_t{gridDim.x} * block_size) {
    const Pack from_a = reinterpret_cast<const Pack*>(a)[i];
    const Pack from_b = reinterpret_cast<const Pack*>(b)[i];
    // A sum of its own, so that the long running sum is rounded once for a pack, not eight times.
    float sum = 0;
    for (unsigned k = 0; k < pack_size; ++k) {
      sum += squared_difference(from_a.values[k], from_b.values[k]);
    }
    own += sum;
  }
  const std::size_t left_over = packs * pack_size + thread;
  if (left_over < n) own += squared_difference(a[left_over], b[left_over]);

  const float sum = sum_block(own);
  if (threadIdx.x == 0) parts[blockIdx.x] = sum;
}

// One block adds the parts by their places, whichever of them was finished first.
__global__ void add_parts(const float* parts, unsigned count, float* out) {
  float own = 0;
  for (unsigned i = threadIdx.x; i < count; i += block_size) own += parts[i];
  const float sum = sum_block(own);
  if (threadIdx.x == 0) *out = sum;
}

// Writes the sum of (a[i] - b[i])^2 over i in [0, n) to *out, with the same bits whenever the input
// is the same. Elements are any finite halves, and n is from 0 to 2^30. All pointers are device
// memory, aligned as cudaMalloc aligns. *out and scratch (n / 16 + 4096 floats) arrive
// uninitialised.
void squared_error(const __half* a, const __half* b, std::size_t n, float* out, float* scratch) {
  const std::size_t blocks = std::min(n / pack_size / block_size + 1, most_blocks);
  sum_parts<<<blocks, block_size>>>(a, b, n, scratch);
  add_parts<<<1, block_size>>>(scratch, blocks, out);
}
