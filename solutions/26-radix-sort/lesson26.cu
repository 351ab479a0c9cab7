// Lesson 26, solved. Radix sort.
#include <algorithm>
#include <cstddef>
#include <cuda/atomic>

constexpr unsigned passes = 4;
constexpr unsigned bins = 256;
constexpr unsigned block_size = bins;  // Thread d looks after the digit d.
constexpr unsigned warp_size = 32;
constexpr unsigned all_lanes = 0xffffffff;
constexpr unsigned warps = block_size / warp_size;
constexpr unsigned rounds = 36;  // In each, a warp takes 32 neighbouring keys.
constexpr unsigned batch = 12;   // Rounds whose loads are in flight together.
constexpr unsigned per_tile = rounds * block_size;
constexpr unsigned sign = 0x80000000;
constexpr unsigned padding = ~sign;  // All its digits are 255, so it stays at the end of its tile.

// What a tile tells later ones about one digit: a flag, and a count in the 30 bits below it.
using StatusRef = cuda::atomic_ref<unsigned, cuda::thread_scope_device>;
constexpr unsigned own_sum = 1U << 30;
constexpr unsigned whole_sum = 2U << 30;

// A float is a sign and a size. sign + size and sign - size are in the floats' order, and are equal
// for 0 and -0.
__device__ unsigned digit_of(unsigned key, unsigned pass) {
  const unsigned ordered = key >= sign ? 0 - key : key | sign;
  return (ordered >> 8 * pass) % bins;
}

// A mask of the lanes with this digit. __match_any_sync is slow when few are alike, so it votes on
// each bit. From C++, nvcc makes over twice as many instructions of this.
__device__ unsigned lanes_with(unsigned digit) {
  unsigned alike = all_lanes;
  for (unsigned bit = 1; bit < bins; bit *= 2) {
    unsigned agree = 0;
    asm volatile(
        "{ .reg .pred is_set;"
        "  and.b32 %0, %1, %2;"
        "  setp.ne.u32 is_set, %0, 0;"
        "  vote.sync.ballot.b32 %0, is_set, 0xffffffff;"
        "  @!is_set not.b32 %0, %0; }"
        : "=r"(agree)
        : "r"(digit), "r"(bit));
    alike &= agree;
  }
  return alike;
}

// Each thread of the block gets the sum of the values of the threads before it.
__device__ unsigned sum_before(unsigned value) {
  __shared__ unsigned warp_sums[warps];
  unsigned through = value;
  for (unsigned distance = 1; distance < warp_size; distance *= 2) {
    const unsigned earlier = __shfl_up_sync(all_lanes, through, distance);
    if (threadIdx.x % warp_size >= distance) through += earlier;
  }
  if (threadIdx.x % warp_size == warp_size - 1) warp_sums[threadIdx.x / warp_size] = through;
  __syncthreads();
  for (unsigned w = 0; w < warps; ++w) through += w < threadIdx.x / warp_size ? warp_sums[w] : 0;
  return through - value;
}

__device__ void publish(unsigned* statuses, unsigned tile, unsigned status) {
  StatusRef(statuses[tile * bins + threadIdx.x]).store(status, cuda::memory_order_relaxed);
}

// Each thread looks back on its own, for its digit. Tile 0 only ever posts a whole sum.
__device__ unsigned look_back(unsigned* statuses, unsigned tile) {
  unsigned before = 0;
  for (unsigned tries = 0, status = 0; status < whole_sum; ++tries) {
    if (tries == 1U << 26) __trap();  // An error is better than a card that hangs.
    status = StatusRef(statuses[(tile - 1) * bins + threadIdx.x]).load(cuda::memory_order_relaxed);
    before += status % own_sum;
    if (status != 0) --tile;
  }
  return before;
}

// Each warp has one stretch of the tile. This loads some of its rounds, from `round` on.
template <int Count>
__device__ void load_rounds(const unsigned* from, unsigned n, unsigned tile, unsigned round,
                            unsigned (&keys)[Count]) {
  const unsigned row = (tile * warps + threadIdx.x / warp_size) * rounds + round;
  const std::size_t first = row * warp_size + threadIdx.x % warp_size;
  const int left = static_cast<int>(n - first);
  for (int r = 0, step = 0; r < Count; ++r, step += warp_size) {
    keys[r] = step < left ? from[first + step] : padding;
  }
}

// Moving the keys does not change how many have each digit, so one reading serves every pass.
__global__ void count_digits(const unsigned* in, unsigned n, unsigned* totals) {
  __shared__ unsigned counts[passes][bins];
  for (auto& row : counts) row[threadIdx.x] = 0;
  __syncthreads();
  for (unsigned tile = blockIdx.x; tile * per_tile < n; tile += gridDim.x) {
    unsigned keys[rounds];
    load_rounds(in, n, tile, 0, keys);
    for (const unsigned key : keys) {
      for (unsigned p = 0; p < passes; ++p) atomicAdd(&counts[p][digit_of(key, p)], 1);
    }
  }
  __syncthreads();
  for (unsigned p = 0; p < passes; ++p) {
    atomicAdd(&totals[p * bins + threadIdx.x], counts[p][threadIdx.x]);
  }
}

