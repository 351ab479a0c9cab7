// Kernels with arrays in local memory, spills and calls, and small sorts.
#include "corpus.cuh"

template <int bins>
__global__ void most_common(const unsigned* samples, int* modes, int each) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const int threads = gridDim.x * blockDim.x;
  int counts[bins] = {};
  for (int j = 0; j < each; ++j) ++counts[samples[j * threads + i] % bins];
  int mode = 0;
  for (int bin = 1; bin < bins; ++bin)
    if (counts[bin] > counts[mode]) mode = bin;
  modes[i] = mode;
}

template <int bins>
void time_most_common(Case& c, int blocks, int threads, int each) {
  const unsigned* samples = c.array(blocks * threads * each, scramble);
  int* modes = c.zeros<int>(blocks * threads);
  c.cold([=] { most_common<bins><<<blocks, threads>>>(samples, modes, each); });
}

CASE(local_histogram_16_bins) { time_most_common<16>(c, 600, 256, 50); }

__global__ void interpolate_curve(const float* in, float* out, int steps) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  float x = in[i];
  float knots[9];
  for (int j = 0; j < 9; ++j) knots[j] = 0.49F + 0.49F * __sinf(j + 6 * x);
  for (int step = 0; step < steps; ++step) {
    const int j = static_cast<int>(x * 8);
    x = knots[j] + (x * 8 - j) * (knots[j + 1] - knots[j]);
  }
  out[i] = x;
}

CASE(local_small_table) {
  constexpr int n = 1500 * 192;
  const float* in = c.floats(n);
  float* out = c.zeros<float>(n);
  c.warm([=] { interpolate_curve<<<1500, 192>>>(in, out, 56); });
}

__global__ void shuffle_deck(int* fixed_points) {
  constexpr int size = 500;
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  int deck[size];
  for (int j = 0; j < size; ++j) deck[j] = j;
  unsigned state = scramble(i);
  int fixed = 0;
  for (int j = size - 1; j > 0; --j) {
    state = state * 1664525 + 1013904223;
    const unsigned other = __umulhi(state, j + 1);
    const int card = deck[other];
    deck[other] = deck[j];
    fixed += card == j;
  }
  fixed_points[i] = fixed;
}

CASE(local_large_shuffle) {
  int* fixed_points = c.zeros<int>(200 * 64);
  c.cold([=] { shuffle_deck<<<200, 64>>>(fixed_points); });
}

__global__ void running_median(const float* in, float* out, int n, int window) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float sorted[32];
  for (int j = 0; j < window; ++j) {
    const float value = in[i + j];
    int at = j;
    for (; at > 0 && sorted[at - 1] > value; --at) sorted[at] = sorted[at - 1];
    sorted[at] = value;
  }
  out[i] = sorted[window / 2];
}

CASE(sort_insertion_per_thread) {
  constexpr int n = 120'000, window = 25;
  const float* in = c.floats(n + window);
  float* out = c.zeros<float>(n);
  c.cold([=] { running_median<<<(n + 255) / 256, 256>>>(in, out, n, window); });
}

__global__ void column_top_k(const float* in, float* out, int rows, int columns, int k) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  if (column >= columns) return;
  float best[16] = {};
  for (int row = 0; row < rows; ++row) {
    const float value = in[row * columns + column];
    if (value <= best[k - 1]) continue;
    int at = k - 1;
    for (; at > 0 && best[at - 1] < value; --at) best[at] = best[at - 1];
    best[at] = value;
  }
  for (int j = 0; j < k; ++j) out[j * columns + column] = best[j];
}

CASE(local_top_k) {
  constexpr int rows = 160, columns = 30'000, k = 10;
  const float* in = c.floats(rows * columns);
  float* out = c.zeros<float>(k * columns);
  c.cold([=] { column_top_k<<<(columns + 127) / 128, 128>>>(in, out, rows, columns, k); });
}

// Counts the keys in a range, in a search tree whose node i has the children 2i and 2i + 1.
__global__ void count_in_range(const float* keys, int nodes, const float* lows, int* counts) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float low = lows[i], high = low + 0.0005F;
  int stack[32];
  int depth = 0, count = 0;
  stack[depth++] = 1;
  while (depth > 0) {
    const int node = stack[--depth];
    const float key = keys[node];
    count += key >= low && key <= high;
    if (2 * node >= nodes) continue;
    if (key < high) stack[depth++] = 2 * node + 1;
    if (key > low) stack[depth++] = 2 * node;
  }
  counts[i] = count;
}

CASE(local_stack_tree_walk) {
  constexpr int nodes = 1 << 16, n = 700 * 128;
  const float* keys = c.array(nodes, [](std::size_t i) {
    std::size_t level = 1;
    while (2 * level <= i) level *= 2;
    return (i + 0.5F) / level - 1;
  });
  const float* lows = c.floats(n);
  int* counts = c.zeros<int>(n);
  c.warm([=] { count_in_range<<<n / 128, 128>>>(keys, nodes, lows, counts); });
}

__global__ void edit_distance(const char* words, const char* query, int* out, int n, int length) {
  const int word = blockIdx.x * blockDim.x + threadIdx.x;
  if (word >= n) return;
  int row[65];
  for (int j = 0; j <= length; ++j) row[j] = j;
  for (int i = 0; i < length; ++i) {
    const char letter = words[word * length + i];
    int diagonal = row[0]++;
    for (int j = 1; j <= length; ++j) {
      const int above = row[j];
      row[j] = min(min(above, row[j - 1]) + 1, diagonal + (letter != query[j - 1]));
      diagonal = above;
    }
  }
  out[word] = row[length];
}

