// Matrix products. Matrices are row-major: a is m by k, b is k by n, and out is m by n.
#include <cuda_fp16.h>
#include <cuda_pipeline.h>
#include <mma.h>

#include "corpus.cuh"

namespace wmma = nvcuda::wmma;

template <bool coalesced>
__global__ void naive(const float* a, const float* b, float* out, int n) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  const int row = coalesced ? y : x;
  const int column = coalesced ? x : y;
  if (row >= n || column >= n) return;
  float sum = 0;
  for (int i = 0; i < n; ++i) sum += a[row * n + i] * b[i * n + column];
  out[row * n + column] = sum;
}

CASE(product_naive_coalesced) {
  constexpr int n = 420;
  const float* a = c.floats(n * n);
  const float* b = c.floats(n * n);
  float* out = c.zeros<float>(n * n);
  c.cold([=] { naive<true><<<dim3((n + 15) / 16, (n + 15) / 16), dim3(16, 16)>>>(a, b, out, n); });
}

CASE(product_naive_uncoalesced) {
  constexpr int n = 256;
  const float* a = c.floats(n * n);
  const float* b = c.floats(n * n);
  float* out = c.zeros<float>(n * n);
  c.warm([=] { naive<false><<<dim3(n / 32, n / 32), dim3(32, 32)>>>(a, b, out, n); });
}

template <class T, int tile>
__global__ void tiled(const T* a, const T* b, T* out, int m, int n, int k) {
  __shared__ T left[tile][tile];
  __shared__ T right[tile][tile];
  const int x = threadIdx.x;
  const int y = threadIdx.y;
  const int row = blockIdx.y * tile + y;
  const int column = blockIdx.x * tile + x;
  T sum = 0;
  for (int start = 0; start < k; start += tile) {
    left[y][x] = row < m && start + x < k ? a[row * k + start + x] : 0;
    right[y][x] = column < n && start + y < k ? b[(start + y) * n + column] : 0;
    __syncthreads();
    for (int i = 0; i < tile; ++i) sum += left[y][i] * right[i][x];
    __syncthreads();
  }
  if (row < m && column < n) out[row * n + column] = sum;
}

CASE(product_shared_tiles) {
  constexpr int m = 600, n = 500, k = 350;
  const float* a = c.floats(m * k);
  const float* b = c.floats(k * n);
  float* out = c.zeros<float>(m * n);
  const dim3 grid((n + 31) / 32, (m + 31) / 32);
  c.cold([=] { tiled<float, 32><<<grid, dim3(32, 32)>>>(a, b, out, m, n, k); });
}

CASE(product_double_tiles) {
  constexpr int n = 432;
  const auto make = [](std::size_t i) { return static_cast<double>(fraction(i)); };
  const double* a = c.array(n * n, make);
  const double* b = c.array(n * n, make);
  double* out = c.zeros<double>(n * n);
  c.cold([=] { tiled<double, 16><<<dim3(n / 16, n / 16), dim3(16, 16)>>>(a, b, out, n, n, n); });
}

// 256 threads, each with a square of `side` by `side` sums.
template <int side, int depth>
__global__ void register_tiles(const float* a, const float* b, float* out, int n, int k) {
  constexpr int tile = 16 * side;
  __shared__ float left[depth][tile];
  __shared__ float right[depth][tile];
  const int x = threadIdx.x % 16 * side;
  const int y = threadIdx.x / 16 * side;
  a += blockIdx.y * tile * k;
  b += blockIdx.x * tile;
  float sums[side][side] = {};
  for (int start = 0; start < k; start += depth) {
    for (int i = threadIdx.x; i < tile * depth; i += 256) {
      left[i % depth][i / depth] = a[i / depth * k + start + i % depth];
      right[i / tile][i % tile] = b[(start + i / tile) * n + i % tile];
    }
    __syncthreads();
#pragma unroll
    for (int d = 0; d < depth; ++d)
      for (int i = 0; i < side; ++i)
        for (int j = 0; j < side; ++j) sums[i][j] += left[d][y + i] * right[d][x + j];
    __syncthreads();
  }
  out += (blockIdx.y * tile + y) * n + blockIdx.x * tile + x;
  for (int i = 0; i < side; ++i)
    for (int j = 0; j < side; ++j) out[i * n + j] = sums[i][j];
}

CASE(product_register_tiles_8x8) {
  constexpr int m = 1408, n = 1536, k = 192;
  const float* a = c.floats(m * k);
  const float* b = c.floats(k * n);
  float* out = c.zeros<float>(m * n);
  c.cold([=] { register_tiles<8, 8><<<dim3(n / 128, m / 128), 256>>>(a, b, out, n, k); });
}

