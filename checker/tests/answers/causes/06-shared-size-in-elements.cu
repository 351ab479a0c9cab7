#include <cooperative_groups.h>
#include <cstddef>
namespace cg = cooperative_groups;
#ifndef B
#define B 1024
#endif
template <class T>
__global__ void k(const T* in, size_t n, T* out) {
  extern __shared__ T s[];
  auto b = cg::this_thread_block();
  size_t i = (size_t)blockIdx.x * blockDim.x + b.thread_rank();
  unsigned t = b.thread_rank();
  s[t] = i < n ? in[i] : 0;
  b.sync();
  for (unsigned h = b.size() / 2; h; h >>= 1) {
    if (t < h) s[t] += s[t + h];
    b.sync();
  }
  if (!t) out[blockIdx.x] = s[0];
}
void reduce(const int* in, std::size_t n, int* out, int* scratch) {
  for (;;) {
    size_t g = n ? (n + B - 1) / B : 1;
    k<<<g, B, B>>>(in, n, g <= 1 ? out : scratch);
    if (g <= 1) break;
    in = scratch;
    n = g;
  }
}
