// Held-out kernels from data processing.
#include "corpus.cuh"

namespace {
// Letters, with a space about one time in six.
char* text(Case& c, size_t n) {
  return c.array(n, [](size_t i) {
    const unsigned r = scramble(i) % 31;
    return static_cast<char>(r < 26 ? 'a' + r : ' ');
  });
}
}  // namespace

__global__ void count_pairs(const char* letters, int* counts, int n) {
  __shared__ int bins[1024];
  for (int i = threadIdx.x; i < 1024; i += blockDim.x) bins[i] = 0;
  __syncthreads();
  for (int i = thread_index(); i < n - 1; i += gridDim.x * blockDim.x)
    atomicAdd(&bins[(letters[i] & 31) * 32 + (letters[i + 1] & 31)], 1);
  __syncthreads();
  for (int i = threadIdx.x; i < 1024; i += blockDim.x)
    if (bins[i] > 0) atomicAdd(&counts[i], bins[i]);
}
CASE(letter_pair_histogram) {
  constexpr int n = 7'000'000;
  const char* letters = text(c, n);
  int* counts = c.zeros<int>(1024);
  c.cold([=] { count_pairs<<<264, 512>>>(letters, counts, n); }, fill_bytes(counts, 4096));
}

__global__ void group_sales(const int* shops, const float* prices, double* totals, int* counts,
                            int n) {
  const int i = thread_index();
  if (i >= n) return;
  atomicAdd(&totals[shops[i]], static_cast<double>(prices[i]));
  atomicAdd(&counts[shops[i]], 1);
}
CASE(group_by_sum_and_count) {
  constexpr int n = 1'200'000;
  int *shops = c.ints_below(n, 5000), *counts = c.zeros<int>(5000);
  const float* prices = c.floats(n);
  double* totals = c.zeros<double>(5000);
  c.cold([=] { group_sales<<<(n + 255) / 256, 256>>>(shops, prices, totals, counts, n); });
}

__global__ void select_rows(const float* x, int* rows, int* count) {
  const int i = thread_index(), lane = threadIdx.x % 32;
  const bool keep = x[i] < 0.15F;
  const unsigned kept = __ballot_sync(~0U, keep);
  int start = 0;
  if (lane == 0 && kept != 0) start = atomicAdd(count, __popc(kept));
  start = __shfl_sync(~0U, start, 0);
  if (keep) rows[start + __popc(kept & ((1U << lane) - 1))] = i;
}
CASE(filter_rows_by_ballot) {
  constexpr int n = 9000 * 320;
  const float* x = c.floats(n);
  int *rows = c.zeros<int>(n), *count = c.zeros<int>(1);
  c.cold([=] { select_rows<<<9000, 320>>>(x, rows, count); }, fill_bytes(count, 4));
}

struct Order {
  int customer, day;
  float price, discount;
  int quantity, status;
};
__global__ void revenue(const Order* orders, float* total, int n) {
  const int i = thread_index();
  if (i < n && orders[i].day < 20 && orders[i].quantity < 24)
    atomicAdd(total, orders[i].price * orders[i].discount);
}
CASE(revenue_query_one_total) {
  constexpr int n = 1'500'000;
  const Order* orders = c.array(n, [](size_t i) {
    return Order{0,    static_cast<int>(scramble(i) % 365),    9.5F,
                 0.1F, static_cast<int>(scramble(i + n) % 50), 0};
  });
  float* total = c.zeros<float>(1);
  c.cold([=] { revenue<<<(n + 255) / 256, 256>>>(orders, total, n); }, fill_bytes(total, 4));
}

__global__ void star_join(const int* customers, const int* cities, const float* taxes, float* out,
                          int n) {
  const int i = thread_index();
  if (i < n) out[i] = taxes[cities[customers[i]]];
}
CASE(join_through_two_tables) {
  constexpr int n = 2'000'000;
  const int *customers = c.ints_below(n, 900'000), *cities = c.ints_below(900'000, 3000);
  float *taxes = c.floats(3000), *out = c.zeros<float>(n);
  c.cold([=] { star_join<<<(n + 511) / 512, 512>>>(customers, cities, taxes, out, n); });
}

