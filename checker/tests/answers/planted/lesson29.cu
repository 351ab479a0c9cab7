#include <cmath>

#include "planted.cuh"

struct Slips {
  bool unguarded, stale_sum, coarse;
};

struct Running {
  float top = -INFINITY, sum = 0;
};

__device__ Running merged(Running a, Running b, Slips slips) {
  const float top = fmaxf(a.top, b.top);
  if (top == -INFINITY && !slips.unguarded) return {};
  return {top, (slips.stale_sum ? a.sum : a.sum * expf(a.top - top)) + b.sum * expf(b.top - top)};
}

// Pairs of a maximum and a sum meet in a tree. There is no scale to share but the last pair.
__global__ void by_pairs(const float* in, float* out, size_t columns, Slips slips) {
  __shared__ float tops[256], sums[256];
  const unsigned t = threadIdx.x;
  const size_t first = blockIdx.x * columns;
  Running own;
  for (size_t c = t; c < columns; c += 256) own = merged(own, {in[first + c], 1}, slips);
  for (unsigned half = 128; half > 0; half /= 2) {
    if (t >= half && t < 2 * half) tops[t] = own.top, sums[t] = own.sum;
    __syncthreads();
    if (t < half) own = merged(own, {tops[t + half], sums[t + half]}, slips);
  }
  if (t == 0) tops[0] = own.top, sums[0] = own.sum;
  __syncthreads();
  // Keeps as few bits as a half does.
  const float sum = __uint_as_float(__float_as_uint(sums[0]) & (slips.coarse ? 0xFFFFE000 : ~0U));
  for (size_t c = t; c < columns; c += 256) out[first + c] = expf(in[first + c] - tops[0]) / sum;
}

void softmax(const float* in, float* out, size_t rows, size_t columns) {
  const Slips slips{
      planted("unguarded"),  // unguarded: a NaN
      planted("stale-sum"),  // stale-sum: a wrong sum
      planted("coarse"),     // coarse: a wrong sum
  };
  if (rows > 0) by_pairs<<<rows, 256>>>(in, out, columns, slips);
}
