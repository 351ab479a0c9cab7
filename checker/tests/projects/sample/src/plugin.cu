#include <vector>

__global__ void collide(int* data) { data[5] = int(threadIdx.x); }

extern "C" void fetch(int* data) {
  collide<<<1, 64>>>(data);
  std::vector<int> few(4);
  cudaMemcpy(few.data(), data, 8 * sizeof(int), cudaMemcpyDeviceToHost);
}
