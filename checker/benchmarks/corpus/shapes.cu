// Grids that fill the card badly, and blocks that wait for each other.
#include <cooperative_groups.h>

#include "corpus.cuh"

constexpr int spin_limit = 1 << 24;

__global__ void mark_block(int* marks) {
  if (threadIdx.x == 0) marks[blockIdx.x] = 1;
}

CASE(wait_many_empty_blocks) {
  constexpr int blocks = 150'000;
  int* marks = c.zeros<int>(blocks);
  c.cold([=] { mark_block<<<blocks, 64>>>(marks); });
}

__global__ void lorenz(const float* starts, float* ends, int steps) {
  constexpr float dt = 0.002F;
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  float x = starts[i], y = 1, z = 1;
  for (int step = 0; step < steps; ++step) {
    const float dx = 10 * (y - x), dy = x * (28 - z) - y, dz = x * y - 2.667F * z;
    x += dt * dx;
    y += dt * dy;
    z += dt * dz;
  }
  ends[i] = x;
}

void time_lorenz(Case& c, int blocks, int threads, int steps) {
  const float* starts = c.floats(blocks * threads);
  float* ends = c.zeros<float>(blocks * threads);
  c.cold([=] { lorenz<<<blocks, threads>>>(starts, ends, steps); });
}

CASE(math_133_blocks) { time_lorenz(c, 133, 1024, 600); }
CASE(math_8_blocks) { time_lorenz(c, 8, 256, 6000); }

// Only the first warp gets the block's sum.
__device__ float sum_in_first_warp(float value) {
  __shared__ float parts[32];
  value = warp_sum(value);
  if (threadIdx.x % 32 == 0) parts[threadIdx.x / 32] = value;
  __syncthreads();
  if (threadIdx.x < 32) value = warp_sum(threadIdx.x < blockDim.x / 32 ? parts[threadIdx.x] : 0);
  __syncthreads();
  return value;
}

__global__ void serial_sum(const float* in, float* out, int n) {
  float sum = 0;
  for (int i = 0; i < n; ++i) sum += in[i];
  *out = sum;
}

CASE(reduce_one_thread) {
  constexpr int n = 4000;
  const float* in = c.floats(n);
  float* out = c.zeros<float>(1);
  c.cold([=] { serial_sum<<<1, 1>>>(in, out, n); });
}

__global__ void count_inversions(const float* in, int* counts, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  int count = 0;
  for (int j = 0; j < i; ++j) count += in[j] > in[i];
  counts[i] = count;
}

CASE(math_triangular_loops) {
  constexpr int n = 8000;
  const float* in = c.floats(n);
  int* counts = c.zeros<int>(n);
  c.warm([=] { count_inversions<<<(n + 127) / 128, 128>>>(in, counts, n); });
}

// The block loads a tile, and then its first warp alone filters the tile's 32 channels.
__global__ void filter_tail(const float* in, float* out) {
  constexpr int size = 256 * 32;
  __shared__ float tile[size];
  for (int i = threadIdx.x; i < size; i += blockDim.x) tile[i] = in[blockIdx.x * size + i];
  __syncthreads();
  if (threadIdx.x >= 32) return;
  float level = 0;
  for (int i = threadIdx.x; i < size; i += 32) level = tanhf(0.9F * level + tile[i]);
  out[blockIdx.x * 32 + threadIdx.x] = level;
}

CASE(wait_one_warp_tail) {
  constexpr int blocks = 750;
  const float* in = c.floats(blocks * 256 * 32);
  float* out = c.zeros<float>(blocks * 32);
  c.cold([=] { filter_tail<<<blocks, 512>>>(in, out); });
}

__global__ void last_block_sum(const float* in, volatile float* parts, unsigned* done, float* total,
                               int n) {
  __shared__ bool last;
  float sum = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    sum += in[i];
  sum = sum_in_first_warp(sum);
  if (threadIdx.x == 0) {
    parts[blockIdx.x] = sum;
    __threadfence();
    last = atomicAdd(done, 1) == gridDim.x - 1;
    __threadfence();
  }
  __syncthreads();
  if (!last) return;
  sum = 0;
  for (unsigned i = threadIdx.x; i < gridDim.x; i += blockDim.x) sum += parts[i];
  sum = sum_in_first_warp(sum);
  if (threadIdx.x == 0) *total = sum;
}

CASE(reduce_last_block) {
  constexpr int n = 9'000'000, blocks = 3000;
  const float* in = c.floats(n);
  float* parts = c.zeros<float>(blocks);
  auto* done = c.zeros<unsigned>(1);
  float* total = c.zeros<float>(1);
  c.cold([=] { last_block_sum<<<blocks, 256>>>(in, parts, done, total, n); },
         [=] { must(cudaMemset(done, 0, sizeof(unsigned))); });
}

// Tiles go out in the order in which blocks start, so that none waits for one yet to start.
__device__ int take_ticket(int* counter) {
  __shared__ int ticket;
  if (threadIdx.x == 0) ticket = atomicAdd(counter, 1);
  __syncthreads();
  return ticket;
}