__global__ void insert_keys(const int* keys, int* slots, int n, unsigned size) {
  const int i = thread_index();
  if (i >= n) return;
  unsigned slot = keys[i] * 2654435761U % size;
  for (int tries = 0; tries < 200; ++tries, slot = (slot + 1) % size) {
    const int old = atomicCAS(&slots[slot], -1, keys[i]);
    if (old == -1 || old == keys[i]) return;
  }
}
CASE(hash_set_insert) {
  constexpr int n = 800'000, size = 1'500'007;
  int *keys = c.ints_below(n, 1 << 30), *slots = c.zeros<int>(size);
  c.cold([=] { insert_keys<<<(n + 127) / 128, 128>>>(keys, slots, n, size); },
         fill_bytes(slots, 4 * size, 0xFF));
}

__global__ void bloom(const unsigned* bits, bool* found, int n, unsigned size) {
  const int i = thread_index();
  if (i >= n) return;
  bool all = true;
  for (int k = 0; k < 5 && all; ++k) {
    const unsigned bit = scramble(5 * i + k) % size;
    all = bits[bit / 32] >> bit % 32 & 1;
  }
  found[i] = all;
}
CASE(bloom_filter_queries) {
  constexpr int n = 1'500'000;
  const unsigned* bits = c.array(500'000, scramble);
  bool* found = c.zeros<bool>(n);
  c.warm([=] { bloom<<<(n + 255) / 256, 256>>>(bits, found, n, 32 * 500'000); });
}

struct alignas(16) Record {
  int fields[8];
};
__global__ void reorder(const Record* from, const int* places, Record* to, int n) {
  const int i = thread_index();
  if (i < n) to[places[i]] = from[i];
}
CASE(permute_records) {
  constexpr int n = 1'000'000;
  const int* places = c.array(n, [](size_t i) { return static_cast<int>(i * 387'613 % n); });
  Record *from = c.zeros<Record>(n), *to = c.zeros<Record>(n);
  c.cold([=] { reorder<<<(n + 191) / 192, 192>>>(from, places, to, n); });
}

__global__ void decode_deltas(const short* deltas, int* values, int length) {
  const int lane = threadIdx.x % 32, first = thread_index() / 32 * length;
  int carry = 0;
  for (int i = lane; i < length; i += 32) {
    int sum = deltas[first + i];
    for (int step = 1; step < 32; step *= 2) {
      const int other = __shfl_up_sync(~0U, sum, step);
      if (lane >= step) sum += other;
    }
    values[first + i] = carry + sum;
    carry += __shfl_sync(~0U, sum, 31);
  }
}
CASE(delta_decode_by_warp_scan) {
  const short* deltas = c.zeros<short>(6000 * 960);
  int* values = c.zeros<int>(6000 * 960);
  c.cold([=] { decode_deltas<<<1500, 128>>>(deltas, values, 960); });
}

__global__ void expand_runs(const int* starts, const int* values, int* out, int runs) {
  const int run = thread_index();
  if (run >= runs) return;
  for (int i = starts[run]; i < starts[run + 1]; ++i) out[i] = values[run];
}
CASE(run_length_decode) {
  constexpr int runs = 250'000;
  const int* starts =
      c.array(runs + 1, [](size_t i) { return static_cast<int>(14 * i + scramble(i) % 14); });
  int *values = c.ints_below(runs, 100), *out = c.zeros<int>(14 * runs + 14);
  c.cold([=] { expand_runs<<<(runs + 255) / 256, 256>>>(starts, values, out, runs); });
}

__global__ void bitonic_step(int* keys, int distance, int size) {
  const int i = thread_index(), j = i ^ distance;
  if (j < i) return;
  const int a = keys[i], b = keys[j];
  if ((a > b) == ((i & size) == 0)) {
    keys[i] = b;
    keys[j] = a;
  }
}
CASE(bitonic_step_in_global) {
  constexpr int n = 1 << 22;
  int *unsorted = c.ints_below(n, 1 << 30), *keys = c.zeros<int>(n);
  c.cold([=] { bitonic_step<<<n / 512, 512>>>(keys, 2048, 65536); },
         [=] { must(cudaMemcpy(keys, unsorted, 4 * n, cudaMemcpyDeviceToDevice)); });
}

__global__ void rank_sort(const int* keys, int* sorted) {
  extern __shared__ int segment[];
  const int t = threadIdx.x, size = blockDim.x, key = keys[thread_index()];
  segment[t] = key;
  __syncthreads();
  int rank = 0;
  for (int j = 0; j < size; ++j) rank += segment[j] < key || (segment[j] == key && j < t);
  sorted[blockIdx.x * size + rank] = key;
}
CASE(rank_sort_of_segments) {
  int *keys = c.ints_below(1800 * 160, 10'000), *sorted = c.zeros<int>(1800 * 160);
  c.warm([=] { rank_sort<<<1800, 160, 640>>>(keys, sorted); });
}

__global__ void find_pattern(const char* letters, const char* pattern, int* count, int n,
                             int length) {
  const int i = thread_index();
  if (i + length > n) return;
  int k = 0;
  while (k < length && letters[i + k] == pattern[k]) ++k;
  if (k == length) atomicAdd(count, 1);
}
CASE(substring_search) {
  constexpr int n = 6'000'000;
  const char *letters = text(c, n), *pattern = text(c, 6);
  int* count = c.zeros<int>(1);
  c.cold([=] { find_pattern<<<(n + 255) / 256, 256>>>(letters, pattern, count, n, 6); });
}

__global__ void checksum(const unsigned char* packets, const unsigned* table, unsigned* sums, int n,
                         int length) {
  __shared__ unsigned steps[256];
  steps[threadIdx.x] = table[threadIdx.x];
  __syncthreads();
  const int p = thread_index();
  if (p >= n) return;
  unsigned crc = ~0U;
  for (int i = 0; i < length; ++i) crc = steps[(crc ^ packets[p * length + i]) & 255] ^ crc >> 8;
  sums[p] = ~crc;
}
CASE(crc_of_packets) {
  constexpr int n = 50'000, length = 120;
  const auto* packets = reinterpret_cast<const unsigned char*>(c.array(n * length / 4, scramble));
  unsigned *table = c.array(256, scramble), *sums = c.zeros<unsigned>(n);
  c.cold([=] { checksum<<<(n + 255) / 256, 256>>>(packets, table, sums, n, length); });
}

__global__ void nearest_code(const uint4* queries, const uint4* codes, int* nearest, int count) {
  const uint4 q = queries[thread_index()];
  int best = 129, where = 0;
  for (int j = 0; j < count; ++j) {
    const uint4 k = codes[j];
    const int distance =
        __popc(q.x ^ k.x) + __popc(q.y ^ k.y) + __popc(q.z ^ k.z) + __popc(q.w ^ k.w);
    if (distance < best) {
      best = distance;
      where = j;
    }
  }
  nearest[thread_index()] = where;
}
CASE(hamming_nearest_code) {
  constexpr int n = 300 * 128;
  const auto* codes = reinterpret_cast<const uint4*>(c.array(4 * (n + 600), scramble));
  int* nearest = c.zeros<int>(n);
  c.warm([=] { nearest_code<<<300, 128>>>(codes + 600, codes, nearest, 600); });
}

__global__ void relax_frontier(const int* levels, const int* starts, const int* targets, int* next,
                               int n) {
  const int v = thread_index();
  if (v >= n || levels[v] != 3) return;
  for (int e = starts[v]; e < starts[v + 1]; ++e)
    if (levels[targets[e]] > 3) atomicMin(&next[targets[e]], 4);
}
CASE(breadth_first_level) {
  constexpr int n = 700'000;
  const int* starts =
      c.array(n + 1, [](size_t i) { return static_cast<int>(8 * i + scramble(i + n) % 8); });
  int *levels = c.ints_below(n, 7), *targets = c.ints_below(8 * n + 8, n), *next = c.zeros<int>(n);
  c.cold([=] { relax_frontier<<<(n + 255) / 256, 256>>>(levels, starts, targets, next, n); },
         fill_bytes(next, 4 * n, 0x7F));
}

__global__ void shortest_through(const int* from, int* to, int n, int k) {
  const int j = thread_index(), i = blockIdx.y;
  if (j < n) to[i * n + j] = min(from[i * n + j], from[i * n + k] + from[k * n + j]);
}
CASE(floyd_warshall_step) {
  constexpr int n = 2700;
  int *from = c.zeros<int>(n * n), *to = c.zeros<int>(n * n);
  c.cold([=] { shortest_through<<<dim3(11, n), 256>>>(from, to, n, 77); });
}
