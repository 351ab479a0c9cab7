// No mistake: blocks take turns by ticket to add into one row, handing on with a barrier, a fence
// and a volatile semaphore.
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
constexpr int BLOCKS = 8, THREADS = 96;
__device__ int tickets = 0;
__device__ volatile int turn = 0;

__global__ void addInTurn(int* row) {
  __shared__ int ticket;
  __shared__ bool admitted;
  if (threadIdx.x == 0) {
    ticket = atomicAdd(&tickets, 1);
    admitted = false;
    for (int tries = 0; tries < 1000000 && !admitted; tries++) admitted = turn == ticket;
    __threadfence();
  }
  __syncthreads();
  if (!admitted) return;
  row[threadIdx.x] = (ticket ? 2 * row[threadIdx.x] : 0) + threadIdx.x;
  __threadfence();
  __syncthreads();
  if (threadIdx.x == 0) turn = ticket + 1;
}

int main() {
  int got[THREADS], *dRow, bad = 0;
  CHECK(cudaMalloc(&dRow, sizeof got));
  addInTurn<<<BLOCKS, THREADS>>>(dRow);
  CHECK(cudaGetLastError());
  CHECK(cudaMemcpy(got, dRow, sizeof got, cudaMemcpyDeviceToHost));
  CHECK(cudaFree(dRow));
  for (int t = 0; t < THREADS; t++) bad += got[t] != ((1 << BLOCKS) - 1) * t;
  printf("mismatches=%d\n", bad);
  return bad != 0;
}
