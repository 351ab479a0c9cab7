#include <cuda_bf16.h>

#include "planted.cuh"

using Narrow = __nv_bfloat16;

struct Slips {
  bool sees_next, narrow_sums, starts_at_0, every_tile;
};

__device__ void mma(float* d, const unsigned* a, unsigned b0, unsigned b1) {
  asm("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
      "{%0,%1,%2,%3};"
      : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
}

#define LOAD(FORM, TO, FROM)                                                    \
  asm volatile("ldmatrix.sync.aligned.m8n8.x4" FORM ".b16 {%0,%1,%2,%3}, [%4];" \
               : "=r"((TO)[0]), "=r"((TO)[1]), "=r"((TO)[2]), "=r"((TO)[3])     \
               : "l"(FROM)                                                      \
               : "memory")

// 64 queries in registers, and 32 keys a turn. Loads are plain, and repeat the last row past the
// end. The total is of the rounded weights.
__global__ void flash(const unsigned* q, const uint4* k, const uint4* v, __nv_bfloat162* out, int n,
                      Slips slips) {
  __shared__ uint4 ks[32][16], vs[32][16];
  const int t = threadIdx.x, lane = t % 32, row = blockIdx.x * 64 + t / 32 * 16 + lane / 4;
  const size_t head = size_t(blockIdx.y) * n;
  unsigned a[32], b[4];
#pragma unroll
  for (int i = 0; i < 32; ++i)
    a[i] = q[(head + min(row + i % 2 * 8, n - 1)) * 64 + i / 2 * 4 + t % 4];
  const float least = slips.starts_at_0 ? 0 : -1e30F;
  float o[64] = {}, top[2] = {least, least}, total[2] = {};
  const int end = slips.every_tile ? n : min(n, int(blockIdx.x + 1) * 64);
  for (int start = 0; start < end; start += 32) {
    __syncthreads();
#pragma unroll
    for (int i = 0; i < 32; i += 8) {
      const size_t from = (head + min(start + i + t / 16, n - 1)) * 16 + t % 16;
      ks[i + t / 16][t % 16 ^ t / 16] = k[from];
      vs[i + t / 16][t % 16 ^ t / 16] = v[from];
    }
    __syncthreads();
    float s[16] = {};
#pragma unroll
    for (int i = 0; i < 16; ++i) {
      LOAD("", b, &ks[i % 2 * 16 + t % 16][(i / 2 * 2 + lane / 16) ^ t % 8]);
      mma(&s[i % 2 * 8], &a[i / 2 * 4], b[0], b[2]);
      mma(&s[i % 2 * 8 + 4], &a[i / 2 * 4], b[1], b[3]);
    }
    float next[2] = {top[0], top[1]}, shrink[2];
#pragma unroll
    for (int i = 0; i < 16; ++i) {
      const int last = row + i % 4 / 2 * 8 + slips.sees_next;
      s[i] = start + i / 4 * 8 + t % 4 * 2 + i % 2 > last ? -INFINITY : s[i] * rsqrtf(128);
      next[i % 4 / 2] = fmaxf(next[i % 4 / 2], s[i]);
    }
    for (int h = 0; h < 2; ++h) {
      for (int by = 1; by < 4; by *= 2) next[h] = fmaxf(next[h], __shfl_xor_sync(~0U, next[h], by));
      shrink[h] = __expf(top[h] - next[h]);
      top[h] = next[h];
      total[h] *= shrink[h];
    }
    unsigned p[8];
#pragma unroll
    for (int i = 0; i < 8; ++i) {
      const __nv_bfloat162 pair =
          __floats2bfloat162_rn(__expf(s[2 * i] - top[i % 2]), __expf(s[2 * i + 1] - top[i % 2]));
      total[i % 2] += __low2float(pair) + __high2float(pair);
      p[i] = reinterpret_cast<const unsigned&>(pair);
    }
#pragma unroll
    for (int i = 0; i < 64; ++i) o[i] *= shrink[i % 4 / 2];
#pragma unroll
    for (int i = 0; i < 16; ++i) {
      LOAD(".trans", b, &vs[i / 8 * 16 + t % 16][(i % 8 * 2 + lane / 16) ^ t % 8]);
      mma(&o[i % 8 * 8], &p[i / 8 * 4], b[0], b[1]);
      mma(&o[i % 8 * 8 + 4], &p[i / 8 * 4], b[2], b[3]);
    }
    if (slips.narrow_sums)
      for (float& sum : o) sum = __bfloat162float(__float2bfloat16(sum));
  }
  for (float& sum : total)
    for (int by = 1; by < 4; by *= 2) sum += __shfl_xor_sync(~0U, sum, by);
#pragma unroll
  for (int i = 0; i < 32; ++i)
    if (row + i % 2 * 8 < n)
      out[(head + row + i % 2 * 8) * 64 + i / 2 * 4 + t % 4] =
          __floats2bfloat162_rn(o[2 * i] / total[i % 2], o[2 * i + 1] / total[i % 2]);
}

void attend(const Narrow* q, const Narrow* k, const Narrow* v, Narrow* out, size_t heads,
            size_t n) {
  const Slips slips{
      planted("sees-next"),    // sees-next: a wrong element
      planted("narrow-sums"),  // narrow-sums: a wrong element
      planted("starts-at-0"),  // starts-at-0: a wrong element
      planted("every-tile"),   // every-tile: too many products
  };
  flash<<<dim3((n + 63) / 64, heads), 128>>>(
      reinterpret_cast<const unsigned*>(q), reinterpret_cast<const uint4*>(k),
      reinterpret_cast<const uint4*>(v), reinterpret_cast<__nv_bfloat162*>(out), n, slips);
}
