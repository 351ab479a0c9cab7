// Held-out kernels with the access patterns that students write, good and bad.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include "corpus.cuh"

namespace {
double* doubles(Case& c, size_t n) {
  return c.array(n, [](size_t i) { return 0.5 + fraction(i); });
}
}  // namespace

__global__ void sum_rainfall(const float* rain, const int* seasons, float* totals, int n) {
  const int i = thread_index();
  if (i < n) atomicAdd(&totals[seasons[i]], rain[i]);
}
CASE(rainfall_into_four_float_totals) {
  constexpr int n = 140'000;
  const float* rain = c.floats(n);
  const int* seasons = c.ints_below(n, 4);
  float* totals = c.zeros<float>(4);
  c.cold([=] { sum_rainfall<<<(n + 127) / 128, 128>>>(rain, seasons, totals, n); },
         fill_bytes(totals, 4 * sizeof(float)));
}

__global__ void sum_entropy(const float* probabilities, float* total) {
  namespace cg = cooperative_groups;
  const auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  const float p = probabilities[thread_index()];
  const float sum = cg::reduce(warp, p > 0 ? -p * log2f(p) : 0.0F, cg::plus<float>());
  if (warp.thread_rank() == 0) atomicAdd(total, sum);
}
CASE(entropy_with_atomic_per_warp) {
  constexpr int blocks = 3500, threads = 512;
  const float* probabilities = c.floats(blocks * threads);
  float* total = c.zeros<float>(1);
  c.cold([=] { sum_entropy<<<blocks, threads>>>(probabilities, total); },
         fill_bytes(total, sizeof(float)));
}

__global__ void move_to_front(const int* symbols, int* ranks, int streams, int length) {
  const int stream = thread_index();
  if (stream >= streams) return;
  int recent[40];
  for (int i = 0; i < 40; ++i) recent[i] = i;
  for (int step = 0; step < length; ++step) {
    const int symbol = symbols[step * streams + stream];
    int rank = 0;
    while (rank < 39 && recent[rank] != symbol) ++rank;
    for (int i = rank; i > 0; --i) recent[i] = recent[i - 1];
    recent[0] = symbol;
    ranks[step * streams + stream] = rank;
  }
}
CASE(move_to_front_in_local_list) {
  constexpr int streams = 45'000, length = 24;
  const int* symbols = c.ints_below(streams * length, 40);
  int* ranks = c.zeros<int>(streams * length);
  c.cold([=] { move_to_front<<<(streams + 95) / 96, 96>>>(symbols, ranks, streams, length); });
}

__global__ void price_baskets(const int* items, const float2* catalogue, float* bills, int n) {
  const int basket = thread_index();
  if (basket >= n) return;
  float bill = 0;
  for (int k = 0; k < 6; ++k) {
    const float2 price_and_tax = catalogue[items[basket * 6 + k]];
    bill += price_and_tax.x * (1 + price_and_tax.y);
  }
  bills[basket] = bill;
}
CASE(baskets_from_large_catalogue) {
  constexpr int n = 450'000, products = 14'000'000;
  const int* items = c.ints_below(n * 6, products);
  const float2* catalogue =
      c.array(products, [](size_t i) { return float2{50 * fraction(i), 0.2F}; });
  float* bills = c.zeros<float>(n);
  c.cold([=] { price_baskets<<<(n + 255) / 256, 256>>>(items, catalogue, bills, n); });
}

__global__ void normalise_rows(const int* starts, const float* values, float* shares, int rows) {
  const int row = thread_index();
  if (row >= rows) return;
  const int begin = starts[row], end = starts[row + 1];
  float sum = 1e-6F;
  for (int k = begin; k < end; ++k) sum += values[k];
  for (int k = begin; k < end; ++k) shares[k] = values[k] / sum;
}
CASE(uneven_sparse_rows_to_shares) {
  constexpr int rows = 220'000;
  std::vector<int> offsets(rows + 1);
  for (int row = 0; row < rows; ++row)
    offsets[row + 1] = offsets[row] + (scramble(row) % 64 == 0 ? 150 : 2 + scramble(row) % 19);
  const int* starts = c.array(rows + 1, [&](size_t i) { return offsets[i]; });
  const float* values = c.floats(offsets[rows]);
  float* shares = c.zeros<float>(offsets[rows]);
  c.cold([=] { normalise_rows<<<(rows + 191) / 192, 192>>>(starts, values, shares, rows); });
}

struct Student {
  int id;
  char name[20];
  float marks[5];
  float average;
  int passed;
};
__global__ void grade(Student* students, int n) {
  const int i = thread_index();
  if (i >= n) return;
  float sum = 0;
  for (const float mark : students[i].marks) sum += mark;
  students[i].average = sum / 5;
  students[i].passed = sum >= 200;
}
CASE(grades_in_student_structs) {
  constexpr int n = 2'100'000;
  Student* students = c.array(n, [](size_t i) {
    Student student{};
    student.id = static_cast<int>(i);
    for (int k = 0; k < 5; ++k) student.marks[k] = 100 * fraction(i * 5 + k);
    return student;
  });
  c.cold([=] { grade<<<(n + 1023) / 1024, 1024>>>(students, n); });
}

__global__ void rotate_pairs(float* x, float* y, float cosine, float sine, int n) {
  for (int i = thread_index(); i < n; i += gridDim.x * blockDim.x) {
    const float old_x = x[i], old_y = y[i];
    x[i] = cosine * old_x + sine * old_y;
    y[i] = cosine * old_y - sine * old_x;
  }
}
CASE(plane_rotation_of_two_streams) {
  constexpr int n = 15'000'000;
  float *x = c.floats(n), *y = c.floats(n);
  c.cold([=] { rotate_pairs<<<1024, 256>>>(x, y, 0.8F, 0.6F, n); });
}

