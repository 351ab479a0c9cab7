// A softmax takes expf of large scores without first subtracting their maximum, so infinity over
// infinity gives NaN.
#include <cmath>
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

__global__ void softmax(const float* scores, float* out) {
  float x = scores[threadIdx.x];
#ifdef FIXED
  float top = x;
  for (int gap = 16; gap > 0; gap /= 2) top = fmaxf(top, __shfl_xor_sync(~0u, top, gap));
  x -= top;
#endif
  float weight = expf(x), total = weight;  // FAULT
  for (int gap = 16; gap > 0; gap /= 2) total += __shfl_xor_sync(~0u, total, gap);
  out[threadIdx.x] = weight / total;  // FAULT
}

int main() {
  float scores[32], got[32], *dScores, *dOut, sum = 0;
  for (int i = 0; i < 32; i++) scores[i] = 80.0f + i;
  CHECK(cudaMalloc(&dScores, sizeof scores));
  CHECK(cudaMalloc(&dOut, sizeof got));
  CHECK(cudaMemcpy(dScores, scores, sizeof scores, cudaMemcpyHostToDevice));
  softmax<<<1, 32>>>(dScores, dOut);
  CHECK(cudaGetLastError());
  CHECK(cudaMemcpy(got, dOut, sizeof got, cudaMemcpyDeviceToHost));
  CHECK(cudaFree(dScores));
  CHECK(cudaFree(dOut));
  for (float p : got) sum += p;
  bool right = std::fabs(sum - 1) < 1e-4f;
  puts(right ? "probabilities sum to 1" : "probabilities do not sum to 1");
  return !right;
}
