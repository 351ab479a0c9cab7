// A named barrier joins two warps, and a third warp trusts it too.
#include <cstdio>
__global__ void handOver(int* out) {
  __shared__ int value;
  const int t = threadIdx.x;
  if (t == 0) value = 42;  // FAULT
#ifdef FIXED
  asm volatile("bar.sync 1, 96;" ::: "memory");
#else
  if (t < 64) asm volatile("bar.sync 1, 64;" ::: "memory");
#endif
  if (t == 32 || t == 64) out[t / 64] = value;  // FAULT
}
int main() {
  int *out, h[2];
  cudaMalloc(&out, sizeof h);
  handOver<<<1, 96>>>(out);
  cudaMemcpy(h, out, sizeof h, cudaMemcpyDeviceToHost);
  cudaFree(out);
  printf("%d %d\n", h[0], h[1]);
  return h[0] != 42 || h[1] != 42;
}
