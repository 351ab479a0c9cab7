// Kernels whose addresses depend on their data.
#include "corpus.cuh"

const int* random_indices(Case& c, int count, int limit) {
  return c.array(count, [=](std::size_t i) { return static_cast<int>(scramble(i) % limit); });
}

__global__ void gather(const float* table, const int* index, float* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = table[index[i]];
}

CASE(gather_from_16_kb) {
  constexpr int n = 6'000'000;
  const float* table = c.floats(4096);
  const int* index = random_indices(c, n, 4096);
  float* out = c.zeros<float>(n);
  c.cold([=] { gather<<<(n + 255) / 256, 256>>>(table, index, out, n); });
}

CASE(gather_from_4_mb_warm) {
  constexpr int n = 1'800'000;
  const float* table = c.zeros<float>(1'000'000);
  const int* index = random_indices(c, n, 1'000'000);
  float* out = c.zeros<float>(n);
  c.warm([=] { gather<<<(n + 511) / 512, 512>>>(table, index, out, n); });
}

CASE(gather_from_128_mb) {
  constexpr int n = 3'000'000;
  const float* table = c.zeros<float>(32 << 20);
  const int* index = random_indices(c, n, 32 << 20);
  float* out = c.zeros<float>(n);
  c.cold([=] { gather<<<(n + 127) / 128, 128>>>(table, index, out, n); });
}

// A permutation of the numbers below 2^bits, since every step can be undone.
int shuffled(unsigned i, int bits) {
  const unsigned mask = (1U << bits) - 1;
  i = (i * 0x9E3779B1 + 12345) & mask;
  i = ((i ^ i >> bits / 2) * 0x85EBCA6B) & mask;
  return static_cast<int>(i ^ i >> bits / 2);
}

__global__ void scatter(const float* in, const int* index, float* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[index[i]] = in[i];
}

CASE(scatter_into_64_mb) {
  constexpr int n = 2'500'000;
  const float* in = c.zeros<float>(n);
  const int* index = c.array(n, [](std::size_t i) { return shuffled(i, 24); });
  float* out = c.zeros<float>(1 << 24);
  c.cold([=] { scatter<<<(n + 255) / 256, 256>>>(in, index, out, n); });
}

struct Csr {
  int rows;
  const int* start;
  const int* column;
  const float* value;
};

// The columns of a row lie at random in the `band` columns that follow the diagonal.
template <class Length>
Csr sparse_matrix(Case& c, int rows, int band, Length length) {
  std::vector<int> start{0};
  std::vector<int> column;
  for (int row = 0; row < rows; ++row) {
    for (int left = length(row); left > 0; --left)
      column.push_back((row + scramble(column.size()) % band) % rows);
    start.push_back(column.size());
  }
  return {rows, c.array(start.size(), [&](std::size_t i) { return start[i]; }),
          c.array(column.size(), [&](std::size_t i) { return column[i]; }),
          c.zeros<float>(column.size())};
}

__global__ void spmv_by_thread(Csr a, const float* x, float* y) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= a.rows) return;
  float sum = 0;
  for (int j = a.start[row]; j < a.start[row + 1]; ++j) sum += a.value[j] * x[a.column[j]];
  y[row] = sum;
}

CASE(spmv_thread_per_row) {
  constexpr int rows = 200'000;
  const Csr a = sparse_matrix(c, rows, 2000, [](int row) { return 10 + scramble(row) % 13; });
  const float* x = c.floats(rows);
  float* y = c.zeros<float>(rows);
  c.cold([=] { spmv_by_thread<<<(rows + 127) / 128, 128>>>(a, x, y); });
}

__global__ void spmv_by_warp(Csr a, const float* x, float* y) {
  const int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
  const int lane = threadIdx.x % 32;
  if (row >= a.rows) return;
  float sum = 0;
  for (int j = a.start[row] + lane; j < a.start[row + 1]; j += 32)
    sum += a.value[j] * x[a.column[j]];
  for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(~0U, sum, step);
  if (lane == 0) y[row] = sum;
}

CASE(spmv_warp_per_row) {
  constexpr int rows = 50'000;
  const Csr a = sparse_matrix(c, rows, rows, [](int row) { return 30 + scramble(row) % 100; });
  const float* x = c.floats(rows);
  float* y = c.zeros<float>(rows);
  c.cold([=] { spmv_by_warp<<<rows / 8, 256>>>(a, x, y); });
}

__global__ void spmv_ell(const int* column, const float* value, const float* x, float* y, int rows,
                         int width) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  float sum = 0;
  for (int j = 0; j < width; ++j) sum += value[j * rows + row] * x[column[j * rows + row]];
  y[row] = sum;
}

CASE(spmv_ell_banded) {
  constexpr int rows = 600'000;
  constexpr int width = 9;
  const int* column = c.array(rows * width, [](std::size_t i) {
    return static_cast<int>((i + i / rows * 300 + scramble(i) % 16) % rows);
  });
  const float* value = c.zeros<float>(rows * width);
  const float* x = c.floats(rows);
  float* y = c.zeros<float>(rows);
  c.cold([=] { spmv_ell<<<(rows + 255) / 256, 256>>>(column, value, x, y, rows, width); });
}

