// A kernel that holds 96 values in registers is launched with 1024 threads, which needs more than a
// block's 65,536 registers.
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
constexpr int WORDS = 96, THREADS = 1024;

__host__ __device__ inline unsigned stir(unsigned seed, int rounds) {
  unsigned state[WORDS], digest = 0;
#pragma unroll
  for (int i = 0; i < WORDS; i++) state[i] = (seed + i) * (seed ^ (i * 977u));
#pragma unroll 1
  for (int r = 0; r < rounds; r++) {
#pragma unroll
    for (int i = 0; i < WORDS; i++) state[i] = state[i] * 33u + (state[(i + 41) % WORDS] >> 3);
  }
#pragma unroll
  for (const unsigned word : state) digest ^= word;
  return digest;
}

__global__ void stirAll(unsigned* out, int rounds) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = stir(i, rounds);
}

int main() {
  unsigned got[THREADS], *dOut, bad = 0;
  CHECK(cudaMalloc(&dOut, sizeof got));
#ifdef FIXED
  stirAll<<<THREADS / 256, 256>>>(dOut, 3);
#else
  stirAll<<<1, THREADS>>>(dOut, 3);  // FAULT
#endif
  CHECK(cudaGetLastError());
  CHECK(cudaMemcpy(got, dOut, sizeof got, cudaMemcpyDeviceToHost));
  CHECK(cudaFree(dOut));
  for (int i = 0; i < THREADS; i++) bad += got[i] != stir(i, 3);
  printf("mismatches=%u\n", bad);
  return bad != 0;
}
