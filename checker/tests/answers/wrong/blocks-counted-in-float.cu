// fails 00: elements that no thread writes, n = 536870913
// says: a float holds
#include <cmath>

__global__ void add_elements(const float* a, const float* b, float* sum, size_t n) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) sum[i] = a[i] + b[i];
}

void add(const float* a, const float* b, float* sum, size_t n) {
  add_elements<<<std::ceil(static_cast<float>(n) / 256), 256>>>(a, b, sum, n);
}
