// Kernels as people write them, each with a way to go wrong. The comment after a kernel's name has
// the id that its faulty form gets, at a line marked FAULT. Its mended form gets nothing.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include <cstdio>
#include <cuda/atomic>
#include <map>
#include <string>

namespace cg = cooperative_groups;

constexpr unsigned whole_warp = 0xffffffff;

struct Memory {
  int* ints;
  float* floats;
  int* flags;
};

__global__ void volatile_flag(Memory m, bool mended) {  // race
  volatile int* flag = m.flags;
  if (threadIdx.x != 0) return;
  if (blockIdx.x == 1) {
    m.ints[0] = 7;
    __threadfence();
    *flag = 1;
  } else if (blockIdx.x == 0) {
    for (int tries = 0; tries < 1000000 && *flag == 0; ++tries) continue;
    if (mended) __threadfence();
    m.ints[1] = m.ints[0];  // FAULT
  }
}

__global__ void one_lane_acquires(Memory m, bool mended) {  // race
  const cuda::atomic_ref<int, cuda::thread_scope_device> flag(m.flags[0]);
  if (blockIdx.x == 0 && threadIdx.x == 0) {
    m.ints[0] = 7;
    flag.store(1, cuda::memory_order_release);
  }
  if (blockIdx.x != 1 || threadIdx.x >= 32) return;
  if (threadIdx.x == 0)
    for (int tries = 0; tries < 1000000 && flag.load(cuda::memory_order_acquire) == 0; ++tries)
      continue;
  if (mended) __syncwarp();
  m.ints[1 + threadIdx.x] = m.ints[0];  // FAULT
}

__global__ void lock_of_a_block(Memory m, bool mended) {  // race
  if (threadIdx.x == 0) {
    for (int tries = 0; tries < 1000000 && atomicCAS(m.flags, 0, 1) != 0; ++tries) continue;
    mended ? __threadfence() : __threadfence_block();
  }
  __syncthreads();
  m.ints[threadIdx.x] += 1;  // FAULT
  __syncthreads();
  if (threadIdx.x != 0) return;
  __threadfence();
  atomicExch(m.flags, 0);
}

__global__ void lock_of_every_thread(Memory m, bool mended) {  // race
  for (int tries = 0; tries < 1000000; ++tries) {
    if (atomicCAS(m.flags + threadIdx.x % 4, 0, 1) != 0) continue;
    __threadfence();
    m.ints[threadIdx.x % 4] += 1;  // FAULT
    if (mended) __threadfence();
    atomicExch(m.flags + threadIdx.x % 4, 0);
    return;
  }
}

__global__ void lock_without_an_atomic(Memory m, bool mended) {  // race
  volatile int* lock = m.flags;
  if (threadIdx.x != 0) return;
  for (int tries = 0; tries < 1000000; ++tries)
    if ((mended ? atomicCAS(m.flags, 0, 1) : *lock) == 0) break;
  if (!mended) *lock = 1;  // FAULT
  __threadfence();
  m.ints[0] += 1;  // FAULT
  __threadfence();
  *lock = 0;  // FAULT
}

__global__ void lock_that_is_tried_once(Memory m, bool mended) {  // race
  if (threadIdx.x != 0) return;
  for (int tries = mended ? 1000000 : 1; tries > 0 && atomicCAS(m.flags, 0, 1) != 0; --tries)
    continue;
  __threadfence();
  m.ints[0] += 1;  // FAULT
  __threadfence();
  atomicExch(m.flags, 0);
}

__global__ void ticket_lock(Memory m, bool mended) {  // race
  volatile int* serving = m.flags + 1;
  if (threadIdx.x % 32 != 0) return;
  const int ticket = atomicAdd(m.flags, 1);
  for (int tries = 0; tries < 1000000 && *serving != ticket; ++tries) continue;
  if (mended) __threadfence();
  m.ints[0] += 1;  // FAULT
  __threadfence();
  *serving = *serving + 1;
}

