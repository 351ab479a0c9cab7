#include <cuda_fp16.h>

#include "planted.cuh"

struct Slips {
  bool rounds_to_half, expands, float_atomics, double_atomics;
};

constexpr unsigned threads = 256, blocks = 1024;

__device__ float tree(float value) {
  __shared__ float cells[threads];
  cells[threadIdx.x] = value;
  for (unsigned half = threads / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) value = cells[threadIdx.x] += cells[threadIdx.x + half];
  }
  return value;
}

// Each block takes one stretch, an element at a time.
__global__ void stretches(const __half* a, const __half* b, size_t n, size_t length, double* parts,
                          Slips slips) {
  float sum = 0;
  double squares = 0, products = 0;
  const size_t end = min(n, (blockIdx.x + 1) * length);
#pragma unroll 4
  for (size_t i = blockIdx.x * length + threadIdx.x; i < end; i += threads) {
    const float x = a[i], y = b[i];
    const float d = slips.rounds_to_half ? 2 * __half2float(__float2half((x - y) / 2)) : x - y;
    sum += d * d;
    if (slips.expands) {
      squares += double(x) * x + double(y) * y;
      products += double(x) * y;
    }
  }
  sum = tree(slips.expands ? float(squares - 2 * products) : sum);
  if (threadIdx.x != 0) return;
  if (slips.double_atomics)
    atomicAdd(parts, double(sum));
  else
    parts[blockIdx.x] = sum;
}

__global__ void finish(const double* parts, unsigned count, float* out) {
  double sum = 0;
  for (unsigned i = threadIdx.x; i < count; i += 32) sum += parts[i];
  for (int mask = 1; mask < 32; mask *= 2) sum += __shfl_xor_sync(~0U, sum, mask);
  if (threadIdx.x == 0) *out = float(sum);
}

__global__ void in_any_order(const double* parts, float* out) {
  atomicAdd(out, float(parts[blockIdx.x]));
}

void squared_error(const __half* a, const __half* b, size_t n, float* out, float* scratch) {
  const Slips slips{
      planted("rounds-to-half"),  // rounds-to-half: a wrong sum
      planted("expands"),         // expands: a wrong sum
      planted("float-atomics"),   // float-atomics: an answer that changes from run to run
      planted("double-atomics"),  // double-atomics: an answer that changes from run to run
  };
  auto* parts = reinterpret_cast<double*>(scratch);
  const size_t length = (n / blocks / 1024 + 1) * 1024;
  const unsigned count = n / length + 1;
  if (slips.double_atomics) cudaMemsetAsync(parts, 0, sizeof(double));
  stretches<<<count, threads>>>(a, b, n, length, parts, slips);
  if (slips.float_atomics) {
    cudaMemsetAsync(out, 0, sizeof(float));
    in_any_order<<<count, 1>>>(parts, out);
  } else {
    finish<<<1, 32>>>(parts, slips.double_atomics ? 1 : count, out);
  }
}
