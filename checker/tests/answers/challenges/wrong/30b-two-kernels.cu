// fails 30b: an extra trip through memory
// Right, but not fused: one kernel adds the residual, and another reads it again.
#include <cuda_bf16.h>

#include <cstddef>

constexpr unsigned block_size = 256;
constexpr unsigned warp_size = 32;
constexpr unsigned most_columns = 16384;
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

template <unsigned width>
struct alignas(width * sizeof(__nv_bfloat16)) Pack {
  __nv_bfloat16 values[width];
};

template <unsigned width>
__global__ void add_and_normalise(const __nv_bfloat16* in, __nv_bfloat16* residual,
                                  const __nv_bfloat16* weight, __nv_bfloat16* out,
                                  std::size_t columns, float epsilon, int phase) {
  __shared__ Pack<width> row[most_columns / width];
  const std::size_t start = blockIdx.x * columns;
  const auto* ins = reinterpret_cast<const Pack<width>*>(in + start);
  auto* residuals = reinterpret_cast<Pack<width>*>(residual + start);
  const auto* weights = reinterpret_cast<const Pack<width>*>(weight);
  auto* outs = reinterpret_cast<Pack<width>*>(out + start);
  const std::size_t packs = columns / width;

  float squares = 0;
  for (unsigned i = threadIdx.x; i < packs; i += block_size) {
    const Pack<width> a = phase ? Pack<width>{} : ins[i];
    const Pack<width> b = residuals[i];
    Pack<width> sums;
    for (unsigned k = 0; k < width; ++k) {
      const float sum = __bfloat162float(a.values[k]) + __bfloat162float(b.values[k]);
      sums.values[k] = __float2bfloat16(sum);
      const float x = __bfloat162float(sums.values[k]);
      squares += x * x;
    }
    if (phase == 0) residuals[i] = sums;
    row[i] = sums;
  }
  if (phase == 0) return;
  const float scale = rsqrtf(block_sum(squares) / static_cast<float>(columns) + epsilon);

  for (unsigned i = threadIdx.x; i < packs; i += block_size) {
    const Pack<width> sums = row[i];
    const Pack<width> factors = weights[i];
    Pack<width> result;
    for (unsigned k = 0; k < width; ++k) {
      const float normal = __bfloat162float(sums.values[k]) * scale;
      result.values[k] = __float2bfloat16(normal * __bfloat162float(factors.values[k]));
    }
    outs[i] = result;
  }
}

void add_rms_norm(const __nv_bfloat16* in, __nv_bfloat16* residual, const __nv_bfloat16* weight,
                  __nv_bfloat16* out, std::size_t rows, std::size_t columns, float epsilon) {
  if (rows == 0) return;
  for (int phase = 0; phase < 2; ++phase)
    if (columns % 8 == 0)
      add_and_normalise<8>
          <<<rows, block_size>>>(in, residual, weight, out, columns, epsilon, phase);
    else
      add_and_normalise<1>
          <<<rows, block_size>>>(in, residual, weight, out, columns, epsilon, phase);
}
