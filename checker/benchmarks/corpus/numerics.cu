// Kernels from numerical methods and machine learning.
#include "corpus.cuh"

#include <cuda_bf16.h>

namespace {
float* centred(Case& c, size_t n, size_t seed) {
  return c.array(n, [=](size_t i) { return 2 * fraction(i + (seed << 32)) - 1; });
}
__device__ float sigmoid(float x) { return 1 / (1 + expf(-x)); }
}  // namespace

__global__ void lstm_cell(const float* gates, const float* cells, float* new_cells, float* hidden,
                          int width) {
  const int unit = thread_index(), i = blockIdx.y * width + unit;
  const float* gate = gates + blockIdx.y * 4 * width + unit;
  const float cell = sigmoid(gate[width]) * cells[i] + sigmoid(gate[0]) * tanhf(gate[2 * width]);
  new_cells[i] = cell;
  hidden[i] = sigmoid(gate[3 * width]) * tanhf(cell);
}
CASE(lstm_cell_update) {
  constexpr int batch = 1500, width = 1536, n = batch * width;
  const float *gates = centred(c, 4 * n, 1), *cells = centred(c, n, 2);
  float *new_cells = c.zeros<float>(n), *hidden = c.zeros<float>(n);
  c.cold([=] {
    lstm_cell<<<dim3(width / 256, batch), 256>>>(gates, cells, new_cells, hidden, width);
  });
}

__global__ void depthwise(const float* in, const float* filters, float* out, int side,
                          int channels) {
  const int channel = threadIdx.x, x = blockIdx.x, y = blockIdx.y;
  const int image = blockIdx.z * side * side;
  float sum = 0;
  for (int dy = -1; dy <= 1; ++dy)
    for (int dx = -1; dx <= 1; ++dx) {
      if (y + dy < 0 || y + dy >= side || x + dx < 0 || x + dx >= side) continue;
      sum += in[(image + (y + dy) * side + x + dx) * channels + channel] *
             filters[((dy + 1) * 3 + dx + 1) * channels + channel];
    }
  out[(image + y * side + x) * channels + channel] = fminf(fmaxf(sum, 0), 6);
}
CASE(depthwise_3x3_channels_last) {
  constexpr int batch = 24, side = 28, channels = 192, n = batch * side * side * channels;
  const float *in = c.floats(n), *filters = centred(c, 9 * channels, 1);
  float* out = c.zeros<float>(n);
  c.cold(
      [=] { depthwise<<<dim3(side, side, batch), channels>>>(in, filters, out, side, channels); });
}

// Each word holds eight weights, and each run of 128 weights shares a scale.
__global__ void four_bit_matvec(const unsigned* __restrict__ weights,
                                const float* __restrict__ scales, const float4* __restrict__ x,
                                float* y, int words) {
  const int row = thread_index() / 32, lane = threadIdx.x % 32;
  float sum = 0;
  for (int word = lane; word < words; word += 32) {
    const unsigned packed = weights[row * words + word];
    const float4 low = x[2 * word], high = x[2 * word + 1];
    const float inputs[8] = {low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w};
    float part = 0;
    for (int k = 0; k < 8; ++k) part += (static_cast<int>(packed >> 4 * k & 15) - 8) * inputs[k];
    sum += part * scales[(row * words + word) / 16];
  }
  sum = warp_sum(sum);
  if (lane == 0) y[row] = sum;
}
CASE(matvec_of_four_bit_weights) {
  constexpr int rows = 14'336, words = 4096 / 8;
  const unsigned* weights = c.array(rows * words, scramble);
  const float* scales = c.floats(rows * words / 16);
  const auto* x = reinterpret_cast<const float4*>(centred(c, 8 * words, 1));
  float* y = c.zeros<float>(rows);
  c.cold([=] { four_bit_matvec<<<rows / 4, 128>>>(weights, scales, x, y, words); });
}

__global__ void softmax_gradient(const __nv_bfloat162* outputs, const __nv_bfloat162* upstream,
                                 __nv_bfloat162* gradient, int pairs) {
  __shared__ float of_warp[8];
  const int base = blockIdx.x * pairs;
  float dot = 0;
  for (int i = threadIdx.x; i < pairs; i += blockDim.x) {
    const float2 p = __bfloat1622float2(outputs[base + i]),
                 g = __bfloat1622float2(upstream[base + i]);
    dot += p.x * g.x + p.y * g.y;
  }
  dot = warp_sum(dot);
  if (threadIdx.x % 32 == 0) of_warp[threadIdx.x / 32] = dot;
  __syncthreads();
  dot = 0;
  for (const float part : of_warp) dot += part;
  for (int i = threadIdx.x; i < pairs; i += blockDim.x) {
    const float2 p = __bfloat1622float2(outputs[base + i]),
                 g = __bfloat1622float2(upstream[base + i]);
    gradient[base + i] = __floats2bfloat162_rn(p.x * (g.x - dot), p.y * (g.y - dot));
  }
}
CASE(softmax_backward_bfloat16) {
  constexpr int rows = 6000, pairs = 2048, n = rows * pairs;
  const auto make = [](size_t i) {
    return __floats2bfloat162_rn(fraction(2 * i) / pairs, fraction(2 * i + 1) / pairs);
  };
  const __nv_bfloat162 *outputs = c.array(n, make), *upstream = c.array(n, make);
  auto* gradient = c.zeros<__nv_bfloat162>(n);
  c.cold([=] { softmax_gradient<<<rows, 256>>>(outputs, upstream, gradient, pairs); });
}

