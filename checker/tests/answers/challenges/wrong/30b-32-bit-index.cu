// fails 30b: a wrong element
// says: more than an int or an unsigned can count
// Wrong: the kernel works out where its row starts in 32 bits.
#include <cuda_bf16.h>

#include <cstddef>

template <unsigned width>
struct alignas(2 * width) Pack {
  __nv_bfloat16 values[width];
};

template <unsigned width>
__global__ void fused(const __nv_bfloat16* in, __nv_bfloat16* residual, const __nv_bfloat16* weight,
                      __nv_bfloat16* out, unsigned columns, float epsilon) {
  __shared__ Pack<width> kept[16384 / width];
  __shared__ float of_warp[8];
  const std::size_t first = blockIdx.x * columns;
  float squares = 0;
  for (unsigned i = threadIdx.x; i < columns / width; i += 256) {
    const Pack<width> added = reinterpret_cast<const Pack<width>*>(in + first)[i];
    Pack<width> sums = reinterpret_cast<Pack<width>*>(residual + first)[i];
    for (unsigned j = 0; j < width; ++j) sums.values[j] += added.values[j];
    for (const float x : sums.values) squares += x * x;
    reinterpret_cast<Pack<width>*>(residual + first)[i] = sums;
    kept[i] = sums;
  }
  for (unsigned apart = 16; apart > 0; apart /= 2)
    squares += __shfl_xor_sync(0xffffffff, squares, apart);
  if (threadIdx.x % 32 == 0) of_warp[threadIdx.x / 32] = squares;
  __syncthreads();
  squares = 0;
  for (const float part : of_warp) squares += part;
  const float scale = rsqrtf(squares / columns + epsilon);
  for (unsigned i = threadIdx.x; i < columns / width; i += 256) {
    const Pack<width> weights = reinterpret_cast<const Pack<width>*>(weight)[i];
    Pack<width> result = kept[i];
    for (unsigned j = 0; j < width; ++j)
      result.values[j] = float(result.values[j]) * scale * float(weights.values[j]);
    reinterpret_cast<Pack<width>*>(out + first)[i] = result;
  }
}

void add_rms_norm(const __nv_bfloat16* in, __nv_bfloat16* residual, const __nv_bfloat16* weight,
                  __nv_bfloat16* out, std::size_t rows, std::size_t columns, float epsilon) {
  if (rows == 0) return;
  const auto kernel = columns % 8 == 0 ? fused<8> : fused<1>;
  kernel<<<rows, 256>>>(in, residual, weight, out, columns, epsilon);
}
