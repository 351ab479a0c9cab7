#include "../parts.cuh"

__global__ void sum(const int* in, std::size_t n, int* sums) {
  const std::size_t share = n / thread_count() + 1;
  int own = 0;
  for (std::size_t i = thread_number() * share; i < n && i < (thread_number() + 1) * share; ++i)
    own += in[i];
  const int total = sum_block(own);
  if (threadIdx.x == 0) atomicAdd(sums, total);
}

void reduce(const int* in, std::size_t n, int* out, int* /*scratch*/) {
  cudaMemset(out, 0, sizeof(int));
  const unsigned blocks = n < 65'536 ? 8 : 132;
  sum<<<blocks, block_size>>>(in, n, out);
}
