// passes 10
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
namespace cg = cooperative_groups;
__global__ void k(const int* __restrict__ in, size_t n, int* out) {
  auto w = cg::tiled_partition<32>(cg::this_thread_block());
  __shared__ int s[8];
  int v = 0;
#pragma unroll 4
  for (size_t i = blockIdx.x * 256ull + threadIdx.x; i < n; i += gridDim.x * 256ull)
    v += __ldg(in + i);
  v = cg::reduce(w, v, cg::plus<int>());
  if (w.thread_rank() == 0) s[w.meta_group_rank()] = v;
  __syncthreads();
  if (threadIdx.x < 32) {
    v = cg::reduce(w, threadIdx.x < 8 ? s[threadIdx.x] : 0, cg::plus<int>());
    if (!threadIdx.x) atomicAdd(out, v);
  }
}
void reduce(const int* in, std::size_t n, int* out, int*) {
  cudaMemset(out, 0, 4);
  k<<<1024, 256>>>(in, n, out);
}