__global__ void growing_queue(Memory m, bool mended) {  // race
  volatile int* tail = m.flags;
  if (threadIdx.x != 0) return;
  for (int i = 0; blockIdx.x == 1 && i < 16; ++i) {
    m.ints[i] = i;
    __threadfence();
    *tail = i + 1;
  }
  for (int head = 0, tries = 0; blockIdx.x == 0 && head < 16 && tries < 1000000; ++tries) {
    const int filled = *tail;
    if (mended) __threadfence();
    for (; head < filled; ++head) m.floats[head] = float(m.ints[head]);  // FAULT
  }
}

__global__ void barrier_of_the_grid(Memory m, bool mended) {  // race
  m.ints[blockIdx.x * blockDim.x + threadIdx.x] = 1;
  __syncthreads();
  if (threadIdx.x == 0) {
    if (mended) __threadfence();
    atomicAdd(m.flags, 1);
    for (int tries = 0; tries < 1000000 && atomicAdd(m.flags, 0) < int(gridDim.x); ++tries)
      continue;
    __threadfence();
  }
  __syncthreads();
  const unsigned next = (blockIdx.x + 1) % gridDim.x * blockDim.x + threadIdx.x;
  m.floats[next] = float(m.ints[next]);  // FAULT
}

__global__ void across_a_shuffle(Memory m, bool mended) {  // race
  __shared__ int ring[64];
  ring[threadIdx.x] = m.ints[threadIdx.x];
  __syncthreads();
  const int next = __shfl_xor_sync(whole_warp, ring[threadIdx.x ^ 1], 2);
  if (mended) __syncwarp();
  ring[threadIdx.x] = int(blockIdx.x);  // FAULT
  __syncthreads();
  m.floats[blockIdx.x * 64 + threadIdx.x] = float(next + ring[0]);
}

__global__ void stale_load(Memory m, bool mended) {  // read-only-load-of-written-data
  int* own = m.ints + blockIdx.x * 64;
  own[threadIdx.x] = int(threadIdx.x);
  __syncthreads();
  const int* other = own + (threadIdx.x ^ 1);
  m.floats[blockIdx.x * 64 + threadIdx.x] = float(mended ? *other : __ldg(other));  // FAULT
}

__global__ void trusted_mask(Memory m, bool mended) {  // active-mask-trusted
  int sum = 0;
  for (unsigned i = threadIdx.x; i < 100; i += blockDim.x) sum += m.ints[i];
  if (mended) __syncwarp();
  for (int gap = 16; gap > 0; gap /= 2) sum += __shfl_xor_sync(__activemask(), sum, gap);  // FAULT
  m.floats[blockIdx.x * 64 + threadIdx.x] = float(sum);
}

__global__ void whoever_is_there(Memory m, bool /*mended*/) {  // none
  for (unsigned i = threadIdx.x; i < 100; i += blockDim.x) atomicAdd(m.flags + 2, 1);
  const unsigned there = __activemask();
  const int leader = __ffs(int(there)) - 1;
  const unsigned lane = threadIdx.x % 32;
  int base = 0;
  if (int(lane) == leader) base = atomicAdd(m.flags, __popc(there));
  m.ints[__shfl_sync(there, base, leader) + __popc(there & ((1U << lane) - 1))] = 1;
  const cg::coalesced_group group = cg::coalesced_threads();
  if (group.ballot(base == 0) != 0 && group.thread_rank() == 0) atomicAdd(m.flags + 1, 1);
}

__global__ void tiles_of_two_warps(Memory m, bool /*mended*/) {  // none
  __shared__ cg::block_tile_memory<64> memory;
  const auto tile = cg::tiled_partition<64>(cg::this_thread_block(memory));
  const int sum = cg::inclusive_scan(tile, cg::reduce(tile, 1, cg::plus<int>()));
  m.ints[blockIdx.x * 64 + threadIdx.x] = tile.shfl(sum, 40);
}

