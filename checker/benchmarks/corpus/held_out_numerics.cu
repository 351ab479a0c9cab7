// Held-out kernels from numerical methods and machine learning.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <mma.h>

#include <cmath>

#include "corpus.cuh"

namespace {
float* centred(Case& c, size_t n) {
  return c.array(n, [=](size_t i) { return fraction(i + n) - 0.5F; });
}
double* doubles(Case& c, size_t n) {
  return c.array(n, [=](size_t i) { return fraction(i + n) - 0.5; });
}
}  // namespace

__global__ void group_norm(const float* x, float* y, int size) {
  x += blockIdx.x * size;
  y += blockIdx.x * size;
  float sum = 0, squares = 0;
  for (int i = threadIdx.x; i < size; i += blockDim.x) {
    sum += x[i];
    squares += x[i] * x[i];
  }
  const float mean = block_sum(sum) / size;
  const float scale = rsqrtf(block_sum(squares) / size - mean * mean + 1e-5F);
  for (int i = threadIdx.x; i < size; i += blockDim.x) {
    const float normal = (x[i] - mean) * scale;
    y[i] = normal / (1 + __expf(-normal));
  }
}
CASE(group_norm_and_silu) {
  constexpr int groups = 256, size = 10 * 64 * 64;
  const float* x = c.floats(groups * size);
  float* y = c.zeros<float>(groups * size);
  c.cold([=] { group_norm<<<groups, 1024>>>(x, y, size); });
}

__global__ void route_tokens(const float* logits, int2* experts, float2* weights) {
  const int token = thread_index() / 32, lane = threadIdx.x % 32;
  float own[2] = {logits[token * 64 + lane], logits[token * 64 + 32 + lane]};
  int chosen[2];
  float scores[2];
  for (int pick = 0; pick < 2; ++pick) {
    float best = fmaxf(own[0], own[1]);
    int expert = own[1] > own[0] ? lane + 32 : lane;
    for (int step = 16; step > 0; step /= 2) {
      const float other = __shfl_xor_sync(~0U, best, step);
      const int other_expert = __shfl_xor_sync(~0U, expert, step);
      if (other > best || (other == best && other_expert < expert)) {
        best = other;
        expert = other_expert;
      }
    }
    chosen[pick] = expert;
    scores[pick] = best;
    if (expert == lane) own[0] = -INFINITY;
    if (expert == lane + 32) own[1] = -INFINITY;
  }
  if (lane != 0) return;
  const float first = 1 / (1 + expf(scores[1] - scores[0]));
  experts[token] = {chosen[0], chosen[1]};
  weights[token] = {first, 1 - first};
}
CASE(route_tokens_to_two_experts) {
  constexpr int tokens = 98'304;
  const float* logits = centred(c, tokens * 64);
  int2* experts = c.zeros<int2>(tokens);
  float2* weights = c.zeros<float2>(tokens);
  c.cold([=] { route_tokens<<<tokens / 4, 128>>>(logits, experts, weights); });
}

__global__ void manhattan_distances(const float* points, float* distances, int n, int features) {
  __shared__ float left[16][65], right[16][65];
  const int x = threadIdx.x, y = threadIdx.y, top = blockIdx.y * 64, side = blockIdx.x * 64;
  float sums[4][4] = {};
  for (int start = 0; start < features; start += 16) {
    for (int row = y; row < 64; row += 16) {
      left[x][row] = points[(top + row) * features + start + x];
      right[x][row] = points[(side + row) * features + start + x];
    }
    __syncthreads();
    for (int k = 0; k < 16; ++k)
      for (int i = 0; i < 4; ++i)
        for (int j = 0; j < 4; ++j) sums[i][j] += fabsf(left[k][y + 16 * i] - right[k][x + 16 * j]);
    __syncthreads();
  }
  for (int i = 0; i < 4; ++i)
    for (int j = 0; j < 4; ++j) distances[(top + y + 16 * i) * n + side + x + 16 * j] = sums[i][j];
}
CASE(manhattan_distances_in_register_tiles) {
  constexpr int n = 1536, features = 96;
  const float* points = c.floats(n * features);
  float* distances = c.zeros<float>(n * n);
  const dim3 grid(n / 64, n / 64), block(16, 16);
  c.cold([=] { manhattan_distances<<<grid, block>>>(points, distances, n, features); });
}

