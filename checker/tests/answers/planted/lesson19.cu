// Right, but too slow: one thread looks back.
#include <cuda/atomic>

#include "planted.cuh"

struct Slips {
  bool own_value, no_fence, only_neighbour, no_acquire;
};

constexpr unsigned items = 16;
constexpr unsigned tile_size = 256 * items;

struct Tile {
  unsigned flag;  // 1 once `sum` is set, and 2 once `through` is.
  unsigned sum;
  unsigned through;
};

__device__ void raise(unsigned* flag, unsigned value, Slips slips) {
  if (!slips.no_fence) __threadfence();
  atomicExch(flag, value);
}

// One thread looks back, tile by tile. Flags and sums lie apart, with fences between them.
__device__ unsigned sum_before(Tile* tiles, unsigned tile, unsigned sum, Slips slips) {
  tiles[tile].sum = sum;
  raise(&tiles[tile].flag, 1, slips);
  unsigned before = 0;
  for (unsigned other = tile, flag = 0; other-- > 0 && flag != 2;) {
    const cuda::atomic_ref<unsigned, cuda::thread_scope_device> posted(tiles[other].flag);
    while ((flag = posted.load(cuda::memory_order_relaxed)) == 0) {
    }
    if (!slips.no_acquire) __threadfence();
    before += flag == 2 ? tiles[other].through : tiles[other].sum;
    if (slips.only_neighbour) break;
  }
  tiles[tile].through = before + sum;
  raise(&tiles[tile].flag, 2, slips);
  return before;
}

__global__ void chained(const unsigned* in, size_t n, unsigned* out, Tile* tiles, Slips slips) {
  __shared__ unsigned tile, before_warp[8];
  const unsigned lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  if (threadIdx.x == 0) tile = atomicAdd(&tiles[gridDim.x].flag, 1);
  __syncthreads();
  const size_t first = size_t{tile} * tile_size + warp * 32 * items + lane;
  unsigned values[items];
  for (unsigned k = 0; k < items; ++k) values[k] = first + 32 * k < n ? in[first + 32 * k] : 0;
  unsigned carry = 0;
  for (unsigned& value : values) {
    for (unsigned d = 1; d < 32; d *= 2) {
      const unsigned up = __shfl_up_sync(~0U, value, d);
      if (lane >= d || slips.own_value) value += up;
    }
    value += carry;
    carry = __shfl_sync(~0U, value, 31);
  }
  if (lane == 0) before_warp[warp] = carry;
  __syncthreads();
  if (threadIdx.x == 0) {
    unsigned sum = 0;
    for (unsigned& each : before_warp) each = (sum += each) - each;
    const unsigned before = sum_before(tiles, tile, sum, slips);
    for (unsigned& each : before_warp) each += before;
  }
  __syncthreads();
  for (unsigned k = 0; k < items; ++k)
    if (first + 32 * k < n) out[first + 32 * k] = values[k] + before_warp[warp];
}

void scan(const unsigned* in, size_t n, unsigned* out, unsigned long long* scratch) {
  const Slips slips{
      planted("own-value"),       // own-value: a wrong sum
      planted("no-fence"),        // no-fence: race on global memory
      planted("only-neighbour"),  // only-neighbour: a wrong sum
      planted("no-acquire"),      // no-acquire: race on global memory
  };
  const size_t tiles = n / tile_size + 1;
  const bool stale = planted("stale");  // stale: uninitialised global memory
  auto* states = reinterpret_cast<Tile*>(scratch);
  cudaMemset(states + (stale ? tiles : 0), 0, (stale ? 1 : tiles + 1) * sizeof(Tile));
  if (planted("in-place")) {  // in-place: more than one pass
    cudaMemcpy(out, in, n * sizeof(unsigned), cudaMemcpyDeviceToDevice);
    in = out;
  }
  chained<<<tiles, 256>>>(in, n, out, states, slips);
}