__device__ __noinline__ int descend(int depth) {
  volatile int scratch[17];
  scratch[depth % 17] = depth;
  return depth == 0 ? 0 : 3 * descend(depth - 1) + scratch[depth % 17];  // FAULT
}

__global__ void deep_recursion(Memory m, bool mended) {  // stack-overflow
  m.ints[blockIdx.x * 64 + threadIdx.x] = descend(mended ? 3 : 20);
}

__global__ void first_local_array(Memory m, bool mended) {  // local-array-overrun
  int counts[8];
  int totals[8];
  const int used = m.flags[0] + 8;
  for (int i = 0; i < used; ++i) totals[i] = i;
  for (int i = 0; i < used + !mended; ++i) counts[i] = i;  // FAULT
  m.ints[blockIdx.x * 64 + threadIdx.x] = counts[threadIdx.x % 8] + totals[threadIdx.x % 8];
}

__global__ void precision_from_an_argument(Memory m, bool mended) {  // unknown-format
  if (blockIdx.x != 0 || threadIdx.x != 0) return;
  // NOLINTNEXTLINE(clang-diagnostic-format-invalid-specifier): a card prints a stray % as it is.
  printf("%*d %hd %lu %lf 50%% 50%\n", 3, 1, short{2}, 3UL, 4.0);
  if (!mended) printf("%.*f\n", 2, m.floats[0]);  // FAULT
}

__global__ void logarithm_of_zero(Memory m, bool mended) {  // infinity-born
  float& own = m.floats[blockIdx.x * 64 + threadIdx.x];
  own = logf(own + (mended ? 1e-9F : 0));  // FAULT
}

__global__ void negative_variance(Memory m, bool mended) {  // nan-born
  float& own = m.floats[blockIdx.x * 64 + threadIdx.x];
  const float variance = own - 1e-7F;
  own = sqrtf(mended ? fmaxf(variance, 0) : variance);  // FAULT
}

__global__ void infinities_on_the_way(Memory m, bool /*mended*/) {  // none
  float& own = m.floats[blockIdx.x * 64 + threadIdx.x];
  const float sigmoid = 1 / (1 + expf(own + 200));
  own = threadIdx.x % 2 ? -INFINITY : sigmoid;
}

int main(int argc, char** argv) {
#define KERNEL(name) \
  {                  \
    #name, name      \
  }
  const std::map<std::string, void (*)(Memory, bool)> kernels{KERNEL(volatile_flag),
                                                              KERNEL(one_lane_acquires),
                                                              KERNEL(lock_of_a_block),
                                                              KERNEL(lock_of_every_thread),
                                                              KERNEL(lock_without_an_atomic),
                                                              KERNEL(lock_that_is_tried_once),
                                                              KERNEL(ticket_lock),
                                                              KERNEL(growing_queue),
                                                              KERNEL(barrier_of_the_grid),
                                                              KERNEL(across_a_shuffle),
                                                              KERNEL(stale_load),
                                                              KERNEL(trusted_mask),
                                                              KERNEL(whoever_is_there),
                                                              KERNEL(tiles_of_two_warps),
                                                              KERNEL(deep_recursion),
                                                              KERNEL(first_local_array),
                                                              KERNEL(precision_from_an_argument),
                                                              KERNEL(logarithm_of_zero),
                                                              KERNEL(negative_variance),
                                                              KERNEL(infinities_on_the_way)};
  constexpr std::size_t bytes = 1024;
  Memory m{};
  cudaMalloc(&m.ints, bytes);
  cudaMalloc(&m.floats, bytes);
  cudaMalloc(&m.flags, bytes);
  for (void* buffer : std::initializer_list<void*>{m.ints, m.floats, m.flags})
    cudaMemset(buffer, 0, bytes);
  kernels.find(argv[1])->second<<<3, 64>>>(m, argc > 2);
  cudaDeviceSynchronize();
  for (void* buffer : std::initializer_list<void*>{m.ints, m.floats, m.flags}) cudaFree(buffer);
}
