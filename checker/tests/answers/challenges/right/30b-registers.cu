// passes 30b
// The block grows with the row, so that each thread keeps at most 16 sums in its registers.
#include <cuda_bf16.h>

#include <cstddef>

constexpr unsigned warp_size = 32;
constexpr unsigned most_threads = 1024;
constexpr unsigned per_thread = 16;

template <unsigned width>
struct alignas(width * sizeof(__nv_bfloat16)) Pack {
  __nv_bfloat16 values[width];
};

__device__ float warp_sum(float value) {
  for (unsigned apart = warp_size / 2; apart > 0; apart /= 2)
    value += __shfl_xor_sync(0xffffffff, value, apart);
  return value;
}

__device__ float block_sum(float value) {
  __shared__ float of_warp[most_threads / warp_size];
  const unsigned lane = threadIdx.x % warp_size;
  value = warp_sum(value);
  if (lane == 0) of_warp[threadIdx.x / warp_size] = value;
  __syncthreads();
  return warp_sum(lane < blockDim.x / warp_size ? of_warp[lane] : 0.0F);
}

template <unsigned width>
__global__ void __launch_bounds__(most_threads)
    add_and_normalise(const Pack<width>* in, Pack<width>* residual, const Pack<width>* weight,
                      Pack<width>* out, std::size_t packs, float epsilon) {
  constexpr unsigned turns = per_thread / width;
  const std::size_t start = blockIdx.x * packs;

  float kept[turns][width] = {};
  float squares = 0;
#pragma unroll
  for (unsigned turn = 0; turn < turns; ++turn) {
    const unsigned i = turn * blockDim.x + threadIdx.x;
    if (i >= packs) continue;
    const Pack<width> added = in[start + i];
    Pack<width> sums = residual[start + i];
    for (unsigned k = 0; k < width; ++k) {
      sums.values[k] =
          __float2bfloat16(__bfloat162float(sums.values[k]) + __bfloat162float(added.values[k]));
      kept[turn][k] = __bfloat162float(sums.values[k]);
      squares += kept[turn][k] * kept[turn][k];
    }
    residual[start + i] = sums;
  }
  const float scale = rsqrtf(block_sum(squares) / static_cast<float>(packs * width) + epsilon);

#pragma unroll
  for (unsigned turn = 0; turn < turns; ++turn) {
    const unsigned i = turn * blockDim.x + threadIdx.x;
    if (i >= packs) continue;
    Pack<width> pack = weight[i];
    for (unsigned k = 0; k < width; ++k)
      pack.values[k] = __float2bfloat16(kept[turn][k] * scale * __bfloat162float(pack.values[k]));
    out[start + i] = pack;
  }
}

template <unsigned width>
void launch(const __nv_bfloat16* in, __nv_bfloat16* residual, const __nv_bfloat16* weight,
            __nv_bfloat16* out, std::size_t rows, std::size_t columns, float epsilon) {
  constexpr unsigned per_warp = per_thread * warp_size;
  const std::size_t threads = (columns + per_warp - 1) / per_warp * warp_size;
  add_and_normalise<width><<<rows, threads>>>(
      reinterpret_cast<const Pack<width>*>(in), reinterpret_cast<Pack<width>*>(residual),
      reinterpret_cast<const Pack<width>*>(weight), reinterpret_cast<Pack<width>*>(out),
      columns / width, epsilon);
}

void add_rms_norm(const __nv_bfloat16* in, __nv_bfloat16* residual, const __nv_bfloat16* weight,
                  __nv_bfloat16* out, std::size_t rows, std::size_t columns, float epsilon) {
  if (rows == 0) return;
  if (columns % 8 == 0)
    launch<8>(in, residual, weight, out, rows, columns, epsilon);
  else
    launch<1>(in, residual, weight, out, rows, columns, epsilon);
}
