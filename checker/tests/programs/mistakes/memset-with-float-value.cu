// cudaMemset is asked to fill floats with 1.0f, but it sets every byte to 1.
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
constexpr int N = 128;

__global__ void fill(float* data, float value) { data[threadIdx.x] = value; }
__global__ void scaleByIndex(float* gains) { gains[threadIdx.x] *= threadIdx.x; }

int main() {
  float got[N], *dGains;
  CHECK(cudaMalloc(&dGains, sizeof got));
#ifdef FIXED
  fill<<<1, N>>>(dGains, 1.0f);
#else
  CHECK(cudaMemset(dGains, 1.0f, sizeof got));  // FAULT
#endif
  scaleByIndex<<<1, N>>>(dGains);
  CHECK(cudaGetLastError());
  CHECK(cudaMemcpy(got, dGains, sizeof got, cudaMemcpyDeviceToHost));
  CHECK(cudaFree(dGains));
  int bad = 0;
  for (int i = 0; i < N; i++) bad += got[i] != i;
  printf("mismatches=%d\n", bad);
  return bad != 0;
}
