// A spin lock made of atomicCAS and atomicExch has no fences, so the next holder may not see what
// the last one wrote.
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
struct Tally {
  int count;
  long long weight;
};
__device__ int busy = 0;

__global__ void addToTally(Tally* tally) {
  if (threadIdx.x != 0) return;
  bool held = false;
  for (int tries = 0; tries < 1000000 && !held; tries++) held = atomicCAS(&busy, 0, 1) == 0;
  if (!held) return;
#ifdef FIXED
  __threadfence();
#endif
  tally->count += 1;                 // FAULT
  tally->weight += 10 * blockIdx.x;  // FAULT
#ifdef FIXED
  __threadfence();
#endif
  atomicExch(&busy, 0);  // FAULT
}

int main() {
  const int blocks = 24;
  Tally *dTally, got;
  CHECK(cudaMalloc(&dTally, sizeof got));
  CHECK(cudaMemset(dTally, 0, sizeof got));
  addToTally<<<blocks, 32>>>(dTally);
  CHECK(cudaGetLastError());
  CHECK(cudaMemcpy(&got, dTally, sizeof got, cudaMemcpyDeviceToHost));
  CHECK(cudaFree(dTally));
  bool right = got.count == blocks && got.weight == 5 * blocks * (blocks - 1);
  puts(right ? "tally matches" : "tally differs");
  return !right;
}
