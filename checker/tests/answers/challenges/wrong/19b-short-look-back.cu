// fails 19b: a wrong maximum
// Wrong: the look-back stops after 32 tiles, even if none of them has a whole maximum.
#include <climits>
#include <cstddef>
#include <cuda/atomic>

constexpr int threads = 256, each = 15, tile_size = threads * each;
constexpr unsigned long long own = 1ull << 32, whole = 2ull << 32;
using Status = cuda::atomic_ref<unsigned long long, cuda::thread_scope_device>;

// Called by the first warp. Returns the maximum of all the tiles before this one.
__device__ int look_back(unsigned long long* statuses, int tile) {
  int best = INT_MIN;
  for (int other = tile - 1 - (int)threadIdx.x;; other -= 32) {
    unsigned long long bits = whole | (unsigned)INT_MIN;
    if (other >= 0) {
      do bits = Status(statuses[other]).load(cuda::memory_order_relaxed);
      while (bits == 0);
    }
    best = max(best, (int)(unsigned)bits);
    if (__any_sync(0xffffffff, bits >= own)) break;
  }
  for (int d = 1; d < 32; d *= 2) best = max(best, __shfl_up_sync(0xffffffff, best, d));
  return __shfl_sync(0xffffffff, best, 31);
}

__global__ void scan(const int* in, std::size_t n, int* out, unsigned long long* scratch) {
  __shared__ int cells[tile_size], maxima[threads], tile, before;
  int t = threadIdx.x;
  if (t == 0) tile = (int)atomicAdd(scratch, 1ull);
  __syncthreads();
  std::size_t start = (std::size_t)tile * tile_size;
  for (int i = t; i < tile_size; i += threads) cells[i] = start + i < n ? in[start + i] : INT_MIN;
  __syncthreads();
  int best = INT_MIN;
  for (int i = t * each; i < (t + 1) * each; ++i) cells[i] = best = max(best, cells[i]);
  maxima[t] = best;
  __syncthreads();
  for (int d = 1; d < threads; d *= 2) {
    if (t >= d) best = max(best, maxima[t - d]);
    __syncthreads();
    maxima[t] = best;
    __syncthreads();
  }
  if (t < 32) {
    Status status(scratch[1 + tile]);
    int mine = maxima[threads - 1];
    if (t == 0) status.store(own | (unsigned)mine, cuda::memory_order_relaxed);
    int earlier = look_back(scratch + 1, tile);
    if (t == 0) {
      status.store(whole | (unsigned)max(mine, earlier), cuda::memory_order_relaxed);
      before = earlier;
    }
  }
  __syncthreads();
  for (int i = t; i < tile_size && start + i < n; i += threads) {
    int result = max(before, cells[i]);
    if (i >= each) result = max(result, maxima[i / each - 1]);
    out[start + i] = result;
  }
}

void running_maximum(const int* in, std::size_t n, int* out, unsigned long long* scratch) {
  if (n == 0) return;
  unsigned tiles = (n + tile_size - 1) / tile_size;
  cudaMemsetAsync(scratch, 0, (tiles + 1) * sizeof(unsigned long long));
  scan<<<tiles, threads>>>(in, n, out, scratch);
}
