// No mistake: a block-wide cuda::pipeline fetches the next tile into shared memory while the last
// one is summed.
#include <cooperative_groups.h>
#include <cstdio>
#include <cstdlib>
#include <cuda/pipeline>
#define CHECK(call)                                            \
  do {                                                         \
    cudaError_t e_ = (call);                                   \
    if (e_ != cudaSuccess) {                                   \
      printf("line %d: %s\n", __LINE__, cudaGetErrorName(e_)); \
      exit(1);                                                 \
    }                                                          \
  } while (0)
constexpr int THREADS = 64, TILES = 5;
using State = cuda::pipeline_shared_state<cuda::thread_scope_block, 2>;

__global__ void sumMirrored(const int* in, int* out) {
  __shared__ int tile[2][THREADS];
  alignas(State) __shared__ char state[sizeof(State)];  // Shared memory runs no constructor.
  auto block = cooperative_groups::this_thread_block();
  auto pipe = cuda::make_pipeline(block, reinterpret_cast<State*>(state));
  int sum = 0;
  for (int used = 0, asked = 0; used < TILES; used++) {
    for (; asked < TILES && asked < used + 2; asked++) {
      pipe.producer_acquire();
      cuda::memcpy_async(block, tile[asked % 2], in + asked * THREADS, sizeof tile[0], pipe);
      pipe.producer_commit();
    }
    pipe.consumer_wait();
    sum += tile[used % 2][THREADS - 1 - threadIdx.x];
    pipe.consumer_release();
  }
  out[threadIdx.x] = sum;
}

int main() {
  int in[TILES * THREADS], got[THREADS], *dIn, *dOut, bad = 0;
  for (int i = 0; i < TILES * THREADS; i++) in[i] = i * i % 97;
  CHECK(cudaMalloc(&dIn, sizeof in));
  CHECK(cudaMalloc(&dOut, sizeof got));
  CHECK(cudaMemcpy(dIn, in, sizeof in, cudaMemcpyHostToDevice));
  sumMirrored<<<1, THREADS>>>(dIn, dOut);
  CHECK(cudaGetLastError());
  CHECK(cudaMemcpy(got, dOut, sizeof got, cudaMemcpyDeviceToHost));
  CHECK(cudaFree(dIn));
  CHECK(cudaFree(dOut));
  for (int t = 0; t < THREADS; t++) {
    int want = 0;
    for (int k = 0; k < TILES; k++) want += in[k * THREADS + THREADS - 1 - t];
    bad += got[t] != want;
  }
  printf("mismatches=%d\n", bad);
  return bad != 0;
}
