// The last block to take a ticket reads the other blocks' totals with plain loads and no fence
// after the atomic, so it may see old values.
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
constexpr int BLOCKS = 16, THREADS = 64;
__device__ unsigned arrived = 0;

__global__ void sumOfSquares(int* totals, int* answer) {
  __shared__ int mine;
  __shared__ bool closing;
  if (threadIdx.x == 0) mine = 0;
  __syncthreads();
  int i = blockIdx.x * THREADS + threadIdx.x;
  atomicAdd(&mine, i * i);
  __syncthreads();
  if (threadIdx.x == 0) {
    totals[blockIdx.x] = mine;
    __threadfence();
    closing = atomicAdd(&arrived, 1u) == BLOCKS - 1;  // FAULT
#ifdef FIXED
    __threadfence();
#endif
  }
  __syncthreads();
  if (closing && threadIdx.x < BLOCKS) atomicAdd(answer, totals[threadIdx.x]);  // FAULT
}

int main() {
  int *dTotals, *dAnswer, got, want = 0;
  for (int i = 0; i < BLOCKS * THREADS; i++) want += i * i;
  CHECK(cudaMalloc(&dTotals, BLOCKS * sizeof(int)));
  CHECK(cudaMalloc(&dAnswer, sizeof(int)));
  CHECK(cudaMemset(dAnswer, 0, sizeof(int)));
  sumOfSquares<<<BLOCKS, THREADS>>>(dTotals, dAnswer);
  CHECK(cudaGetLastError());
  CHECK(cudaMemcpy(&got, dAnswer, sizeof got, cudaMemcpyDeviceToHost));
  CHECK(cudaFree(dTotals));
  CHECK(cudaFree(dAnswer));
  printf("sum=%d expected=%d\n", got, want);
  return got != want;
}
