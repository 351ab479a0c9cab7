// Challenge 10b, solved. Finds where the largest float is.
#include <algorithm>
#include <cmath>
#include <cstddef>

constexpr unsigned block_size = 256;
constexpr unsigned per_turn = 2 * block_size;  // What a block loads in one turn of its loop.
constexpr unsigned warp_size = 32;
constexpr unsigned warps = block_size / warp_size;

struct Candidate {
  float value;
  unsigned index;  // n is at most 2^30, so 32 bits will do.
};

// It loses to every element, since those are finite.
__device__ Candidate no_candidate() { return {-INFINITY, 0}; }

// The index settles a tie, so it does not matter in which order candidates meet.
__device__ Candidate better(Candidate a, Candidate b) {
  const bool a_wins = a.value > b.value || (a.value == b.value && a.index < b.index);
  return a_wins ? a : b;
}

// Every lane of a warp calls this, and lane 0 gets the best of their candidates.
__device__ Candidate best_of_warp(Candidate best) {
  for (unsigned stride = warp_size / 2; stride > 0; stride /= 2) {
    const Candidate other{__shfl_down_sync(0xffffffff, best.value, stride),
                          __shfl_down_sync(0xffffffff, best.index, stride)};
    best = better(best, other);
  }
  return best;
}

// Every thread of a block calls this, and thread 0 gets the best of their candidates.
__device__ Candidate best_of_block(Candidate best) {
  __shared__ Candidate warp_winners[warps];
  const unsigned t = threadIdx.x;
  best = best_of_warp(best);
  if (t % warp_size == 0) warp_winners[t / warp_size] = best;
  __syncthreads();
  if (t < warp_size) best = best_of_warp(t < warps ? warp_winners[t] : no_candidate());
  return best;
}

// Each block searches its share of the input, and writes the best to winners[blockIdx.x].
__global__ void search_input(const float* in, unsigned n, Candidate* winners) {
  Candidate best = no_candidate();
  for (unsigned i = blockIdx.x * per_turn + threadIdx.x; i < n; i += gridDim.x * per_turn) {
    const unsigned j = i + block_size;
    const Candidate first{in[i], i};
    const Candidate second = j < n ? Candidate{in[j], j} : no_candidate();
    best = better(best, better(first, second));
  }
  best = best_of_block(best);
  if (threadIdx.x == 0) winners[blockIdx.x] = best;
}

// One block searches the winners. Each still carries the index that it had in the input.
__global__ void search_winners(const Candidate* winners, unsigned count, std::size_t* out) {
  Candidate best = no_candidate();
  for (unsigned i = threadIdx.x; i < count; i += block_size) best = better(best, winners[i]);
  best = best_of_block(best);
  if (threadIdx.x == 0) *out = best.index;
}

// As many blocks as the card can run at once.
std::size_t blocks_to_fill_card() {
  int device = 0;
  int multiprocessors = 0;
  int blocks_each = 0;
  cudaGetDevice(&device);
  cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device);
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks_each, search_input, block_size, 0);
  return static_cast<std::size_t>(multiprocessors) * blocks_each;
}

// Writes the index of the largest of in[0..n) to *out. Of equal elements, the lowest index wins.
// The elements are finite, and n is from 1 to 2^30.
// All pointers are device memory, aligned as cudaMalloc aligns. *out and scratch arrive
// uninitialised. scratch has n / 16 + 4096 elements of 8 bytes, and may be used as any type.
void argmax(const float* in, std::size_t n, std::size_t* out, unsigned long long* scratch) {
  auto* winners = reinterpret_cast<Candidate*>(scratch);
  const std::size_t blocks = std::min(blocks_to_fill_card(), (n + per_turn - 1) / per_turn);
  search_input<<<blocks, block_size>>>(in, n, winners);
  search_winners<<<1, block_size>>>(winners, blocks, out);
}