template <unsigned Pass>
__global__ void __launch_bounds__(block_size, 4)
    scatter(const unsigned* from, unsigned n, unsigned* to, const unsigned* totals,
            unsigned* next_tiles, unsigned* statuses) {
  __shared__ unsigned ticket;
  __shared__ unsigned next[warps][bins];  // Where a warp's next key with a digit goes in `sorted`.
  __shared__ unsigned sorted[per_tile];
  __shared__ unsigned moves[bins];  // From a key's place in `sorted` to its place in `to`.
  const unsigned t = threadIdx.x;
  const unsigned lane = t % warp_size;
  const unsigned warp = t / warp_size;
  statuses += Pass * gridDim.x * bins;
  if (t == 0) ticket = atomicAdd(&next_tiles[Pass], 1);
  for (auto& row : next) row[t] = 0;
  __syncthreads();

  // Count: each warp makes a histogram of its own.
  const unsigned tile = ticket;
  unsigned all_keys[rounds];
  load_rounds(from, n, tile, 0, all_keys);
  for (const unsigned key : all_keys) atomicAdd(&next[warp][digit_of(key, Pass)], 1);
  __syncthreads();

  // Scan: by digit, and within a digit by warp.
  unsigned count = 0;
  for (auto& row : next) count += row[t];
  if (tile > 0) publish(statuses, tile, own_sum | count);
  const unsigned start = sum_before(count);
  for (unsigned w = 0, place = start; w < warps; ++w) {
    const unsigned own = next[w][t];
    next[w][t] = place;
    place += own;
  }
  __syncthreads();

  // Scatter into shared memory. The keys come from the cache again, which spares registers.
  for (unsigned r = 0; r < rounds; r += batch) {
    unsigned keys[batch];
    load_rounds(from, n, tile, r, keys);
#pragma unroll batch
    for (const unsigned key : keys) {
      const unsigned digit = digit_of(key, Pass);
      const unsigned alike = lanes_with(digit);
      const unsigned place = next[warp][digit] + __popc(alike & ((1U << lane) - 1));
      sorted[place] = key;
      __syncwarp();
      if (alike >> lane == 1) next[warp][digit] = place + 1;  // The last of those lanes.
      __syncwarp();
    }
  }

  // Before tile 0's keys with a digit come all the keys with a smaller one.
  const unsigned before =
      tile == 0 ? sum_before(totals[Pass * bins + t]) : look_back(statuses, tile);
  publish(statuses, tile, whole_sum | (before + count));
  moves[t] = before - start;
  __syncthreads();

  // Keys with one digit are now side by side, so neighbouring lanes write neighbouring places.
  const unsigned length = n - tile * per_tile;
  for (unsigned r = 0; r < rounds; ++r) {
    const unsigned i = r * block_size + t;
    const unsigned place = i + moves[digit_of(sorted[i], Pass)];
    if (i < length) to[place] = sorted[i];
  }
}

// Writes in[0..n) to out in rising order, bit for bit. No key is a NaN; any other float may occur.
// 0 and -0 are equal, and stay in the order that they have in `in`.
// All pointers are device memory, aligned as cudaMalloc aligns, and n is from 0 to 2^29.
// scratch (2 * n + 65,536 elements) arrives uninitialised.
void radix_sort(const float* in, std::size_t n, float* out, unsigned* scratch) {
  if (n == 0) return;
  const auto* keys = reinterpret_cast<const unsigned*>(in);
  auto* result = reinterpret_cast<unsigned*>(out);
  const std::size_t tiles = (n + per_tile - 1) / per_tile;
  unsigned* next_tiles = scratch;
  unsigned* totals = next_tiles + bins;
  unsigned* statuses = totals + std::size_t{passes} * bins;
  unsigned* spare = statuses + passes * tiles * bins;
  cudaMemsetAsync(scratch, 0, (spare - scratch) * sizeof *scratch);
  count_digits<<<std::min<std::size_t>(tiles, 1024), block_size>>>(keys, n, totals);
  scatter<0><<<tiles, block_size>>>(keys, n, spare, totals, next_tiles, statuses);
  scatter<1><<<tiles, block_size>>>(spare, n, result, totals, next_tiles, statuses);
  scatter<2><<<tiles, block_size>>>(result, n, spare, totals, next_tiles, statuses);
  scatter<3><<<tiles, block_size>>>(spare, n, result, totals, next_tiles, statuses);
}
