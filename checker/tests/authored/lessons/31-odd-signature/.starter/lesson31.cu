#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cstddef>
#include <cstdint>
struct Params {
  float scale;
  int shift;
  float bias;
  short step;
};
__global__ void k(const __half* in, Params p, __nv_bfloat16* out, std::size_t n, double d,
                  std::int8_t s, const float* add, float g, unsigned m, bool neg, long big) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i > n) return;
  float v = __half2float(in[i]) * p.scale + p.bias + float(p.shift * p.step) + float(d) * float(s) +
            g * add[i % m] + float(big >> 32);
  out[i] = __float2bfloat16(neg ? -v : v);
}
// n is 1 to 2^30, m 1 to 1000.
void odd(double d, const __half* in, std::int8_t s, Params p, __nv_bfloat16* out, float g,
         std::size_t n, const float* add, bool neg, unsigned m, long big) {
  k<<<(n + 255) / 256, 256>>>(in, p, out, n, d, s, add, g, m, neg, big);
}
