// A program that is known to be right. If it does not compile or run, the machine is at fault.
#include <bit>
#include <cmath>
#include <span>

__global__ void take_root(float* value) { *value = sqrtf(*value); }

int main() {
  float* value = nullptr;
  if (cudaMallocManaged(&value, sizeof(float)) != cudaSuccess) return 1;
  std::span(value, 1).front() = std::bit_cast<float>(0x41100000);  // 9
  take_root<<<1, 1>>>(value);
  const bool right = cudaDeviceSynchronize() == cudaSuccess && std::lround(*value) == 3;
  cudaFree(value);
  return right ? 0 : 1;
}