CASE(local_edit_distance) {
  constexpr int n = 40'000, length = 30;
  const char* words =
      c.array((n + 1) * length, [](std::size_t i) { return "ACGT"[scramble(i) % 4]; });
  int* out = c.zeros<int>(n);
  c.cold([=] { edit_distance<<<(n + 95) / 96, 96>>>(words + length, words, out, n, length); });
}

// Each thread keeps a whole ring of cells in registers, or tries to.
template <int cells>
__device__ void diffuse_ring(const float* in, float* out, int steps) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const int threads = gridDim.x * blockDim.x;
  float ring[cells];
#pragma unroll
  for (int j = 0; j < cells; ++j) ring[j] = in[j * threads + i];
  for (int step = 0; step < steps; ++step) {
#pragma unroll
    for (int j = 0; j < cells; ++j)
      ring[j] = 0.5F * ring[j] + 0.25F * (ring[(j + 1) % cells] + ring[(j + cells - 1) % cells]);
  }
#pragma unroll
  for (int j = 0; j < cells; ++j) out[j * threads + i] = ring[j];
}

__global__ void __launch_bounds__(256, 8) bounded_ring(const float* in, float* out, int steps) {
  diffuse_ring<40>(in, out, steps);
}

CASE(local_spill_launch_bounds) {
  constexpr int blocks = 450, count = blocks * 256 * 40;
  const float* in = c.floats(count);
  float* out = c.zeros<float>(count);
  c.cold([=] { bounded_ring<<<blocks, 256>>>(in, out, 20); });
}

__global__ void large_ring(const float* in, float* out, int steps) {
  diffuse_ring<300>(in, out, steps);
}

CASE(local_spill_large_state) {
  constexpr int blocks = 240, count = blocks * 64 * 300;
  const float* in = c.floats(count);
  float* out = c.zeros<float>(count);
  c.cold([=] { large_ring<<<blocks, 64>>>(in, out, 20); });
}

__device__ __noinline__ void oscillator(const float* state, float* slope) {
  slope[0] = state[1];
  slope[1] = (1 - state[0] * state[0]) * state[1] - state[0];
}

__global__ void midpoint_method(const float* starts, float* ends, int steps, float dt) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  float state[2] = {starts[i], 0};
  for (int step = 0; step < steps; ++step) {
    float slope[2];
    oscillator(state, slope);
    const float middle[2] = {state[0] + dt / 2 * slope[0], state[1] + dt / 2 * slope[1]};
    oscillator(middle, slope);
    for (int j = 0; j < 2; ++j) state[j] += dt * slope[j];
  }
  ends[i] = state[0];
}

CASE(local_noinline_call) {
  constexpr int n = 640 * 256;
  const float* starts = c.floats(n);
  float* ends = c.zeros<float>(n);
  c.cold([=] { midpoint_method<<<n / 256, 256>>>(starts, ends, 48, 0.02F); });
}

__device__ void order(float& low, float& high) {
  const float first = low, second = high;
  if (first > second) {
    low = second;
    high = first;
  }
}

__global__ void bitonic(const float* in, float* out) {
  __shared__ float keys[512];
  const int t = threadIdx.x;
  keys[t] = in[blockIdx.x * 512 + t];
  __syncthreads();
  for (int size = 2; size <= 512; size *= 2)
    for (int stride = size / 2; stride > 0; stride /= 2) {
      const int other = t ^ stride;
      if (other > t) {
        if ((t & size) == 0)
          order(keys[t], keys[other]);
        else
          order(keys[other], keys[t]);
      }
      __syncthreads();
    }
  out[blockIdx.x * 512 + t] = keys[t];
}

CASE(sort_bitonic_shared) {
  constexpr int blocks = 900;
  const float* in = c.floats(blocks * 512);
  float* out = c.zeros<float>(blocks * 512);
  c.cold([=] { bitonic<<<blocks, 512>>>(in, out); });
}

__global__ void odd_even(const float* in, float* out) {
  constexpr int size = 200;
  __shared__ float keys[size];
  for (int i = threadIdx.x; i < size; i += blockDim.x) keys[i] = in[blockIdx.x * size + i];
  __syncthreads();
  for (int phase = 0; phase < size; ++phase) {
    const int i = 2 * threadIdx.x + phase % 2;
    if (i + 1 < size) order(keys[i], keys[i + 1]);
    __syncthreads();
  }
  for (int i = threadIdx.x; i < size; i += blockDim.x) out[blockIdx.x * size + i] = keys[i];
}

CASE(sort_odd_even_shared) {
  constexpr int blocks = 1100;
  const float* in = c.floats(blocks * 200);
  float* out = c.zeros<float>(blocks * 200);
  c.cold([=] { odd_even<<<blocks, 100>>>(in, out); });
}

// Merges the two sorted halves of `in`. Of equal keys, those of the first half go first.
__global__ void merge_by_rank(const unsigned* in, unsigned* out, int each) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= 2 * each) return;
  const bool second = i >= each;
  const unsigned* others = second ? in : in + each;
  const unsigned key = in[i];
  int low = 0, high = each;
  while (low < high) {
    const int middle = (low + high) / 2;
    if (others[middle] < key + second)
      low = middle + 1;
    else
      high = middle;
  }
  out[(second ? i - each : i) + low] = key;
}

CASE(sort_merge_by_rank) {
  constexpr int each = 600'000;
  const unsigned* in = c.array(2 * each, [](std::size_t i) {
    return static_cast<unsigned>(i % each * 9 + scramble(i) % 9);
  });
  auto* out = c.zeros<unsigned>(2 * each);
  c.cold([=] { merge_by_rank<<<(2 * each + 255) / 256, 256>>>(in, out, each); });
}
