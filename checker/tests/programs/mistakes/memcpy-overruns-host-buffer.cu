// The results of a batch of two are copied back into a host vector that has room for one.
#include <cstdio>
#include <cstdlib>
#include <vector>
#define CHECK(call)                                            \
  do {                                                         \
    cudaError_t e_ = (call);                                   \
    if (e_ != cudaSuccess) {                                   \
      printf("line %d: %s\n", __LINE__, cudaGetErrorName(e_)); \
      exit(1);                                                 \
    }                                                          \
  } while (0)
constexpr int BATCH = 2, SCORES = 100;

__global__ void score(int* out) {
  out[blockIdx.x * SCORES + threadIdx.x] = 1000 * blockIdx.x + threadIdx.x;
}

int main() {
#ifdef FIXED
  std::vector<int> scores(BATCH * SCORES);
#else
  std::vector<int> scores(SCORES);  // FAULT
#endif
  std::vector<int> labels(SCORES, 5);
  int *dOut, bad = 0;
  CHECK(cudaMalloc(&dOut, BATCH * SCORES * sizeof(int)));
  score<<<BATCH, SCORES>>>(dOut);
  CHECK(cudaGetLastError());
  CHECK(cudaMemcpy(scores.data(), dOut, BATCH * SCORES * sizeof(int),
                   cudaMemcpyDeviceToHost));  // FAULT
  CHECK(cudaFree(dOut));
  for (int i = 0; i < SCORES; i++) bad += scores[i] != i || labels[i] != 5;
  puts(bad ? "host data damaged" : "host data intact");
  fflush(stdout);
  return bad != 0;
}