__global__ void conjugate_gradient_update(const double* __restrict__ direction,
                                          const double* __restrict__ product,
                                          double* __restrict__ solution,
                                          double* __restrict__ residual, double* norm, double step,
                                          int n) {
  double squares = 0;
  for (int i = thread_index(); i < n; i += gridDim.x * blockDim.x) {
    solution[i] += step * direction[i];
    const double left = residual[i] - step * product[i];
    residual[i] = left;
    squares += left * left;
  }
  squares = block_sum(squares);
  if (threadIdx.x == 0) atomicAdd(norm, squares);
}
CASE(conjugate_gradient_fused_update) {
  constexpr int n = 5'000'000;
  const double *direction = doubles(c, n), *product = doubles(c, n);
  double *solution = doubles(c, n), *residual = doubles(c, n), *norm = c.zeros<double>(1);
  c.cold(
      [=] {
        conjugate_gradient_update<<<528, 384>>>(direction, product, solution, residual, norm, 0.01,
                                                n);
      },
      fill_bytes(norm, sizeof(double)));
}

// The matrices are stored by columns, so that a warp reads each column together.
__global__ void substitute_forward(const double* matrices, const double* sides, double* solutions) {
  const double* lower = matrices + blockIdx.x * 32 * 32;
  const int row = threadIdx.x;
  double x = sides[thread_index()];
  for (int column = 0; column < 32; ++column) {
    const double entry = row >= column ? lower[column * 32 + row] : 0;
    if (row == column) x /= entry;
    const double known = __shfl_sync(~0U, x, column);
    if (row > column) x -= entry * known;
  }
  solutions[thread_index()] = x;
}
CASE(triangular_solves_warp_per_system) {
  constexpr int systems = 6000;
  const double* matrices = c.array(
      systems * 1024, [](size_t i) { return fraction(i) + (i % 1024 % 33 == 0 ? 8.0 : 0.0); });
  const double* sides = doubles(c, systems * 32);
  double* solutions = c.zeros<double>(systems * 32);
  c.cold([=] { substitute_forward<<<systems, 32>>>(matrices, sides, solutions); });
}

__global__ void drop_and_add(const __half2* x, const __half2* skip, __half2* y, uchar2* mask,
                             int pairs) {
  const int i = thread_index();
  if (i >= pairs) return;
  const unsigned random = scramble(i);
  const bool keep_low = (random & 0xFFFF) >= 6554, keep_high = random >> 16 >= 6554;
  const __half2 scale = __floats2half2_rn(keep_low ? 1 / 0.9F : 0, keep_high ? 1 / 0.9F : 0);
  y[i] = __hfma2(x[i], scale, skip[i]);
  mask[i] = make_uchar2(keep_low, keep_high);
}
CASE(dropout_and_residual_of_halves) {
  constexpr int pairs = 4096 * 2048;
  const auto make = [](size_t i) { return __floats2half2_rn(fraction(i), -fraction(i + 1)); };
  const __half2 *x = c.array(pairs, make), *skip = c.array(pairs, make);
  __half2* y = c.zeros<__half2>(pairs);
  uchar2* mask = c.zeros<uchar2>(pairs);
  c.cold([=] { drop_and_add<<<pairs / 512, 512>>>(x, skip, y, mask, pairs); });
}

__global__ void logistic_gradient(const float* samples, const float* labels, const float* weights,
                                  float* gradient, int n) {
  constexpr int features = 28;
  float sums[features] = {};
  for (int i = thread_index(); i < n; i += gridDim.x * blockDim.x) {
    const float* sample = samples + i * features;
    float score = 0;
    for (int k = 0; k < features; ++k) score += weights[k] * sample[k];
    const float error = 1 / (1 + expf(-score)) - labels[i];
    for (int k = 0; k < features; ++k) sums[k] += error * sample[k];
  }
#pragma unroll
  for (int k = 0; k < features; ++k) {
    const float sum = warp_sum(sums[k]);
    if (threadIdx.x % 32 == 0) atomicAdd(&gradient[k], sum);
  }
}
CASE(logistic_regression_gradient) {
  constexpr int n = 600'000;
  const float *samples = centred(c, n * 28), *weights = centred(c, 28);
  const float* labels = c.array(n, [](size_t i) { return static_cast<float>(scramble(i) % 2); });
  float* gradient = c.zeros<float>(28);
  c.cold([=] { logistic_gradient<<<240, 160>>>(samples, labels, weights, gradient, n); },
         fill_bytes(gradient, 28 * sizeof(float)));
}

