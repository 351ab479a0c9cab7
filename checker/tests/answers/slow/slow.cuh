// Right answers that are slow, each for one reason. A name begins with its lesson's number, and the
// first comment has the id of the advice. The line that the advice must name ends in "// HERE".
// With FOLLOWED, the answer does what that advice says.
#pragma once

#include <cstddef>

#ifdef FOLLOWED
constexpr bool followed = true;
#else
constexpr bool followed = false;
#endif

struct Pixel {
  unsigned char red, green, blue;
};

__device__ inline unsigned char grey_of(Pixel pixel) {
  return (77 * pixel.red + 150 * pixel.green + 29 * pixel.blue) / 256;
}

__device__ inline std::size_t thread_number() {
  return std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
}
__device__ inline std::size_t thread_count() { return std::size_t{gridDim.x} * blockDim.x; }

__device__ inline float sum_warp(float value) {
  for (int step = 16; step > 0; step /= 2) value += __shfl_xor_sync(~0U, value, step);
  return value;
}

// For a block of 256.
__device__ inline float sum_block(float value) {
  __shared__ float of_warp[8];
  value = sum_warp(value);
  if (threadIdx.x % 32 == 0) of_warp[threadIdx.x / 32] = value;
  __syncthreads();
  return sum_warp(threadIdx.x % 32 < 8 ? of_warp[threadIdx.x % 32] : 0);
}
