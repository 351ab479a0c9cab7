#include "planted.cuh"

struct Filter {
  float weights[5][5];
};

struct Slips {
  bool zero_outside, no_barrier, coarse;
};

__constant__ float taps[25];

// Blocks of 32 x 8. A thread first reads one column of cells, and then makes all use of it.
template <int each>
__global__ void blur(const float* in, float* out, int rows, int columns, Slips slips) {
  __shared__ float cells[8 * each + 4][36];
  const int x = threadIdx.x, y = threadIdx.y, across = (columns + 31) / 32;
  const int top = blockIdx.x / across * 8 * each, left = blockIdx.x % across * 32;
  // Keeps as few bits as a half does.
  const unsigned mask = slips.coarse ? 0xFFFFE000 : ~0U;
  for (int i = 32 * y + x; i < (8 * each + 4) * 36; i += 256) {
    const int r = top + i / 36 - 2, c = left + i % 36 - 2;
    const int near_r = max(0, min(r, rows - 1)), near_c = max(0, min(c, columns - 1));
    const float pixel = __uint_as_float(__float_as_uint(in[near_r * columns + near_c]) & mask);
    cells[i / 36][i % 36] = slips.zero_outside && (r != near_r || c != near_c) ? 0 : pixel;
  }
  if (!slips.no_barrier) __syncthreads();
  float sums[each] = {};
  for (int j = 4; j >= 0; --j) {
    float strip[each + 4];
    for (int r = 0; r < each + 4; ++r) strip[r] = cells[each * y + r][x + j];
    for (int k = 0; k < each; ++k)
      for (int i = 0; i < 5; ++i) sums[k] += taps[5 * i + j] * strip[k + i];
  }
  for (int k = 0; k < each; ++k)
    if (top + each * y + k < rows && left + x < columns)
      out[(top + each * y + k) * columns + left + x] = sums[k];
}

void convolve(const float* in, float* out, size_t rows, size_t columns, const Filter& filter) {
  const Slips slips{
      planted("zero-outside"),  // zero-outside: a wrong pixel
      planted("no-barrier"),    // no-barrier: race on shared memory
      planted("coarse"),        // coarse: a wrong pixel
  };
  if (rows * columns == 0) return;
  cudaMemcpyToSymbolAsync(taps, filter.weights, sizeof taps);
  const size_t across = (columns + 31) / 32;
  if (planted("one-sum"))  // one-sum: too many reads for each pixel
    blur<1><<<(rows + 7) / 8 * across, dim3(32, 8)>>>(in, out, rows, columns, slips);
  else
    blur<4><<<(rows + 31) / 32 * across, dim3(32, 8)>>>(in, out, rows, columns, slips);
}