__global__ void interpolate(const double* nodes, const double* values, const double* queries,
                            double* results, int degree) {
  const double x = queries[thread_index()];
  double numerator = 0, denominator = 0;
  for (int k = 0; k <= degree; ++k) {
    if (x == nodes[k]) {
      results[thread_index()] = values[k];
      return;
    }
    const double weight = (k % 2 == 0 ? 1.0 : -1.0) * (k == 0 || k == degree ? 0.5 : 1.0);
    const double term = weight / (x - nodes[k]);
    numerator += term * values[k];
    denominator += term;
  }
  results[thread_index()] = numerator / denominator;
}
CASE(barycentric_interpolation_warm) {
  constexpr int n = 1100 * 224, degree = 48;
  const double* nodes = c.array(degree + 1, [](size_t k) { return std::cos(M_PI * k / degree); });
  const double *values = doubles(c, degree + 1), *queries = doubles(c, n);
  double* results = c.zeros<double>(n);
  c.warm([=] { interpolate<<<1100, 224>>>(nodes, values, queries, results, degree); });
}

__global__ void hadamard_transform(const float* x, float* y) {
  __shared__ float row[2048];
  const int t = threadIdx.x, start = blockIdx.x * 2048;
  for (int i = t; i < 2048; i += 512) row[i] = x[start + i];
  __syncthreads();
  for (int span = 1; span < 2048; span *= 2) {
    for (int pair = t; pair < 1024; pair += 512) {
      const int low = 2 * pair - (pair & (span - 1));
      const float a = row[low], b = row[low + span];
      row[low] = a + b;
      row[low + span] = a - b;
    }
    __syncthreads();
  }
  for (int i = t; i < 2048; i += 512) y[start + i] = row[i] * rsqrtf(2048);
}
CASE(hadamard_transform_of_rows) {
  constexpr int rows = 2200;
  const float* x = centred(c, rows * 2048);
  float* y = c.zeros<float>(rows * 2048);
  c.cold([=] { hadamard_transform<<<rows, 512>>>(x, y); });
}

__global__ void multiply_heads(const __nv_bfloat16* a, const __nv_bfloat16* b, float* products) {
  namespace wmma = nvcuda::wmma;
  __shared__ __align__(32) __nv_bfloat16 left[64][72], right[64][72];
  const int start = blockIdx.x * 4096, top = threadIdx.x / 32 * 16;
  for (int i = threadIdx.x * 8; i < 4096; i += 128 * 8) {
    *reinterpret_cast<int4*>(&left[i / 64][i % 64]) = *reinterpret_cast<const int4*>(a + start + i);
    *reinterpret_cast<int4*>(&right[i / 64][i % 64]) =
        *reinterpret_cast<const int4*>(b + start + i);
  }
  __syncthreads();
  for (int side = 0; side < 64; side += 16) {
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> sum;
    wmma::fill_fragment(sum, 0.0F);
    for (int k = 0; k < 64; k += 16) {
      wmma::fragment<wmma::matrix_a, 16, 16, 16, __nv_bfloat16, wmma::row_major> rows;
      wmma::fragment<wmma::matrix_b, 16, 16, 16, __nv_bfloat16, wmma::row_major> columns;
      wmma::load_matrix_sync(rows, &left[top][k], 72);
      wmma::load_matrix_sync(columns, &right[k][side], 72);
      wmma::mma_sync(sum, rows, columns, sum);
    }
    wmma::store_matrix_sync(products + start + top * 64 + side, sum, 64, wmma::mem_row_major);
  }
}
CASE(batched_head_products_bfloat16) {
  constexpr int heads = 1800, n = heads * 4096;
  const auto make = [](size_t i) { return __float2bfloat16(fraction(i) - 0.5F); };
  const __nv_bfloat16 *a = c.array(n, make), *b = c.array(n, make);
  float* products = c.zeros<float>(n);
  c.cold([=] { multiply_heads<<<heads, 128>>>(a, b, products); });
}

__global__ void viterbi(const float* transitions, const float* emissions, unsigned char* parents,
                        float* finals, int steps) {
  __shared__ float scores[2][64];
  const int state = threadIdx.x;
  scores[0][state] = 0;
  __syncthreads();
  for (int step = 0; step < steps; ++step) {
    float best = -INFINITY;
    int parent = 0;
    for (int from = 0; from < 64; ++from) {
      const float score = scores[step % 2][from] + transitions[from * 64 + state];
      if (score > best) {
        best = score;
        parent = from;
      }
    }
    const int at = (blockIdx.x * steps + step) * 64 + state;
    scores[(step + 1) % 2][state] = best + emissions[at];
    parents[at] = static_cast<unsigned char>(parent);
    __syncthreads();
  }
  finals[thread_index()] = scores[steps % 2][state];
}
CASE(viterbi_block_per_sequence) {
  constexpr int sequences = 200, steps = 70, n = sequences * steps * 64;
  const float *transitions = centred(c, 64 * 64), *emissions = centred(c, n);
  auto* parents = c.zeros<unsigned char>(n);
  float* finals = c.zeros<float>(sequences * 64);
  c.cold([=] { viterbi<<<sequences, 64>>>(transitions, emissions, parents, finals, steps); });
}

