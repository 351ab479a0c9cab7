// 256 threads each malloc 64 KB in a kernel, twice the default heap of 8 MB, and write through the
// null pointers that come back.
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
constexpr int THREADS = 256, CELLS = 16 * 1024;

__global__ void makeLists(int** lists) {
  int* list = static_cast<int*>(malloc(CELLS * sizeof(int)));  // FAULT
  list[0] = threadIdx.x;                                       // FAULT
  lists[threadIdx.x] = list;
}

__global__ void drainLists(int** lists, int* sum) {
  atomicAdd(sum, lists[threadIdx.x][0]);
  free(lists[threadIdx.x]);
}

int main() {
  int **dLists, *dSum, got;
#ifdef FIXED
  CHECK(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 64 << 20));
#endif
  CHECK(cudaMalloc(&dLists, THREADS * sizeof(int*)));
  CHECK(cudaMalloc(&dSum, sizeof got));
  CHECK(cudaMemset(dSum, 0, sizeof got));
  makeLists<<<1, THREADS>>>(dLists);
  drainLists<<<1, THREADS>>>(dLists, dSum);
  CHECK(cudaGetLastError());
  CHECK(cudaMemcpy(&got, dSum, sizeof got, cudaMemcpyDeviceToHost));
  CHECK(cudaFree((void*)dLists));
  CHECK(cudaFree(dSum));
  printf("sum=%d\n", got);
  return got != THREADS * (THREADS - 1) / 2;
}