__device__ int inclusive_scan(int value) {
  __shared__ int totals[32];
  const unsigned lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  for (unsigned offset = 1; offset < 32; offset *= 2) {
    const int below = __shfl_up_sync(~0U, value, offset);
    if (lane >= offset) value += below;
  }
  if (lane == 31) totals[warp] = value;
  __syncthreads();
  return value + __reduce_add_sync(~0U, lane < warp ? totals[lane] : 0);
}

__device__ int await_nonzero(int* flag) {
  int seen = 0;
  for (int spin = 0; spin < spin_limit && seen == 0; ++spin) seen = atomicAdd(flag, 0);
  return seen;
}

int small_count(std::size_t i) { return static_cast<int>(scramble(i) % 8); }

__global__ void chained_scan(const int* in, int* out, volatile int* sums, int* flags,
                             int* counter) {
  __shared__ int before;
  const int tile = take_ticket(counter);
  const int i = tile * blockDim.x + threadIdx.x;
  const int sum = inclusive_scan(in[i]);
  if (threadIdx.x == blockDim.x - 1) {
    before = 0;
    if (tile > 0) {
      await_nonzero(flags + tile - 1);
      __threadfence();
      before = sums[tile - 1];
    }
    sums[tile] = before + sum;
    __threadfence();
    atomicExch(flags + tile, 1);
  }
  __syncthreads();
  out[i] = before + sum;
}

CASE(wait_chained_scan) {
  constexpr int blocks = 180;
  const int* in = c.array(blocks * 1024, small_count);
  int* out = c.zeros<int>(blocks * 1024);
  int* sums = c.zeros<int>(blocks);
  int* flags = c.zeros<int>(blocks + 1);
  c.cold([=] { chained_scan<<<blocks, 1024>>>(in, out, sums, flags, flags + blocks); },
         [=] { must(cudaMemset(flags, 0, (blocks + 1) * sizeof(int))); });
}

// A tile's state is a sum times four, plus what the sum covers.
__global__ void look_back_scan(const int4* in, int4* out, int* states, int* counter) {
  constexpr int own_tile = 1, whole_prefix = 2;
  __shared__ int before;
  const int tile = take_ticket(counter);
  const int i = tile * blockDim.x + threadIdx.x;
  const int4 four = in[i];
  const int sum = inclusive_scan(four.x + four.y + four.z + four.w);
  if (threadIdx.x == blockDim.x - 1) {
    atomicExch(states + tile, 4 * sum + own_tile);
    int prefix = 0;
    for (int other = tile - 1; other >= 0; --other) {
      const int state = await_nonzero(states + other);
      prefix += state / 4;
      if (state % 4 == whole_prefix) break;
    }
    atomicExch(states + tile, 4 * (prefix + sum) + whole_prefix);
    before = prefix;
  }
  __syncthreads();
  const int end = before + sum;
  out[i] = {end - four.w - four.z - four.y, end - four.w - four.z, end - four.w, end};
}

CASE(wait_look_back_scan) {
  constexpr int blocks = 2000, n = blocks * 512;
  const auto* in = reinterpret_cast<const int4*>(c.array(4 * n, small_count));
  auto* out = c.zeros<int4>(n);
  int* states = c.zeros<int>(blocks + 1);
  c.cold([=] { look_back_scan<<<blocks, 512>>>(in, out, states, states + blocks); },
         [=] { must(cudaMemset(states, 0, (blocks + 1) * sizeof(int))); });
}

__global__ void smooth_in_steps(const float* in, float* even, float* odd, int n, int steps) {
  const cooperative_groups::grid_group grid = cooperative_groups::this_grid();
  for (int step = 0; step < steps; ++step) {
    float* out = step % 2 == 0 ? even : odd;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
      out[i] = 0.5F * in[i] + 0.25F * (in[max(i - 1, 0)] + in[min(i + 1, n - 1)]);
    grid.sync();
    in = out;
  }
}

CASE(wait_grid_sync_steps) {
  int n = 200'000, steps = 8;
  const float* in = c.floats(n);
  float* even = c.zeros<float>(n);
  float* odd = c.zeros<float>(n);
  void* arguments[] = {static_cast<void*>(&in), static_cast<void*>(&even), static_cast<void*>(&odd),
                       &n, &steps};
  c.warm([&] { must(cudaLaunchCooperativeKernel(smooth_in_steps, 264, 256, arguments)); });
}

__global__ void locked_sum(const float* in, volatile float* total, int* lock, int n) {
  float sum = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    sum += in[i];
  sum = sum_in_first_warp(sum);
  if (threadIdx.x != 0) return;
  for (int spin = 0; spin < spin_limit; ++spin) {
    if (atomicCAS(lock, 0, 1) != 0) continue;
    __threadfence();
    *total = *total + sum;
    __threadfence();
    atomicExch(lock, 0);
    return;
  }
}

CASE(wait_spin_lock_per_block) {
  constexpr int n = 2'000'000;
  const float* in = c.floats(n);
  float* total = c.zeros<float>(1);
  int* lock = c.zeros<int>(1);
  c.cold([=] { locked_sum<<<100, 384>>>(in, total, lock, n); },
         [=] {
           must(cudaMemset(total, 0, sizeof(float)));
           must(cudaMemset(lock, 0, sizeof(int)));
         });
}
