// Two blocks of two warps, whose every request is easy to count.
__constant__ int weights[4];

__device__ __noinline__ int twice(int value) { return 2 * value; }

__global__ void counted(int* out, unsigned place) {
  __shared__ int fixed[64];
  extern __shared__ int sized[];
  const unsigned t = threadIdx.x;
  fixed[t] = weights[t % 4];
  sized[t] = weights[place];
  __syncthreads();
  volatile int own[2];
  own[place] = twice(fixed[63 - t]) + sized[63 - t];
  own[1 - place] = fixed[0];
  const int sum = own[t % 2];
  if (t < 8) out[blockIdx.x * 8 + t] = sum;
}

int main() {
  int* out = nullptr;
  cudaMalloc(&out, 16 * sizeof(int));
  counted<<<2, 64, 300>>>(out, 1);
  cudaFree(out);
}
