// Access patterns from a first course in CUDA, good and bad.
#include "corpus.cuh"

__global__ void add_moments(const float* positions, const float* masses, float* moments, int n) {
  const int i = thread_index();
  if (i >= n) return;
  const float mass = masses[i];
  for (int axis = 0; axis < 3; ++axis) atomicAdd(&moments[axis], mass * positions[3 * i + axis]);
  atomicAdd(&moments[3], mass);
}
CASE(centre_of_mass_four_atomics) {
  constexpr int n = 45'000;
  const float *positions = c.floats(3 * n), *masses = c.floats(n);
  float* moments = c.zeros<float>(4);
  c.cold([=] { add_moments<<<(n + 127) / 128, 128>>>(positions, masses, moments, n); },
         fill_bytes(moments, 4 * sizeof(float)));
}

__global__ void commonest_mark(const int* marks, int* modes, int pupils, int tests) {
  const int pupil = thread_index();
  if (pupil >= pupils) return;
  int tally[101] = {};
  for (int test = 0; test < tests; ++test) ++tally[marks[test * pupils + pupil]];
  int mode = 0;
  for (int mark = 1; mark <= 100; ++mark)
    if (tally[mark] > tally[mode]) mode = mark;
  modes[pupil] = mode;
}
CASE(mode_by_private_tally) {
  constexpr int pupils = 90'000, tests = 60;
  const int* marks = c.ints_below(pupils * tests, 101);
  int* modes = c.zeros<int>(pupils);
  c.cold([=] { commonest_mark<<<(pupils + 191) / 192, 192>>>(marks, modes, pupils, tests); });
}

__global__ void edge_lengths(const float3* points, const int* ends, float* lengths, int n) {
  const int i = thread_index();
  if (i >= n) return;
  const float3 from = points[ends[2 * i]], to = points[ends[2 * i + 1]];
  lengths[i] = norm3df(to.x - from.x, to.y - from.y, to.z - from.z);
}
CASE(gather_both_ends_of_edges) {
  constexpr int n = 1'800'000, point_count = 5'000'000;
  const float3* points = c.array(point_count, [](size_t i) {
    return float3{fraction(3 * i), fraction(3 * i + 1), fraction(3 * i + 2)};
  });
  const int* ends = c.ints_below(2 * n, point_count);
  float* lengths = c.zeros<float>(n);
  c.cold([=] { edge_lengths<<<(n + 511) / 512, 512>>>(points, ends, lengths, n); });
}

__global__ void transposed_product(const int* starts, const int* columns, const float* values,
                                   const float* x, float* y, int rows) {
  const int row = thread_index();
  if (row >= rows) return;
  for (int k = starts[row]; k < starts[row + 1]; ++k) atomicAdd(&y[columns[k]], values[k] * x[row]);
}
CASE(sparse_rows_transposed_product) {
  constexpr int rows = 260'000;
  std::vector<int> offsets(rows + 1);
  for (int row = 0; row < rows; ++row)
    offsets[row + 1] = offsets[row] + 2 + static_cast<int>(scramble(row) % 25);
  const int* starts = c.array(rows + 1, [&](size_t i) { return offsets[i]; });
  const int* columns = c.ints_below(offsets[rows], rows);
  const float *values = c.floats(offsets[rows]), *x = c.floats(rows);
  float* y = c.zeros<float>(rows);
  c.cold(
      [=] { transposed_product<<<(rows + 255) / 256, 256>>>(starts, columns, values, x, y, rows); },
      fill_bytes(y, rows * sizeof(float)));
}

struct Account {
  char owner[36];
  int months;
  double balance, rate;
};
__global__ void pay_interest(Account* accounts, int n) {
  const int i = thread_index();
  if (i >= n) return;
  accounts[i].balance *= 1 + accounts[i].rate / 12;
  ++accounts[i].months;
}
CASE(interest_on_account_structs) {
  constexpr int n = 2'000'000;
  Account* accounts = c.array(n, [](size_t i) {
    return Account{{}, 0, 1 + 1000.0 * fraction(i), 0.01 + 0.04 * fraction(i + n)};
  });
  c.cold([=] { pay_interest<<<(n + 255) / 256, 256>>>(accounts, n); });
}

__global__ void update_moments(const double* samples, double* means, double* squares, int seen,
                               int n) {
  for (int i = thread_index(); i < n; i += gridDim.x * blockDim.x) {
    const double sample = samples[i], step = sample - means[i];
    means[i] += step / seen;
    squares[i] += step * (sample - means[i]);
  }
}
CASE(running_variance_in_place) {
  constexpr int n = 6'500'000;
  const double* samples = c.doubles(n);
  double *means = c.zeros<double>(n), *squares = c.zeros<double>(n);
  c.cold([=] { update_moments<<<512, 384>>>(samples, means, squares, 7, n); },
         fill_bytes(means, n * sizeof(double)));
}

__global__ void swap_outer_axes(const float* in, float* out, int side) {
  const int x = threadIdx.x, y = blockIdx.x, z = blockIdx.y;
  out[(x * side + y) * side + z] = in[(z * side + y) * side + x];
}
CASE(volume_axes_strided_stores) {
  constexpr int side = 160;
  const float* in = c.floats(side * side * side);
  float* out = c.zeros<float>(side * side * side);
  c.cold([=] { swap_outer_axes<<<dim3(side, side), side>>>(in, out, side); });
}