__global__ void product_per_thread(const float* a, const float* b, float* out, int count) {
  const int matrix = blockIdx.x * blockDim.x + threadIdx.x;
  if (matrix >= count) return;
  const int base = matrix * 9;
  for (int i = 0; i < 3; ++i)
    for (int j = 0; j < 3; ++j) {
      float sum = 0;
      for (int d = 0; d < 3; ++d) sum += a[base + i * 3 + d] * b[base + d * 3 + j];
      out[base + i * 3 + j] = sum;
    }
}

CASE(product_batched_3x3) {
  constexpr int count = 400'000;
  const float* a = c.floats(count * 9);
  const float* b = c.floats(count * 9);
  float* out = c.zeros<float>(count * 9);
  c.cold([=] { product_per_thread<<<(count + 127) / 128, 128>>>(a, b, out, count); });
}

// A thread for each query, with a running softmax over tiles of keys.
__global__ void attention(const float* q, const float* k, const float* v, float* out, int length) {
  constexpr int width = 32, tile = 32;
  __shared__ float keys[tile * width];
  __shared__ float values[tile * width];
  const int head = blockIdx.y * length * width;
  const int row = head + (blockIdx.x * blockDim.x + threadIdx.x) * width;
  float query[width];
  float sums[width] = {};
  for (int d = 0; d < width; ++d) query[d] = q[row + d] * rsqrtf(width);
  float highest = -1e30F;
  float total = 0;
  for (int start = 0; start < length; start += tile) {
    for (int i = threadIdx.x; i < tile * width; i += blockDim.x) {
      keys[i] = k[head + start * width + i];
      values[i] = v[head + start * width + i];
    }
    __syncthreads();
    for (int j = 0; j < tile; ++j) {
      float score = 0;
      for (int d = 0; d < width; ++d) score += query[d] * keys[j * width + d];
      const float next = fmaxf(highest, score);
      const float fade = __expf(highest - next);
      const float weight = __expf(score - next);
      for (int d = 0; d < width; ++d) sums[d] = sums[d] * fade + weight * values[j * width + d];
      total = total * fade + weight;
      highest = next;
    }
    __syncthreads();
  }
  for (int d = 0; d < width; ++d) out[row + d] = sums[d] / total;
}

CASE(product_attention) {
  constexpr int heads = 48, length = 256, count = heads * length * 32;
  const float* q = c.floats(count);
  const float* k = c.floats(count);
  const float* v = c.floats(count);
  float* out = c.zeros<float>(count);
  c.cold([=] { attention<<<dim3(length / 64, heads), 64>>>(q, k, v, out, length); });
}

half* halves(Case& c, std::size_t count) {
  return c.array(count, [](std::size_t i) { return __float2half(fraction(i) - 0.5F); });
}

using Left = wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major>;
using Right = wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major>;
using Sums = wmma::fragment<wmma::accumulator, 16, 16, 16, float>;

__global__ void wmma_global(const half* a, const half* b, float* out, int n, int k) {
  const int row = (blockIdx.y * blockDim.y + threadIdx.y) * 16;
  const int column = (blockIdx.x * blockDim.x + threadIdx.x) / 32 * 16;
  Left left;
  Right right;
  Sums sums;
  wmma::fill_fragment(sums, 0);
  for (int i = 0; i < k; i += 16) {
    wmma::load_matrix_sync(left, a + row * k + i, k);
    wmma::load_matrix_sync(right, b + i * n + column, n);
    wmma::mma_sync(sums, left, right, sums);
  }
  wmma::store_matrix_sync(out + row * n + column, sums, n, wmma::mem_row_major);
}

CASE(tensor_wmma_global) {
  constexpr int n = 832;
  const half* a = halves(c, n * n);
  const half* b = halves(c, n * n);
  float* out = c.zeros<float>(n * n);
  c.cold([=] { wmma_global<<<dim3(n / 64, n / 64), dim3(128, 4)>>>(a, b, out, n, n); });
}

// Four warps, each with a quarter of a 64 by 64 tile.
__global__ void wmma_shared(const half* a, const half* b, float* out, int n, int k) {
  __shared__ __align__(32) half left[64][40];
  __shared__ __align__(32) half right[32][72];
  const int y = threadIdx.x / 64 * 32;
  const int x = threadIdx.x / 32 % 2 * 32;
  a += blockIdx.y * 64 * k;
  b += blockIdx.x * 64;
  Sums sums[2][2];
  for (auto& pair : sums)
    for (Sums& sum : pair) wmma::fill_fragment(sum, 0);
  for (int start = 0; start < k; start += 32) {
    for (int i = threadIdx.x * 8; i < 64 * 32; i += 128 * 8) {
      *reinterpret_cast<int4*>(&left[i / 32][i % 32]) =
          *reinterpret_cast<const int4*>(a + i / 32 * k + start + i % 32);
      *reinterpret_cast<int4*>(&right[i / 64][i % 64]) =
          *reinterpret_cast<const int4*>(b + (start + i / 64) * n + i % 64);
    }
    __syncthreads();
    for (int d = 0; d < 32; d += 16) {
      Left rows[2];
      Right columns[2];
      for (int i = 0; i < 2; ++i) {
        wmma::load_matrix_sync(rows[i], &left[y + i * 16][d], 40);
        wmma::load_matrix_sync(columns[i], &right[d][x + i * 16], 72);
      }
      for (int i = 0; i < 2; ++i)
        for (int j = 0; j < 2; ++j) wmma::mma_sync(sums[i][j], rows[i], columns[j], sums[i][j]);
    }
    __syncthreads();
  }
  out += (blockIdx.y * 64 + y) * n + blockIdx.x * 64 + x;
  for (int i = 0; i < 2; ++i)
    for (int j = 0; j < 2; ++j)
      wmma::store_matrix_sync(out + (i * n + j) * 16, sums[i][j], n, wmma::mem_row_major);
}

