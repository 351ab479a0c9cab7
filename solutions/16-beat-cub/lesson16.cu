// Lesson 16, solved. Beat CUB.
#include <algorithm>
#include <cstddef>

constexpr unsigned block_size = 256;
constexpr unsigned warp_size = 32;
constexpr unsigned warps = block_size / warp_size;
constexpr unsigned loads_in_flight = 4;
constexpr std::size_t quads_per_turn = loads_in_flight * block_size;  // A quad is four ints.

// Every lane of a warp calls this, and lane 0 gets the sum of their values.
__device__ int sum_warp(int value) {
  for (unsigned stride = warp_size / 2; stride > 0; stride /= 2) {
    value += __shfl_down_sync(0xffffffff, value, stride);
  }
  return value;
}

// Every thread of a block calls this, and thread 0 gets the sum of their values.
__device__ int sum_block(int value) {
  __shared__ int warp_sums[warps];
  const unsigned t = threadIdx.x;
  value = sum_warp(value);
  if (t % warp_size == 0) warp_sums[t / warp_size] = value;
  __syncthreads();
  // For so few, a loop is quicker than five more shuffles.
  for (unsigned warp = 1; t == 0 && warp < warps; ++warp) value += warp_sums[warp];
  return value;
}

__global__ void sum_all(const int* in, std::size_t n, int* out) {
  const unsigned t = threadIdx.x;
  const auto* quads = reinterpret_cast<const int4*>(in);
  const std::size_t quad_count = n / 4;

  int own = 0;
  const std::size_t grid_stride = gridDim.x * quads_per_turn;
  for (std::size_t first = blockIdx.x * quads_per_turn; first < quad_count; first += grid_stride) {
    // Start every load before adding any. __ldcs tells the caches that it is read only once.
    int4 loaded[loads_in_flight];
    for (unsigned k = 0; k < loads_in_flight; ++k) {
      const std::size_t i = first + k * block_size + t;
      loaded[k] = i < quad_count ? __ldcs(&quads[i]) : int4{};
    }
    for (const int4& quad : loaded) own += quad.x + quad.y + quad.z + quad.w;
  }
  // Up to three ints are left after the last whole quad.
  if (blockIdx.x == 0 && t < n % 4) own += in[4 * quad_count + t];

  const int sum = sum_block(own);
  if (t != 0) return;
  if (gridDim.x == 1) {
    *out = sum;
  } else {
    atomicAdd(out, sum);
  }
}

// As many blocks as the card can run at once.
std::size_t blocks_to_fill_card() {
  int device = 0;
  int multiprocessors = 0;
  int blocks_each = 0;
  cudaGetDevice(&device);
  cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device);
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks_each, sum_all, block_size, 0);
  return static_cast<std::size_t>(multiprocessors) * blocks_each;
}

// Writes the sum of in[0..n) to *out. All pointers are device memory, aligned as cudaMalloc
// aligns, and n is from 0 to 2^30. No partial sum overflows an int. *out and scratch
// (n / 16 + 4096 ints) arrive uninitialised.
void reduce(const int* in, std::size_t n, int* out, int* /*scratch*/) {
  const std::size_t turns = (n / 4 + quads_per_turn - 1) / quads_per_turn;
  const std::size_t blocks = std::clamp<std::size_t>(turns, 1, blocks_to_fill_card());
  // The memset ends before the kernel starts. A single block can do without it.
  if (blocks > 1) cudaMemsetAsync(out, 0, sizeof(int));
  sum_all<<<blocks, block_size>>>(in, n, out);
}
