// Experienced: 128 x 128 tiles, 8 x 8 patches, float4 loads where aligned, and two k-major buffers.
#include <cstddef>

constexpr unsigned side = 128, depth = 8, pitch = side + 4;

// Four neighbours from a row of m, with 0 for any that lie outside.
__device__ float4 fetch(const float* m, std::size_t row, std::size_t rows, std::size_t k,
                        std::size_t inner) {
  if (row >= rows || k >= inner) return make_float4(0, 0, 0, 0);
  const float* p = m + row * inner + k;
  if (inner % 4 == 0) return *reinterpret_cast<const float4*>(p);
  return make_float4(p[0], k + 1 < inner ? p[1] : 0, k + 2 < inner ? p[2] : 0,
                     k + 3 < inner ? p[3] : 0);
}

__device__ void put(float (*slice)[pitch], unsigned row, float4 v) {
  slice[0][row] = v.x;
  slice[1][row] = v.y;
  slice[2][row] = v.z;
  slice[3][row] = v.w;
}

__device__ void take(const float* from, float (&to)[8]) {
  const float4 p = *reinterpret_cast<const float4*>(from);
  const float4 q = *reinterpret_cast<const float4*>(from + 64);
  to[0] = p.x, to[1] = p.y, to[2] = p.z, to[3] = p.w;
  to[4] = q.x, to[5] = q.y, to[6] = q.z, to[7] = q.w;
}

__global__ void __launch_bounds__(256, 2)
    product(const float* __restrict__ a, const float* __restrict__ b, float* __restrict__ c,
            std::size_t rows, std::size_t inner, std::size_t columns, float alpha, float beta) {
  __shared__ __align__(16) float as[2][depth][pitch];
  __shared__ __align__(16) float bs[2][depth][pitch];
  const unsigned x = threadIdx.x % 16 * 4, y = threadIdx.x / 16 * 4;
  const unsigned r = threadIdx.x / 2, half = threadIdx.x % 2 * 4;
  const std::size_t top = std::size_t{blockIdx.x} * side, left = std::size_t{blockIdx.y} * side;
  float sums[8][8] = {};
  float4 next_a = fetch(a, top + r, rows, half, inner),
         next_b = fetch(b, left + r, columns, half, inner);
  for (unsigned start = 0, turn = 0; start < inner; start += depth, turn ^= 1) {
    put(as[turn] + half, r, next_a);
    put(bs[turn] + half, r, next_b);
    __syncthreads();
    next_a = fetch(a, top + r, rows, start + depth + half, inner);
    next_b = fetch(b, left + r, columns, start + depth + half, inner);
#pragma unroll
    for (unsigned k = 0; k < depth; ++k) {
      float p[8], q[8];
      take(as[turn][k] + y, p);
      take(bs[turn][k] + x, q);
#pragma unroll
      for (unsigned i = 0; i < 64; ++i)
        sums[i / 8][i % 8] = fmaf(p[i / 8], q[i % 8], sums[i / 8][i % 8]);
    }
  }
#pragma unroll
  for (unsigned i = 0; i < 8; ++i)
#pragma unroll
    for (unsigned j = 0; j < 8; ++j) {
      const std::size_t row = top + y + i / 4 * 64 + i % 4, column = left + x + j / 4 * 64 + j % 4;
      if (row < rows && column < columns) {
        float& cell = c[row * columns + column];
        cell = fmaf(alpha, sums[i][j], beta * cell);
      }
    }
}

void gemm(const float* a, const float* b, float* c, std::size_t rows, std::size_t inner,
          std::size_t columns, float alpha, float beta) {
  const dim3 grid((rows + side - 1) / side, (columns + side - 1) / side);
  product<<<grid, 256>>>(a, b, c, rows, inner, columns, alpha, beta);
}
