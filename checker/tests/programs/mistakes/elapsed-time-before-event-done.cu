// cudaEventElapsedTime is called, unchecked, before anything has waited for the stop event, so no
// time is written.
#include <cstdio>
#include <cstdlib>
#define CHECK(call)                                            \
  do {                                                         \
    cudaError_t e_ = (call);                                   \
    if (e_ != cudaSuccess) {                                   \
      printf("line %d: %s\n", __LINE__, cudaGetErrorName(e_)); \
      exit(1);                                                 \
    }                                                          \
  } while (0)

__global__ void churn(unsigned* out, int rounds) {
  unsigned x = threadIdx.x;
  for (int r = 0; r < rounds; r++) x = (x ^ (x >> 7)) * 2654435761u + r;
  out[threadIdx.x] = x;
}

int main() {
  unsigned* dOut;
  cudaEvent_t start, stop;
  CHECK(cudaMalloc(&dOut, 32 * sizeof(unsigned)));
  CHECK(cudaEventCreate(&start));
  CHECK(cudaEventCreate(&stop));
  CHECK(cudaEventRecord(start));
  churn<<<1, 32>>>(dOut, 50000);
  CHECK(cudaGetLastError());
  CHECK(cudaEventRecord(stop));
#ifdef FIXED
  CHECK(cudaEventSynchronize(stop));
#endif
  float ms = 0;
  cudaEventElapsedTime(&ms, start, stop);  // FAULT
  CHECK(cudaDeviceSynchronize());
  CHECK(cudaEventDestroy(start));
  CHECK(cudaEventDestroy(stop));
  CHECK(cudaFree(dOut));
  puts(ms > 0 ? "the kernel took some time" : "the kernel took no time");
  return !(ms > 0);
}
