#include <cstdio>

extern __device__ int factor;
__device__ void store(int* data, int i, int value);

static __device__ int offset = 100;  // factor.cu has one too.

__global__ void scale_kernel(int* data) {
  const int i = int(threadIdx.x);
  if (i == 1) printf("scale\n");
  store(data, i, i * factor + offset);
}

void scale(int* data, int n) { scale_kernel<<<1, n>>>(data); }
