// One kernel for each way of stopping. The program's argument says which to launch.
#include <cstdio>
#include <string>

#define SCALE (2 + 1)
constexpr int cell_count = 64;

__global__ void race(int* out) {
  __shared__ int cells[cell_count];
  const int own = int(threadIdx.x);
  cells[own] = own * SCALE;
  if (own >= 32) out[own] = cells[own - 32];
}

__global__ void overrun(int* out, int n) {
  const int i = int(blockIdx.x * blockDim.x + threadIdx.x);
  if (i <= n) out[i] = i;
}

__global__ void unset(int* out) {
  __shared__ int cells[cell_count];
  if (threadIdx.x < 8) cells[threadIdx.x] = 1;
  __syncthreads();
  const int taken = cells[threadIdx.x];
  const int doubled = 2 * taken;
  out[threadIdx.x] = doubled;
}

// The inner loop ends every time.
__global__ void nested(volatile int* out, int stride) {
  int total = 0;
  for (int outer = 0; outer < 8; outer += stride) {
    for (int inner = 0; inner < 4; ++inner) out[inner] = total++;
  }
  out[4] = total;
}

__global__ void count_up(int* out, unsigned long long turns) {
  printf("counting\n");
  unsigned sum = 0;
  for (unsigned long long turn = 0; turn < turns; ++turn) {
    sum += unsigned(turn);
  }
  *out = int(sum);
}

template <int Factor>
__global__ void branches(int* out) {
  const int own = int(threadIdx.x);
  int sometimes;
  int choice = -1;
  bool is_odd = own % 2 == 1;
  const bool is_low = own < 4 && own != 1;
  if (is_odd) {
    choice = own * Factor;
    sometimes = 7;
  } else {
    is_odd = own > 100;
    choice += 10;
  }
  int sum = 0;
  for (int k = 0; k < 3; ++k) sum += k;
  printf("%s", own == 0 ? "from the kernel\n" : "");
  if (own < 40) out[own] = choice + sum + is_low + (is_odd ? sometimes : 0);
  __syncthreads();
}

__global__ void add_neighbour(const int* in, int* out) {
  const int i = int(blockIdx.x * blockDim.x + threadIdx.x);
  const int sum = in[i] + in[i ^ 1];
  out[i] = sum;
}

int main(int argc, char** argv) {
  const std::string which = argc > 1 ? argv[1] : "";
  std::printf("%s: starting\n", which.c_str());
  int* first = nullptr;
  int* second = nullptr;
  cudaMalloc(&first, 100 * sizeof(int));
  cudaMallocManaged(&second, 100 * sizeof(int));
  cudaMemset(first, 0, 100 * sizeof(int));
  if (which == "race") race<<<1, cell_count>>>(first);
  if (which == "overrun") overrun<<<2, 64>>>(first, 100);
  if (which == "unset") unset<<<1, 64>>>(first);
  if (which == "nested") nested<<<1, 1>>>(first, argc - 2);
  if (which == "long") count_up<<<1, 1>>>(first, 1ULL << 40);
  if (which == "branches") branches<5><<<1, 64>>>(first);
  if (which == "chain") {
    overrun<<<2, 32>>>(second, 63);
    cudaDeviceSynchronize();
    second[8] = -8;
    add_neighbour<<<2, 32>>>(second, first);
  }
  if (which == "host") {
    for (volatile int turn = 0; turn == 0;) {
    }
  }
  if (which == "input") {
    char word[16] = "";
    if (std::scanf("%15s", word) == 1) overrun<<<1, 1>>>(first, word[0]);
  }
  if (which == "error") overrun<<<1, 2000>>>(first, 1);
  cudaDeviceSynchronize();
  if (which == "crash") *first = 1;
  cudaFree(first);
  cudaFree(second);
}
