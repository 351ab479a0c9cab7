#include "planted.cuh"

struct Slips {
  bool overwrites, skips_empty, prefix_sums, ignores_rows;
};

constexpr int threads = 256, steps = 1024;

__global__ void cut(const int* starts, int rows, int* cuts, int weight) {
  const int k = blockIdx.x * threads + threadIdx.x;
  int row = 0;
  for (int jump = 1 << (31 - __clz(rows)); jump > 0; jump /= 2)
    if (const int next = row + jump; next <= rows && starts[next] + weight * (next - 1) < k * steps)
      row = next;
  cuts[k] = row;
}

// One thread adds up each row's part of the tile, and every row gets an atomic.
__global__ void tiles(const int* starts, const int* columns, const float* values, int rows,
                      int entries, const float* x, float* y, const int* cuts, Slips slips) {
  __shared__ float products[steps];
  const int t = threadIdx.x, start = blockIdx.x * steps;
  const int weight = slips.ignores_rows ? 0 : 1;
  cuts += blockIdx.x;
  const int first = start - weight * cuts[0];
  const int count = min(start + steps - weight * cuts[1], entries) - first;
#pragma unroll
  for (int k = 0; k < steps; k += threads)
    if (k + t < count) products[k + t] = values[first + k + t] * x[columns[first + k + t]];
  __syncthreads();
  if (slips.prefix_sums) {
    for (int i = 1; t == 0 && i < count; ++i) products[i] += products[i - 1];
    __syncthreads();
  }
  for (int row = cuts[0] + t; row <= cuts[1] && row < rows; row += threads) {
    const int from = max(starts[row] - first, 0), to = min(starts[row + 1] - first, count);
    float sum = 0;
    if (slips.prefix_sums && from < to)
      sum = products[to - 1] - (from > 0 ? products[from - 1] : 0);
    else
      for (int i = from; i < to; ++i) sum += products[i];
    if (slips.overwrites)
      atomicExch(&y[row], sum);
    else
      atomicAdd(&y[row], sum);
  }
}

void multiply_sparse(const int* starts, const int* columns, const float* values, size_t rows,
                     size_t entries, const float* x, float* y, int* scratch) {
  const Slips slips{
      planted("overwrites"),    // overwrites: a wrong sum
      planted("skips-empty"),   // skips-empty: a wrong sum
      planted("prefix-sums"),   // prefix-sums: a wrong sum
      planted("ignores-rows"),  // ignores-rows: uneven work
  };
  if (rows == 0 || (slips.skips_empty && entries == 0)) return;
  cudaMemsetAsync(y, 0, rows * sizeof(float));
  const size_t blocks = (entries + (slips.ignores_rows ? 0 : rows)) / steps + 1;
  cut<<<blocks / threads + 1, threads>>>(starts, int(rows), scratch, slips.ignores_rows ? 0 : 1);
  tiles<<<blocks, threads>>>(starts, columns, values, int(rows), int(entries), x, y, scratch,
                             slips);
}
