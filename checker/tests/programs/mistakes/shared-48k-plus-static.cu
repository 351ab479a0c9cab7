// The opt-in is skipped for exactly 48 KB of dynamic shared memory, although the kernel's static
// shared array takes it over the limit.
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
constexpr int THREADS = 256, CELLS = 12 * 1024;

__global__ void sumTable(int* out) {
  extern __shared__ int table[];
  __shared__ int partial[THREADS];
  int t = threadIdx.x, sum = 0;
  for (int i = t; i < CELLS; i += THREADS) table[i] = i % 10;
  __syncthreads();
  for (int i = t; i < CELLS; i += THREADS) sum += table[CELLS - 1 - i];
  partial[t] = sum;
  __syncthreads();
  atomicAdd(out, partial[THREADS - 1 - t]);
}

int main() {
  const int bytes = CELLS * sizeof(int);
  int got, want = 0, *dOut;
  for (int i = 0; i < CELLS; i++) want += i % 10;
  CHECK(cudaMalloc(&dOut, sizeof got));
  CHECK(cudaMemset(dOut, 0, sizeof got));
#ifndef FIXED
  if (bytes > 48 * 1024)  // FAULT
#endif
    CHECK(cudaFuncSetAttribute(sumTable, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
  sumTable<<<1, THREADS, bytes>>>(dOut);  // FAULT
  CHECK(cudaGetLastError());
  CHECK(cudaMemcpy(&got, dOut, sizeof got, cudaMemcpyDeviceToHost));
  CHECK(cudaFree(dOut));
  printf("sum=%d expected=%d\n", got, want);
  return got != want;
}