__global__ void solve_quadratics(const double* coefficients, double* low, double* high, int n) {
  const int i = thread_index();
  if (i >= n) return;
  const double a = coefficients[i], b = 2.5 * coefficients[n + i], c = coefficients[2 * n + i];
  const double discriminant = b * b - 4 * a * c;
  if (discriminant < 0) {
    low[i] = high[i] = 0;
    return;
  }
  low[i] = (-b - sqrt(discriminant)) / (2 * a);
  high[i] = (-b + sqrt(discriminant)) / (2 * a);
}
CASE(quadratic_roots_in_doubles) {
  constexpr int n = 1'700'000;
  const double* coefficients = doubles(c, 3 * n);
  double *low = c.zeros<double>(n), *high = c.zeros<double>(n);
  c.cold([=] { solve_quadratics<<<(n + 63) / 64, 64>>>(coefficients, low, high, n); });
}

__global__ void symmetrise(const float* matrix, float* result, int n) {
  const int row = thread_index(), column = blockIdx.y * blockDim.y + threadIdx.y;
  if (row < n && column < n)
    result[row * n + column] = 0.5F * (matrix[row * n + column] + matrix[column * n + row]);
}
CASE(symmetrise_with_rows_along_x_warm) {
  constexpr int n = 1400, tiles = (n + 15) / 16;
  const float* matrix = c.floats(n * n);
  float* result = c.zeros<float>(n * n);
  c.warm([=] { symmetrise<<<dim3(tiles, tiles), dim3(16, 16)>>>(matrix, result, n); });
}

__global__ void running_totals(const int* amounts, int* totals, int stretch) {
  const int begin = thread_index() * stretch;
  int total = 0;
  for (int i = begin; i < begin + stretch; ++i) {
    total += amounts[i];
    totals[i] = total;
  }
}
CASE(running_total_of_own_stretch) {
  constexpr int blocks = 400, threads = 32, stretch = 300, n = blocks * threads * stretch;
  const int* amounts = c.ints_below(n, 1000);
  int* totals = c.zeros<int>(n);
  c.cold([=] { running_totals<<<blocks, threads>>>(amounts, totals, stretch); });
}

__global__ void keep_sliding_window(const float* samples, float* spreads, int series, int length) {
  __shared__ float windows[128][16];
  float* window = windows[threadIdx.x];
  const int own = thread_index();
  for (int k = 0; k < 16; ++k) window[k] = 0;
  for (int step = 0; step < length; ++step) {
    window[step % 16] = samples[step * series + own];
    float low = window[0], high = window[0];
    for (int k = 1; k < 16; ++k) {
      low = fminf(low, window[k]);
      high = fmaxf(high, window[k]);
    }
    spreads[step * series + own] = high - low;
  }
}
CASE(ring_buffers_in_clashing_banks) {
  constexpr int series = 600 * 128, length = 40;
  const float* samples = c.floats(series * length);
  float* spreads = c.zeros<float>(series * length);
  c.cold([=] { keep_sliding_window<<<600, 128>>>(samples, spreads, series, length); });
}

__global__ void largest_difference(const float* now, const float* before, float* largest) {
  __shared__ float partial[256];
  const int t = threadIdx.x, i = blockIdx.x * 512 + t;
  partial[t] = fmaxf(fabsf(now[i] - before[i]), fabsf(now[i + 256] - before[i + 256]));
  __syncthreads();
  for (int half = blockDim.x / 2; half > 0; half /= 2) {
    if (t < half) partial[t] = fmaxf(partial[t], partial[t + half]);
    __syncthreads();
  }
  if (t == 0) largest[blockIdx.x] = partial[0];
}
CASE(largest_change_by_halving_tree) {
  constexpr int blocks = 14'000, n = blocks * 512;
  const float* now = c.floats(n);
  const float* before = c.array(n, [](size_t i) { return fraction(i + n); });
  float* largest = c.zeros<float>(blocks);
  c.cold([=] { largest_difference<<<blocks, 256>>>(now, before, largest); });
}

__global__ void sum_by_first_thread(const float* x, float* sums) {
  extern __shared__ float squares[];
  const float value = x[thread_index()];
  squares[threadIdx.x] = value * value;
  __syncthreads();
  if (threadIdx.x != 0) return;
  float sum = 0;
  for (unsigned k = 0; k < blockDim.x; ++k) sum += squares[k];
  sums[blockIdx.x] = sum;
}
CASE(block_sum_by_first_thread_warm) {
  constexpr int blocks = 5000, threads = 640;
  const float* x = c.floats(blocks * threads);
  float* sums = c.zeros<float>(blocks);
  c.warm([=] { sum_by_first_thread<<<blocks, threads, threads * sizeof(float)>>>(x, sums); });
}

__global__ void sum_in_global_memory(int* values, int* sums) {
  int* own = values + blockIdx.x * blockDim.x;
  for (unsigned stride = 1; stride < blockDim.x; stride *= 2) {
    if (threadIdx.x % (2 * stride) == 0) own[threadIdx.x] += own[threadIdx.x + stride];
    __syncthreads();
  }
  if (threadIdx.x == 0) sums[blockIdx.x] = own[0];
}
CASE(neighboured_pairs_in_global_memory) {
  constexpr int blocks = 4096, threads = 512, n = blocks * threads;
  const int* original = c.ints_below(n, 256);
  int *values = c.zeros<int>(n), *sums = c.zeros<int>(blocks);
  c.cold([=] { sum_in_global_memory<<<blocks, threads>>>(values, sums); },
         [=] { must(cudaMemcpy(values, original, n * sizeof(int), cudaMemcpyDeviceToDevice)); });
}
