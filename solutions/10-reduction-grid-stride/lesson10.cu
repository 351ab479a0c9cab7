// Lesson 10, solved. Reduction #7: many elements a thread.
#include <algorithm>
#include <cstddef>

constexpr unsigned block_size = 256;
constexpr std::size_t per_turn = 2 * block_size;  // What a block loads in one turn of its loop.
constexpr unsigned warp_size = 32;

// Every lane of a warp calls this, and lane 0 gets the sum of their values.
__device__ int sum_warp(int value) {
  for (unsigned stride = warp_size / 2; stride > 0; stride /= 2) {
    value += __shfl_down_sync(0xffffffff, value, stride);
  }
  return value;
}

// Each block adds up its share of the input, and writes the result to sums[blockIdx.x].
__global__ void sum_blocks(const int* in, std::size_t n, int* sums) {
  __shared__ int partial[block_size];
  const unsigned t = threadIdx.x;

  // Each turn begins where the whole grid's last turn ended.
  const std::size_t grid_stride = gridDim.x * per_turn;
  int own = 0;
  for (std::size_t i = blockIdx.x * per_turn + t; i < n; i += grid_stride) {
    const int second = i + block_size < n ? in[i + block_size] : 0;
    own += in[i] + second;
  }
  partial[t] = own;
  __syncthreads();

  for (unsigned stride = block_size / 2; stride > warp_size; stride /= 2) {
    if (t < stride) partial[t] += partial[t + stride];
    __syncthreads();
  }
  if (t < warp_size) {
    const int sum = sum_warp(partial[t] + partial[t + warp_size]);
    if (t == 0) sums[blockIdx.x] = sum;
  }
}

// As many blocks as the card can run at once.
std::size_t blocks_to_fill_card() {
  int device = 0;
  int multiprocessors = 0;
  int blocks_each = 0;
  cudaGetDevice(&device);
  cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device);
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks_each, sum_blocks, block_size, 0);
  return static_cast<std::size_t>(multiprocessors) * blocks_each;
}

// Writes the sum of in[0..n) to *out. All pointers are device memory, and n is from 0 to 2^30.
// No partial sum overflows an int. *out and scratch (n / 16 + 4096 ints) arrive uninitialised.
void reduce(const int* in, std::size_t n, int* out, int* scratch) {
  const std::size_t blocks = std::min(blocks_to_fill_card(), n / per_turn + 1);
  sum_blocks<<<blocks, block_size>>>(in, n, scratch);
  sum_blocks<<<1, block_size>>>(scratch, blocks, out);
}