// The trees are complete, so the children of node k are 2k and 2k + 1.
__global__ void predict(const float* samples, const int* features, const float* values,
                        float* scores, int trees, int width, int n) {
  constexpr int first_leaf = 256;
  const int i = thread_index();
  if (i >= n) return;
  float score = 0;
  for (int tree = 0; tree < trees; ++tree) {
    const int base = tree * 2 * first_leaf;
    int node = 1;
    while (node < first_leaf)
      node = 2 * node + (samples[i * width + features[base + node]] > values[base + node]);
    score += values[base + node];
  }
  scores[i] = sigmoid(score / trees);
}
CASE(boosted_trees_inference) {
  constexpr int n = 70'000, trees = 50, width = 28;
  const float *samples = centred(c, n * width, 1), *values = centred(c, trees * 512, 2);
  const int* features =
      c.array(trees * 512, [](size_t i) { return static_cast<int>(scramble(i) % width); });
  float* scores = c.zeros<float>(n);
  c.cold([=] {
    predict<<<(n + 127) / 128, 128>>>(samples, features, values, scores, trees, width, n);
  });
}

__global__ void rbf_matrix(const float* points, float* gram, int n, int dimensions) {
  __shared__ float left[64][17], right[64][17];
  const int x = threadIdx.x, y = threadIdx.y;
  float distances[4][4] = {};
  for (int start = 0; start < dimensions; start += 16) {
    for (int row = y; row < 64; row += 16) {
      left[row][x] = points[(blockIdx.y * 64 + row) * dimensions + start + x];
      right[row][x] = points[(blockIdx.x * 64 + row) * dimensions + start + x];
    }
    __syncthreads();
    for (int k = 0; k < 16; ++k)
      for (int i = 0; i < 4; ++i)
        for (int j = 0; j < 4; ++j) {
          const float gap = left[y + 16 * i][k] - right[x + 16 * j][k];
          distances[i][j] += gap * gap;
        }
    __syncthreads();
  }
  for (int i = 0; i < 4; ++i)
    for (int j = 0; j < 4; ++j)
      gram[(blockIdx.y * 64 + y + 16 * i) * n + blockIdx.x * 64 + x + 16 * j] =
          __expf(-distances[i][j] / dimensions);
}
CASE(rbf_gram_matrix_tiled) {
  constexpr int n = 2304, dimensions = 64;
  const float* points = c.floats(n * dimensions);
  float* gram = c.zeros<float>(n * n);
  c.cold([=] { rbf_matrix<<<dim3(n / 64, n / 64), dim3(16, 16)>>>(points, gram, n, dimensions); });
}

__global__ void eliminate(double* matrix, int pivot, int n) {
  const int column = pivot + 1 + thread_index();
  const int row = pivot + 1 + blockIdx.y * blockDim.y + threadIdx.y;
  if (row >= n || column >= n) return;
  const double factor = matrix[row * n + pivot] / matrix[pivot * n + pivot];
  matrix[row * n + column] -= factor * matrix[pivot * n + column];
}
CASE(gaussian_elimination_step) {
  constexpr int n = 3700, pivot = 150, tiles = (n - pivot - 1 + 31) / 32;
  double* matrix =
      c.array(n * n, [](size_t i) { return fraction(i) + (i % (n + 1) == 0 ? 1.0 * n : 0); });
  c.cold([=] { eliminate<<<dim3(tiles, tiles), dim3(32, 32)>>>(matrix, pivot, n); });
}

__global__ void clenshaw(const double* coefficients, const double* x, double* y, int degree,
                         int n) {
  const int i = thread_index();
  if (i >= n) return;
  const double t = 2 * x[i] - 1;
  double next = 0, after = 0;
  for (int k = degree; k > 0; --k) {
    const double term = coefficients[k] + 2 * t * next - after;
    after = next;
    next = term;
  }
  y[i] = coefficients[0] + t * next - after;
}
CASE(chebyshev_series_of_doubles_warm) {
  constexpr int n = 900'000, degree = 180;
  const double *coefficients = c.doubles(degree + 1), *x = c.doubles(n);
  double* y = c.zeros<double>(n);
  c.warm([=] { clenshaw<<<(n + 319) / 320, 320>>>(coefficients, x, y, degree, n); });
}

