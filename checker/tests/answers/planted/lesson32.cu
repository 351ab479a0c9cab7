#include <cuda_bf16.h>

#include "planted.cuh"

using Number = __nv_bfloat16;

struct Slips {
  bool cut, rounds_often;
  int read_mask, write_mask;
};

__device__ uint4 four(const int4* row) {
  uint4 r;
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
               : "=r"(r.x), "=r"(r.y), "=r"(r.z), "=r"(r.w)
               : "r"(unsigned(__cvta_generic_to_shared(row)))
               : "memory");
  return r;
}

__device__ void grow(float* s, uint4 a, unsigned b0, unsigned b1) {
  asm("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
      "{%0,%1,%2,%3};"
      : "+f"(s[0]), "+f"(s[1]), "+f"(s[2]), "+f"(s[3])
      : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b0), "r"(b1));
}

// Eight warps with 32 x 64 sums each, and rows of 64 bytes.
__global__ void __launch_bounds__(256, 2)
    bands(const Number* a, const Number* b, Number* c, int m, int k, int n, Slips slips) {
  __shared__ int4 left[128][4], right[128][4];
  const int t = threadIdx.x, lane = t % 32, y = t / 64 * 32, x = t / 32 % 2 * 64;
  const int row = blockIdx.y * 128, column = blockIdx.x * 128;
  float sums[64] = {};
  for (int start = 0; start < k; start += 32) {
    for (int r = t / 4, d = start + t % 4 * 8; r < 128; r += 64) {
      const int place = t % 4 ^ (r / 2 & slips.write_mask);
      left[r][place] = row + r < m && d < k ? *(const int4*)&a[(row + r) * k + d] : int4{};
      right[r][place] = column + r < n && d < k ? *(const int4*)&b[(column + r) * k + d] : int4{};
    }
    __syncthreads();
    for (int d = 0, flip = lane / 2 & slips.read_mask; d < 4; d += 2) {
      const int4* first = &left[y + lane % 16][(d + lane / 16) ^ flip];
      const uint4 p[] = {four(first), four(first + 64)};
#pragma unroll
      for (int j = 0; j < 4; ++j) {
        const uint4 q =
            four(&right[x + 16 * j + lane / 16 * 8 + lane % 8][(d + lane / 8 % 2) ^ flip]);
        for (int i = 0; i < 2; ++i) {
          grow(&sums[32 * i + 8 * j], p[i], q.x, q.y);
          grow(&sums[32 * i + 8 * j + 4], p[i], q.z, q.w);
        }
      }
    }
    __syncthreads();
    if (slips.rounds_often)
      for (float& sum : sums) sum = float(Number(sum));
  }
#pragma unroll
  for (int e = 0; e < 64; ++e) {
    const int r = row + y + e / 32 * 16 + e / 2 % 2 * 8 + lane / 4;
    const int j = column + x + e / 4 % 8 * 8 + lane % 4 * 2 + e % 2;
    if (r < m && j < n) c[r * n + j] = slips.cut ? __float2bfloat16_rz(sums[e]) : Number(sums[e]);
  }
}

void multiply(const Number* a, const Number* b, Number* c, size_t m, size_t k, size_t n) {
  const int mask = planted("no-swizzle") ? 0 : 3;  // no-swizzle: bank conflicts
  const Slips slips{
      planted("cut"),           // cut: a wrong element
      planted("rounds-often"),  // rounds-often: a wrong element
      mask,
      planted("only-reads") ? 0 : mask,  // only-reads: a wrong element
  };
  bands<<<dim3((n + 127) / 128, (m + 127) / 128), 256>>>(a, b, c, m, k, n, slips);
}
