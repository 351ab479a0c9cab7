// A plain product with a patch of sums for each thread.
#pragma once

#include <cstddef>

template <int BM, int BN, int BK, int TM, int TN>
__global__ void k(const float* a, const float* b, float* c, size_t M, size_t K, size_t N) {
  constexpr int NT = BM * BN / (TM * TN);
  __shared__ float A[BK][BM + 1];
  __shared__ __align__(16) float B[BK][BN];
  const int t = threadIdx.x, tx = t % (BN / TN), ty = t / (BN / TN);
  const size_t r0 = (size_t)blockIdx.y * BM, c0 = (size_t)blockIdx.x * BN;
  float s[TM][TN] = {};
  for (size_t k0 = 0; k0 < K; k0 += BK) {
    for (int i = t; i < BM * BK; i += NT) {
      int m = i / BK, kk = i % BK;
      A[kk][m] = r0 + m < M && k0 + kk < K ? a[(r0 + m) * K + k0 + kk] : 0;
    }
    for (int i = t * 4; i < BN * BK; i += NT * 4) {
      int kk = i / BN, n = i % BN;
      const float* p = b + (k0 + kk) * N + c0 + n;
      if (N % 4 == 0 && k0 + kk < K && c0 + n + 3 < N)
        *(float4*)&B[kk][n] = *(const float4*)p;
      else
        for (int j = 0; j < 4; ++j) B[kk][n + j] = k0 + kk < K && c0 + n + j < N ? p[j] : 0;
    }
    __syncthreads();
#pragma unroll
    for (int kk = 0; kk < BK; ++kk) {
      float x[TM], y[TN];
      for (int i = 0; i < TM; ++i) x[i] = A[kk][ty * TM + i];
      for (int j = 0; j < TN; ++j) y[j] = B[kk][tx + j * (BN / TN)];
      for (int i = 0; i < TM; ++i)
        for (int j = 0; j < TN; ++j) s[i][j] += x[i] * y[j];
    }
    __syncthreads();
  }
  for (int i = 0; i < TM; ++i)
    for (int j = 0; j < TN; ++j) {
      size_t r = r0 + ty * TM + i, col = c0 + tx + j * (BN / TN);
      if (r < M && col < N) c[r * N + col] = s[i][j];
    }
}

template <int side>
void multiply_in_tiles(const float* a, const float* b, float* c, size_t M, size_t K, size_t N) {
  k<side, side, 16, 8, 8>
      <<<dim3((N + side - 1) / side, (M + side - 1) / side), side * side / 64>>>(a, b, c, M, K, N);
}