__global__ void power_iteration(const float* matrices, float* eigenvalues, int steps) {
  __shared__ float vector[32];
  const int lane = threadIdx.x;
  float row[32];
  for (int k = 0; k < 32; ++k) row[k] = matrices[(blockIdx.x * 32 + k) * 32 + lane];
  float element = 1, length = 0;
  for (int step = 0; step < steps; ++step) {
    vector[lane] = element;
    __syncwarp();
    float sum = 0;
    for (int k = 0; k < 32; ++k) sum += row[k] * vector[k];
    __syncwarp();
    length = sqrtf(warp_sum(sum * sum));
    element = sum / length;
  }
  if (lane == 0) eigenvalues[blockIdx.x] = length;
}
CASE(power_iteration_warp_per_matrix) {
  constexpr int count = 7000;
  const float* matrices = c.floats(count * 32 * 32);
  float* eigenvalues = c.zeros<float>(count);
  c.cold([=] { power_iteration<<<count, 32>>>(matrices, eigenvalues, 30); });
}

__global__ void selective_scan(const float* __restrict__ x, const float* __restrict__ rates,
                               const float* __restrict__ mixes, float* __restrict__ y, int length,
                               int channels) {
  constexpr int order = 8;
  const int channel = thread_index();
  float state[order] = {}, rate[order];
  for (int k = 0; k < order; ++k) rate[k] = -rates[k * channels + channel];
  for (int t = 0; t < length; ++t) {
    const int token = blockIdx.y * length + t;
    const float input = x[token * channels + channel], step = log1pf(__expf(input));
    float output = 0;
    for (int k = 0; k < order; ++k) {
      state[k] = state[k] * __expf(step * rate[k]) + step * input;
      output += state[k] * mixes[token * order + k];
    }
    y[token * channels + channel] = output;
  }
}
CASE(state_space_recurrence) {
  constexpr int batch = 8, length = 256, channels = 1536, n = batch * length * channels;
  const float *x = centred(c, n, 1), *rates = c.floats(8 * channels);
  const float* mixes = centred(c, batch * length * 8, 2);
  float* y = c.zeros<float>(n);
  c.cold([=] {
    selective_scan<<<dim3(channels / 64, batch), 64>>>(x, rates, mixes, y, length, channels);
  });
}

__global__ void rating_errors(const float* users, const float* films, const int2* pairs,
                              const float* ratings, float* errors, int rank, int n) {
  const int i = thread_index();
  if (i >= n) return;
  const int2 pair = pairs[i];
  float guess = 0;
  for (int k = 0; k < rank; ++k) guess += users[pair.x * rank + k] * films[pair.y * rank + k];
  errors[i] = ratings[i] - guess;
}
CASE(matrix_factorisation_errors) {
  constexpr int n = 350'000, user_count = 140'000, film_count = 18'000, rank = 40;
  const float *users = centred(c, user_count * rank, 1), *films = centred(c, film_count * rank, 2);
  const int2* pairs = c.array(n, [](size_t i) {
    const float popularity = fraction(i + n);
    return int2{static_cast<int>(scramble(i) % user_count),
                static_cast<int>(popularity * popularity * (film_count - 1))};
  });
  const float* ratings = c.floats(n);
  float* errors = c.zeros<float>(n);
  c.cold([=] {
    rating_errors<<<(n + 255) / 256, 256>>>(users, films, pairs, ratings, errors, rank, n);
  });
}

// Full weighting: the fine grid has 2 * side + 1 points along each edge.
__global__ void restrict_grid(const double* fine, double* coarse, int side) {
  const int x = thread_index(), y = blockIdx.y * blockDim.y + threadIdx.y, pitch = 2 * side + 1;
  if (x >= side || y >= side) return;
  const double* at = fine + (2 * y + 1) * pitch + 2 * x + 1;
  const double edges = at[-1] + at[1] + at[-pitch] + at[pitch];
  const double corners = at[-pitch - 1] + at[-pitch + 1] + at[pitch - 1] + at[pitch + 1];
  coarse[y * side + x] = (4 * at[0] + 2 * edges + corners) / 16;
}
CASE(multigrid_restriction) {
  constexpr int side = 2047;
  const double* fine = c.doubles((2 * side + 1) * (2 * side + 1));
  double* coarse = c.zeros<double>(side * side);
  c.cold([=] { restrict_grid<<<dim3(128, 256), dim3(16, 8)>>>(fine, coarse, side); });
}
