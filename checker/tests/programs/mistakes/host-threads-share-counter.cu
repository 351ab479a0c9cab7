// Two host threads, each with its own stream, clear, fill and read the same device counter.
#include <cstdio>
#include <cstdlib>
#include <thread>
#define CHECK(call)                                            \
  do {                                                         \
    cudaError_t e_ = (call);                                   \
    if (e_ != cudaSuccess) {                                   \
      printf("line %d: %s\n", __LINE__, cudaGetErrorName(e_)); \
      exit(1);                                                 \
    }                                                          \
  } while (0)

__global__ void countDivisible(int divisor, int* counter) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i % divisor == 0) atomicAdd(counter, 1);  // FAULT
}

void query(int divisor, int* counter, cudaStream_t stream, int* result) {
  CHECK(cudaMemsetAsync(counter, 0, sizeof(int), stream));  // FAULT
  countDivisible<<<6, 100, 0, stream>>>(divisor, counter);  // FAULT
  CHECK(cudaGetLastError());
  CHECK(cudaMemcpyAsync(result, counter, sizeof(int), cudaMemcpyDeviceToHost, stream));  // FAULT
  CHECK(cudaStreamSynchronize(stream));
}

int main() {
  int *dCounters, halves, thirds;
  cudaStream_t one, two;
  CHECK(cudaMalloc(&dCounters, 2 * sizeof(int)));
  CHECK(cudaStreamCreate(&one));
  CHECK(cudaStreamCreate(&two));
  std::thread first(query, 2, dCounters, one, &halves);
#ifdef FIXED
  std::thread second(query, 3, dCounters + 1, two, &thirds);
#else
  std::thread second(query, 3, dCounters, two, &thirds);  // FAULT
#endif
  first.join();
  second.join();
  CHECK(cudaStreamDestroy(one));
  CHECK(cudaStreamDestroy(two));
  CHECK(cudaFree(dCounters));
  bool right = halves == 300 && thirds == 200;
  puts(right ? "counts match" : "counts differ");
  return !right;
}
