// Two extern __shared__ arrays are taken to be separate, but both start at the same address.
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
constexpr int N = 64;

__global__ void mirroredProfit(int* out) {
  extern __shared__ int income[];
#ifdef FIXED
  int* costs = income + blockDim.x;
#else
  extern __shared__ int costs[];  // FAULT
#endif
  int t = threadIdx.x;
  income[t] = 5 * t + 100;
  costs[t] = 2 * t;  // FAULT
  __syncthreads();
  out[t] = income[N - 1 - t] - costs[N - 1 - t];
}

int main() {
  int got[N], *dOut, bad = 0;
  CHECK(cudaMalloc(&dOut, sizeof got));
  mirroredProfit<<<1, N, 2 * N * sizeof(int)>>>(dOut);
  CHECK(cudaGetLastError());
  CHECK(cudaMemcpy(got, dOut, sizeof got, cudaMemcpyDeviceToHost));
  CHECK(cudaFree(dOut));
  for (int t = 0; t < N; t++) bad += got[t] != 3 * (N - 1 - t) + 100;
  printf("mismatches=%d\n", bad);
  return bad != 0;
}