__global__ void count_peaks(const float* x, int* peaks, int stretch, int n) {
  const int first = max(thread_index() * stretch, 1);
  const int end = min((thread_index() + 1) * stretch, n - 1);
  int found = 0;
  for (int i = first; i < end; ++i)
    if (x[i] > x[i - 1] && x[i] > x[i + 1]) ++found;
  peaks[thread_index()] = found;
}
CASE(peaks_in_stretch_per_thread) {
  constexpr int blocks = 400, threads = 64, stretch = 300, n = blocks * threads * stretch;
  const float* x = c.floats(n);
  int* peaks = c.zeros<int>(blocks * threads);
  c.cold([=] { count_peaks<<<blocks, threads>>>(x, peaks, stretch, n); });
}

__global__ void accumulate_short_rows(const float* in, float* out) {
  constexpr int rows = 128, width = 48;
  __shared__ float tile[rows * width];
  const int base = blockIdx.x * rows * width;
  for (int i = threadIdx.x; i < rows * width; i += rows) tile[i] = in[base + i];
  __syncthreads();
  float* row = tile + threadIdx.x * width;
  for (int i = 1; i < width; ++i) row[i] += row[i - 1];
  __syncthreads();
  for (int i = threadIdx.x; i < rows * width; i += rows) out[base + i] = tile[i];
}
CASE(row_prefixes_in_unpadded_tile_warm) {
  constexpr int blocks = 600, n = blocks * 128 * 48;
  const float* in = c.floats(n);
  float* out = c.zeros<float>(n);
  c.warm([=] { accumulate_short_rows<<<blocks, 128>>>(in, out); });
}

__global__ void squared_errors(const float* guesses, const float* truths, float* sums, int n) {
  __shared__ float partial[1024];
  const int i = thread_index();
  const float error = i < n ? guesses[i] - truths[i] : 0;
  partial[threadIdx.x] = error * error;
  __syncthreads();
  for (unsigned stride = 1; stride < blockDim.x; stride *= 2) {
    const unsigned left = 2 * stride * threadIdx.x;
    if (left < blockDim.x) partial[left] += partial[left + stride];
    __syncthreads();
  }
  if (threadIdx.x == 0) sums[blockIdx.x] = partial[0];
}
CASE(squared_error_by_strided_tree) {
  constexpr int n = 4'000'000, blocks = (n + 1023) / 1024;
  const float* guesses = c.floats(n);
  const float* truths = c.array(n, [](size_t i) { return fraction(i + n); });
  float* sums = c.zeros<float>(blocks);
  c.cold([=] { squared_errors<<<blocks, 1024>>>(guesses, truths, sums, n); });
}

__global__ void sum_through_shared_cell(const float* x, float* total, int n) {
  __shared__ float block_total;
  if (threadIdx.x == 0) block_total = 0;
  __syncthreads();
  if (thread_index() < n) atomicAdd(&block_total, x[thread_index()]);
  __syncthreads();
  if (threadIdx.x == 0) atomicAdd(total, block_total);
}
CASE(sum_by_shared_float_atomic) {
  constexpr int n = 400'000;
  const float* x = c.floats(n);
  float* total = c.zeros<float>(1);
  c.cold([=] { sum_through_shared_cell<<<(n + 127) / 128, 128>>>(x, total, n); },
         fill_bytes(total, sizeof(float)));
}

__device__ float2 widest_in_warp(float2 range) {
  for (int offset = 16; offset > 0; offset /= 2) {
    range.x = fminf(range.x, __shfl_xor_sync(~0U, range.x, offset));
    range.y = fmaxf(range.y, __shfl_xor_sync(~0U, range.y, offset));
  }
  return range;
}
__global__ void value_ranges(const float4* __restrict__ x, float2* ranges, int n) {
  __shared__ float2 of_warp[32];
  float2 range{INFINITY, -INFINITY};
  for (int i = thread_index(); i < n; i += gridDim.x * blockDim.x) {
    const float4 v = x[i];
    range.x = fminf(range.x, fminf(fminf(v.x, v.y), fminf(v.z, v.w)));
    range.y = fmaxf(range.y, fmaxf(fmaxf(v.x, v.y), fmaxf(v.z, v.w)));
  }
  range = widest_in_warp(range);
  if (threadIdx.x % 32 == 0) of_warp[threadIdx.x / 32] = range;
  __syncthreads();
  if (threadIdx.x >= 32) return;
  if (threadIdx.x < blockDim.x / 32) range = of_warp[threadIdx.x];
  range = widest_in_warp(range);
  if (threadIdx.x == 0) ranges[blockIdx.x] = range;
}
CASE(min_and_max_by_vector_loads) {
  constexpr int n = 12'000'000, blocks = 1024;
  const auto* x = reinterpret_cast<const float4*>(c.floats(4 * n));
  float2* ranges = c.zeros<float2>(blocks);
  c.cold([=] { value_ranges<<<blocks, 512>>>(x, ranges, n); });
}
