// Lesson 29. Softmax. Read README.md first, then run: ./lab check 29
#include <cfloat>
#include <cmath>
#include <cstddef>

constexpr unsigned block_size = 256;
constexpr unsigned warp_size = 32;
constexpr unsigned warps = block_size / warp_size;

// Combines the values of a block's threads, and gives the result to all. All must call it.
template <class Combine>
__device__ float across_block(float value, Combine combine) {
  __shared__ float of_warp[warps];
  // Lanes swap values in pairs, so that every lane ends with the warp's result.
  for (unsigned apart = warp_size / 2; apart > 0; apart /= 2)
    value = combine(value, __shfl_xor_sync(0xffffffff, value, apart));
  if (threadIdx.x % warp_size == 0) of_warp[threadIdx.x / warp_size] = value;
  __syncthreads();
  value = of_warp[0];
  for (unsigned warp = 1; warp < warps; ++warp) value = combine(value, of_warp[warp]);
  __syncthreads();  // The next call writes of_warp again.
  return value;
}

__device__ float block_sum(float value) {
  return across_block(value, [](float a, float b) { return a + b; });
}

__device__ float block_max(float value) {
  return across_block(value, [](float a, float b) { return fmaxf(a, b); });
}

// A block for each row.
__global__ void softmax_rows(const float* in, float* out, std::size_t columns) {
  in += blockIdx.x * columns;
  out += blockIdx.x * columns;

  // TODO: This is the formula as it is written. Make it safe for any input, with no third loop.
  float sum = 0;
  for (unsigned i = threadIdx.x; i < columns; i += block_size) sum += expf(in[i]);
  const float row_sum = block_sum(sum);

  for (unsigned i = threadIdx.x; i < columns; i += block_size) out[i] = expf(in[i]) / row_sum;
}

// Each row of `out` becomes the softmax of that row of `in`. Both are rows x columns, in device
// memory, aligned as cudaMalloc aligns, and stored row after row. `out` arrives uninitialised.
// rows is from 0 to 2^24 and columns from 0 to 2^20, as long as both matrices fit on the card: one
// may have over 2^32 elements. An input is any finite float or -infinity, but no row is all
// -infinity.
void softmax(const float* in, float* out, std::size_t rows, std::size_t columns) {
  if (rows == 0 || columns == 0) return;
  softmax_rows<<<rows, block_size>>>(in, out, columns);
}