CASE(tensor_wmma_shared) {
  constexpr int m = 1280, n = 1024, k = 640;
  const half* a = halves(c, m * k);
  const half* b = halves(c, k * n);
  float* out = c.zeros<float>(m * n);
  c.cold([=] { wmma_shared<<<dim3(n / 64, m / 64), 128>>>(a, b, out, n, k); });
}

// A warp has 16 by 32 sums. Here b is transposed, and a word is two halves along k.
__global__ void mma_direct(const unsigned* a, const unsigned* b, float* out, int n, int words) {
  const int row = (blockIdx.y * blockDim.y + threadIdx.y) * 16 + threadIdx.x / 4;
  const int column = blockIdx.x * 32;
  float sums[4][4] = {};
  for (int i = threadIdx.x % 4; i < words; i += 8) {
    const unsigned* left = a + row * words + i;
    for (int j = 0; j < 4; ++j) {
      const unsigned* right = b + (column + j * 8 + threadIdx.x / 4) * words + i;
      asm volatile(
          "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
          "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
          : "+f"(sums[j][0]), "+f"(sums[j][1]), "+f"(sums[j][2]), "+f"(sums[j][3])
          : "r"(left[0]), "r"(left[8 * words]), "r"(left[4]), "r"(left[8 * words + 4]),
            "r"(right[0]), "r"(right[4]));
    }
  }
  out += row * n + column + threadIdx.x % 4 * 2;
  for (int j = 0; j < 4; ++j)
    for (int i = 0; i < 4; ++i) out[i / 2 * 8 * n + j * 8 + i % 2] = sums[j][i];
}

CASE(tensor_mma_sync) {
  constexpr int m = 768, n = 896, k = 480;
  const auto* a = reinterpret_cast<const unsigned*>(halves(c, m * k));
  const auto* b = reinterpret_cast<const unsigned*>(halves(c, n * k));
  float* out = c.zeros<float>(m * n);
  c.warm([=] { mma_direct<<<dim3(n / 32, m / 64), dim3(32, 4)>>>(a, b, out, n, k / 2); });
}

template <int stages>
__global__ void pipelined(const float* a, const float* b, float* out, int n, int k) {
  __shared__ __align__(16) float left[stages][64][16];
  __shared__ __align__(16) float right[stages][16][64];
  const int t = threadIdx.x;
  const int x = t % 16 * 4;
  const int y = t / 16 * 4;
  a += (blockIdx.y * 64 + t / 4) * k + t % 4 * 4;
  b += t / 16 * n + blockIdx.x * 64 + x;
  const auto fetch = [&](int step) {
    if (step < k / 16) {
      __pipeline_memcpy_async(&left[step % stages][t / 4][t % 4 * 4], a + step * 16, 16);
      __pipeline_memcpy_async(&right[step % stages][t / 16][x], b + step * 16 * n, 16);
    }
    __pipeline_commit();
  };
  float sums[4][4] = {};
  for (int step = 0; step < stages - 1; ++step) fetch(step);
  for (int step = 0; step < k / 16; ++step) {
    fetch(step + stages - 1);
    __pipeline_wait_prior(stages - 1);
    __syncthreads();
#pragma unroll
    for (int d = 0; d < 16; ++d)
      for (int i = 0; i < 4; ++i)
        for (int j = 0; j < 4; ++j)
          sums[i][j] += left[step % stages][y + i][d] * right[step % stages][d][x + j];
    __syncthreads();
  }
  out += (blockIdx.y * 64 + y) * n + blockIdx.x * 64 + x;
  for (int i = 0; i < 4; ++i)
    for (int j = 0; j < 4; ++j) out[i * n + j] = sums[i][j];
}

template <int stages>
void time_pipelined(Case& c, int m, int n, int k) {
  const float* a = c.floats(m * k);
  const float* b = c.floats(k * n);
  float* out = c.zeros<float>(m * n);
  c.cold([=] { pipelined<stages><<<dim3(n / 64, m / 64), 256>>>(a, b, out, n, k); });
}

CASE(async_product_one_stage) { time_pipelined<1>(c, 704, 704, 640); }
CASE(async_product_three_stages) { time_pipelined<3>(c, 1024, 832, 400); }
