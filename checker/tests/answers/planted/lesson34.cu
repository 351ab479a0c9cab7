#include <cuda.h>
#include <cuda_bf16.h>

#include <cstdint>

#include "planted.cuh"

struct Slips {
  bool refills, frees_early;
  int stages, bytes;
};

constexpr int half_stage = 128 * 64 * 2;

__device__ void await(unsigned barrier, int parity) {
  for (int tries = 0, done = 0; done == 0; ++tries) {
    if (tries == 1 << 24) __trap();
    asm volatile(
        "{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }"
        : "=r"(done)
        : "r"(barrier), "r"(parity)
        : "memory");
  }
}

#define D4(i) "+f"(d[i]), "+f"(d[(i) + 1]), "+f"(d[(i) + 2]), "+f"(d[(i) + 3])
#define D16(i) D4(i), D4((i) + 4), D4((i) + 8), D4((i) + 12)
#define D64 D16(0), D16(16), D16(32), D16(48)

// Tiles of 128 x 128. The first warpgroup produces, every consumer arrives, and lanes store.
__global__ void __launch_bounds__(384)
    ring(const __grid_constant__ CUtensorMap a, const __grid_constant__ CUtensorMap b,
         __nv_bfloat16* c, int m, int k, int n, Slips slips) {
  extern __shared__ __align__(1024) char tiles[];
  __shared__ std::uint64_t barriers[8];
  const unsigned base = __cvta_generic_to_shared(tiles);
  const unsigned full = __cvta_generic_to_shared(barriers), empty = full + 32;
  const int t = threadIdx.x, row = blockIdx.x * 128, column = blockIdx.y * 128;
  if (t < 8)
    asm volatile("mbarrier.init.shared.b64 [%0], %1; fence.proxy.async;" ::"r"(full + 8 * t),
                 "r"(t < 4 ? 1 : 256)
                 : "memory");
  __syncthreads();
  if (t > 0 && t < 128) return;
  float d[64] = {};
  for (int start = 0, s = 0, parity = 0; start < k; start += 64) {
    const unsigned stage = base + 2 * half_stage * s;
    if (t == 0) {
      if (!slips.refills) await(empty + 8 * s, parity ^ 1);
      asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(full + 8 * s),
                   "r"(slips.bytes)
                   : "memory");
      for (int i = 0; i < 2; ++i)
        asm volatile(
            "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes "
            "[%0], [%1, {%2, %3}], [%4];" ::"r"(stage + i * half_stage),
            "l"(i ? &b : &a), "r"(start), "r"(i ? column : row), "r"(full + 8 * s)
            : "memory");
    } else {
      const auto release = [&] {
        asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(empty + 8 * s) : "memory");
      };
      await(full + 8 * s, parity);
      if (slips.frees_early) release();
      const std::uint64_t first = 0x4000004000000000 | (stage & 0x3FFFF) >> 4;
      asm volatile("wgmma.fence.sync.aligned;" : D64::"memory");
#pragma unroll
      for (int step = 0; step < 8; step += 2)
        asm volatile(
            "wgmma.mma_async.sync.aligned.m64n128k16.f32.bf16.bf16 {"
            "%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,%16,%17,%18,%19,%20,%21,%22,"
            "%23,%24,%25,%26,%27,%28,%29,%30,%31,%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,"
            "%44,%45,%46,%47,%48,%49,%50,%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63"
            "}, %64, %65, 1, 1, 1, 0, 0;"
            : D64
            : "l"(first + t / 256 * 512 + step), "l"(first + 1024 + step)
            : "memory");
      asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;"
                   : D64::"memory");
      if (!slips.frees_early) release();
    }
    if (++s == slips.stages) s = 0, parity ^= 1;
  }
  if (t == 0) return;
#pragma unroll
  for (int i = 0; i < 64; i += 2) {
    const int y = row + (t / 32 - 4) * 16 + t % 32 / 4 + i % 4 * 4;
    const int x = column + i / 4 * 8 + t % 4 * 2;
    if (y < m && x < n)
      reinterpret_cast<__nv_bfloat162*>(c)[(y * n + x) / 2] = __floats2bfloat162_rn(d[i], d[i + 1]);
  }
}

CUtensorMap mapped(const __nv_bfloat16* matrix, size_t rows, size_t k) {
  void* encode = nullptr;
#if CUDART_VERSION >= 12050
  cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &encode, 12000, cudaEnableDefault);
#else
  cudaGetDriverEntryPoint("cuTensorMapEncodeTiled", &encode, cudaEnableDefault);
#endif
  const cuuint64_t sides[] = {k, rows}, pitch = 2 * k;
  const cuuint32_t box[] = {64, 128}, steps[] = {1, 1};
  CUtensorMap map;
  reinterpret_cast<decltype(&cuTensorMapEncodeTiled)>(encode)(
      &map, CU_TENSOR_MAP_DATA_TYPE_BFLOAT16, 2, const_cast<__nv_bfloat16*>(matrix), sides, &pitch,
      box, steps, CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B,
      CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  return map;
}

void multiply(const __nv_bfloat16* a, const __nv_bfloat16* b, __nv_bfloat16* c, size_t m, size_t k,
              size_t n) {
  const Slips slips{
      planted("refills"),            // refills: too many arrivals at an mbarrier
      planted("frees-early"),        // frees-early: shared memory used before a wgmma is over
      planted("one-stage") ? 1 : 4,  // one-stage: copies that overlap too little
      half_stage *
          (planted("few-bytes") ? 1 : 2),  // few-bytes: shared memory used before a copy is over
  };
  cudaFuncSetAttribute(ring, cudaFuncAttributeMaxDynamicSharedMemorySize, 8 * half_stage);
  ring<<<dim3((m + 127) / 128, (n + 127) / 128), 384, 8 * half_stage>>>(
      mapped(a, m, k), mapped(b, n, k), c, m, k, n, slips);
}
