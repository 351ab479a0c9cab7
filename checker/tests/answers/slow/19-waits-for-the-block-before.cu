// look-back
#include "slow.cuh"

using Status = volatile unsigned long long;
constexpr unsigned long long own_sum = 1ULL << 32;
constexpr unsigned long long whole_sum = 2ULL << 32;
constexpr unsigned rounds = 16;

__device__ unsigned scan_warp(unsigned value) {
  for (unsigned distance = 1; distance < 32; distance *= 2) {
    const unsigned earlier = __shfl_up_sync(~0U, value, distance);
    if (threadIdx.x % 32 >= distance) value += earlier;
  }
  return value;
}

// For warp 0.
__device__ unsigned sum_before(Status* statuses, unsigned tile, unsigned sum) {
  if (followed && threadIdx.x == 0) statuses[tile] = own_sum | sum;
  unsigned before = 0;
  for (unsigned back = followed ? threadIdx.x + 1 : 1, ends = 0; ends == 0; back += 32) {
    unsigned long long status = back > tile ? whole_sum : 0;
    while (status == 0) status = statuses[tile - back];  // HERE
    ends = __ballot_sync(~0U, status >= whole_sum);
    const bool is_covered = (ends & ((1U << threadIdx.x) - 1)) != 0;
    before += __shfl_sync(~0U, scan_warp(is_covered ? 0 : static_cast<unsigned>(status)), 31);
  }
  if (threadIdx.x == 0) statuses[tile] = whole_sum | (before + sum);
  return before;
}

__global__ void scan_tiles(const unsigned* in, std::size_t n, unsigned* out,
                           unsigned long long* scratch) {
  __shared__ unsigned tile, of_warp[8];
  const unsigned lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  if (threadIdx.x == 0) tile = static_cast<unsigned>(atomicAdd(scratch, 1));
  __syncthreads();
  const std::size_t first = (std::size_t{tile} * 8 + warp) * 32 * rounds + lane;
  unsigned values[rounds];
  for (std::size_t k = 0; k < rounds; ++k) values[k] = first + 32 * k < n ? in[first + 32 * k] : 0;
  unsigned carry = 0;
  for (unsigned& value : values) {
    value = carry + scan_warp(value);
    carry = __shfl_sync(~0U, value, 31);
  }
  if (lane == 0) of_warp[warp] = carry;
  __syncthreads();
  if (warp == 0) {
    const unsigned own = lane < 8 ? of_warp[lane] : 0;
    const unsigned through = scan_warp(own);
    const unsigned before = sum_before(scratch + 1, tile, __shfl_sync(~0U, through, 31));
    if (lane < 8) of_warp[lane] = before + through - own;
  }
  __syncthreads();
  for (std::size_t k = 0; k < rounds; ++k)
    if (first + 32 * k < n) out[first + 32 * k] = values[k] + of_warp[warp];
}

void scan(const unsigned* in, std::size_t n, unsigned* out, unsigned long long* scratch) {
  const std::size_t tiles = n / 256 / rounds + 1;
  cudaMemset(scratch, 0, (tiles + 1) * sizeof(Status));
  scan_tiles<<<tiles, 256>>>(in, n, out, scratch);
}