__global__ void page_rank(Csr graph, const float* share, float* rank) {
  const int node = blockIdx.x * blockDim.x + threadIdx.x;
  if (node >= graph.rows) return;
  float sum = 0;
  for (int j = graph.start[node]; j < graph.start[node + 1]; ++j) sum += share[graph.column[j]];
  rank[node] = 0.15F / graph.rows + 0.85F * sum;
}

CASE(page_rank_skewed_degrees) {
  constexpr int nodes = 250'000;
  const Csr graph = sparse_matrix(c, nodes, nodes,
                                  [](int node) { return 1 + 1000 / (1 + scramble(node) % 1000); });
  const float* share = c.floats(nodes);
  float* rank = c.zeros<float>(nodes);
  c.cold([=] { page_rank<<<(nodes + 255) / 256, 256>>>(graph, share, rank); });
}

__global__ void search(const int* sorted, int size, const int* keys, int* found, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const int key = keys[i];
  int low = 0;
  int high = size;
  while (low < high) {
    const int middle = (low + high) / 2;
    if (sorted[middle] < key)
      low = middle + 1;
    else
      high = middle;
  }
  found[i] = low;
}

CASE(binary_search) {
  constexpr int size = 3'000'000;
  constexpr int n = 400'000;
  const int* sorted = c.array(size, [](std::size_t i) { return static_cast<int>(3 * i); });
  const int* keys = random_indices(c, n, 3 * size);
  int* found = c.zeros<int>(n);
  c.cold([=] { search<<<(n + 255) / 256, 256>>>(sorted, size, keys, found, n); });
}

__global__ void probe(const int* table, unsigned slots, const int* keys, bool* present, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const int key = keys[i];
  const unsigned home = scramble(key);
  int seen = -1;
  for (unsigned step = 0; step < slots; ++step) {
    seen = table[(home + step) & (slots - 1)];
    if (seen == key || seen == -1) break;
  }
  present[i] = seen == key;
}

CASE(hash_probes_warm) {
  constexpr unsigned slots = 1 << 21;
  constexpr int stored = 1'200'000;
  constexpr int n = 1'000'000;
  std::vector<int> host(slots, -1);
  for (int key = 0; key < stored; ++key) {
    unsigned slot = scramble(key) % slots;
    while (host[slot] != -1) slot = (slot + 1) % slots;
    host[slot] = key;
  }
  const int* table = c.array(slots, [&](std::size_t i) { return host[i]; });
  const int* keys = random_indices(c, n, 2 * stored);
  bool* present = c.zeros<bool>(n);
  c.warm([=] { probe<<<(n + 319) / 320, 320>>>(table, slots, keys, present, n); });
}

__global__ void chase(const int* next, int* last, int steps) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  int node = i;
  for (int step = 0; step < steps; ++step) node = next[node];
  last[i] = node;
}

CASE(pointer_chasing) {
  const int* next = c.array(1 << 23, [](std::size_t i) { return shuffled(i, 23); });
  int* last = c.zeros<int>(48 * 64);
  c.cold([=] { chase<<<48, 64>>>(next, last, 200); });
}

__global__ void embed(const float* table, const int* tokens, float* out, int width) {
  const int token = tokens[blockIdx.x];
  for (int j = threadIdx.x; j < width; j += blockDim.x)
    out[blockIdx.x * width + j] = table[token * width + j];
}

CASE(embedding_look_up) {
  constexpr int words = 32'000;
  constexpr int width = 768;
  constexpr int n = 12'000;
  const float* table = c.zeros<float>(words * width);
  const int* tokens = random_indices(c, n, words);
  float* out = c.zeros<float>(n * width);
  c.cold([=] { embed<<<n, 128>>>(table, tokens, out, width); });
}

__constant__ float curve[256];

__global__ void apply_curve(const unsigned char* in, float* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = curve[in[i]];
}

CASE(constant_table_divergent) {
  constexpr int n = 4'000'000;
  const unsigned char* in =
      c.array(n, [](std::size_t i) { return static_cast<unsigned char>(scramble(i)); });
  float* out = c.zeros<float>(n);
  c.cold([=] { apply_curve<<<n / 256, 256>>>(in, out, n); });
}

__constant__ float thresholds[64];

__global__ void bucketize(const float* in, int* bucket, int levels, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const float x = in[i];
  int below = 0;
  for (int j = 0; j < levels; ++j) below += thresholds[j] < x;
  bucket[i] = below;
}

CASE(constant_table_uniform_warm) {
  constexpr int n = 2'000'000;
  const float* in = c.floats(n);
  int* bucket = c.zeros<int>(n);
  c.warm([=] { bucketize<<<(n + 511) / 512, 512>>>(in, bucket, 48, n); });
}
