// Lesson 30. Layer norm. Read README.md first, then run: ./lab check 30
#include <cuda_bf16.h>

#include <cstddef>

constexpr unsigned block_size = 256;
constexpr unsigned warp_size = 32;
constexpr unsigned warps = block_size / warp_size;

// Adds up the values of a block's threads, and gives the sum to all. All must call it.
__device__ float block_sum(float value) {
  __shared__ float of_warp[warps];
  for (unsigned apart = warp_size / 2; apart > 0; apart /= 2)
    value += __shfl_xor_sync(0xffffffff, value, apart);
  if (threadIdx.x % warp_size == 0) of_warp[threadIdx.x / warp_size] = value;
  __syncthreads();
  float sum = 0;
  for (const float part : of_warp) sum += part;
  __syncthreads();  // The next call writes of_warp again.
  return sum;
}

// A block for each row.
// TODO: Move 16 bytes at a time where the rows allow it, and read each row only once.
__global__ void normalise_rows(const __nv_bfloat16* in, const __nv_bfloat16* weight,
                               const __nv_bfloat16* bias, __nv_bfloat16* out, std::size_t columns,
                               float epsilon) {
  in += blockIdx.x * columns;
  out += blockIdx.x * columns;

  float sum = 0;
  float squares = 0;
  for (unsigned i = threadIdx.x; i < columns; i += block_size) {
    const float x = __bfloat162float(in[i]);
    sum += x;
    squares += x * x;
  }
  const auto count = static_cast<float>(columns);
  const float mean = block_sum(sum) / count;
  // TODO: On paper, this is the variance.
  const float variance = block_sum(squares) / count - mean * mean;
  const float scale = rsqrtf(variance + epsilon);

  for (unsigned i = threadIdx.x; i < columns; i += block_size) {
    const float normal = (__bfloat162float(in[i]) - mean) * scale;
    out[i] = __float2bfloat16(normal * __bfloat162float(weight[i]) + __bfloat162float(bias[i]));
  }
}

// out = (in - mean) / sqrt(variance + epsilon) * weight + bias, with each row's own mean and
// variance, worked out in floats and rounded once. `in` and `out` are rows x columns, stored row
// after row, and `weight` and `bias` have a number for each column. All are device memory, aligned
// as cudaMalloc aligns, and `out` arrives uninitialised. rows is from 0 to 2^24 and columns from 1
// to 2^14, as long as all fit on the card: a matrix may have over 2^32 elements. Every number is
// within a million of 0, and epsilon is from 1e-6 to 1.
void layer_norm(const __nv_bfloat16* in, const __nv_bfloat16* weight, const __nv_bfloat16* bias,
                __nv_bfloat16* out, std::size_t rows, std::size_t columns, float epsilon) {
  if (rows == 0) return;
  normalise_rows<<<rows, block_size>>>(in, weight, bias, out, columns, epsilon);
}