__global__ void winograd_inputs(const float* images, float* transformed, int side, int tiles) {
  const int tile = thread_index(), across = side / 2;
  if (tile >= tiles) return;
  const float* image = images + tile / (across * across) * side * side;
  const int top = tile / across % across * 2 - 1, left = tile % across * 2 - 1;
  float mixed[4][4];
  for (int j = 0; j < 4; ++j) {
    float column[4];
    for (int i = 0; i < 4; ++i) {
      const int y = top + i, x = left + j;
      column[i] = y >= 0 && y < side && x >= 0 && x < side ? image[y * side + x] : 0;
    }
    mixed[0][j] = column[0] - column[2];
    mixed[1][j] = column[1] + column[2];
    mixed[2][j] = column[2] - column[1];
    mixed[3][j] = column[1] - column[3];
  }
  for (int i = 0; i < 4; ++i) {
    float* out = transformed + 4 * i * tiles + tile;
    out[0] = mixed[i][0] - mixed[i][2];
    out[tiles] = mixed[i][1] + mixed[i][2];
    out[2 * tiles] = mixed[i][2] - mixed[i][1];
    out[3 * tiles] = mixed[i][1] - mixed[i][3];
  }
}
CASE(winograd_input_transform) {
  constexpr int planes = 32 * 64, side = 56, tiles = planes * side * side / 4;
  const float* images = c.floats(planes * side * side);
  float* transformed = c.zeros<float>(16 * tiles);
  c.cold([=] { winograd_inputs<<<(tiles + 255) / 256, 256>>>(images, transformed, side, tiles); });
}

// Counts the eigenvalues of a symmetric tridiagonal matrix that lie below each shift.
__global__ void sturm_counts(const float* diagonal, const float* beside, int* counts, int order) {
  const float shift = -1.5F + 3.0F * thread_index() / (gridDim.x * blockDim.x);
  float pivot = diagonal[0] - shift;
  int count = pivot < 0;
  for (int k = 1; k < order; ++k) {
    if (fabsf(pivot) < 1e-20F) pivot = 1e-20F;
    pivot = diagonal[k] - shift - beside[k - 1] * beside[k - 1] / pivot;
    count += pivot < 0;
  }
  counts[thread_index()] = count;
}
CASE(sturm_sequence_counts_warm) {
  constexpr int order = 1500, blocks = 48, threads = 128;
  const float *diagonal = centred(c, order), *beside = centred(c, order - 1);
  int* counts = c.zeros<int>(blocks * threads);
  c.warm([=] { sturm_counts<<<blocks, threads>>>(diagonal, beside, counts, order); });
}

__global__ void upsample_backward(const float* gradient, float* source_gradient, int side) {
  const int x = thread_index(), y = blockIdx.y * blockDim.y + threadIdx.y, large = 2 * side;
  const float value = gradient[(blockIdx.z * large + y) * large + x];
  const float source_x = fmaxf(0.5F * x - 0.25F, 0), source_y = fmaxf(0.5F * y - 0.25F, 0);
  const int left = static_cast<int>(source_x), top = static_cast<int>(source_y);
  const int right = min(left + 1, side - 1), bottom = min(top + 1, side - 1);
  const float across = source_x - left, down = source_y - top;
  float* plane = source_gradient + blockIdx.z * side * side;
  atomicAdd(&plane[top * side + left], value * (1 - across) * (1 - down));
  atomicAdd(&plane[top * side + right], value * across * (1 - down));
  atomicAdd(&plane[bottom * side + left], value * (1 - across) * down);
  atomicAdd(&plane[bottom * side + right], value * across * down);
}
CASE(bilinear_upsampling_backward) {
  constexpr int planes = 192, side = 64, n = planes * side * side;
  const float* gradient = centred(c, 4 * n);
  float* source_gradient = c.zeros<float>(n);
  const dim3 grid(2 * side / 32, 2 * side / 8, planes), block(32, 8);
  c.cold([=] { upsample_backward<<<grid, block>>>(gradient, source_gradient, side); },
         fill_bytes(source_gradient, n * sizeof(float)));
}
