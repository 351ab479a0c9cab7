#include <cstdio>

__device__ int factor = 3;
static __device__ int offset = 1000;

__device__ void store(int* data, int i, int value) {
  value += offset;
#ifdef __CUDA_ARCH__
  if (i == 0) value = __CUDA_ARCH__;
#endif
  if (i == 1) printf("store\n");
  data[i] = value;
}
