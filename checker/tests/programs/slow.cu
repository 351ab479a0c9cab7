// Kernels that are each held back by one thing, for the tests of `lab profile`.
__global__ void total(float* sum) { atomicAdd(sum, 1.0F); }

__global__ void down_columns(const float* in, float* out, unsigned side) {
  const unsigned row = blockIdx.x * blockDim.x + threadIdx.x;
  const float read = in[row * side + blockIdx.y];
  out[blockIdx.y * side + row] = read;
}

__global__ void in_doubles(float* cells) {
  float x = cells[blockIdx.x * blockDim.x + threadIdx.x];
  for (int i = 0; i < 100; ++i) x = static_cast<float>(0.99 * x + 0.1);
  cells[blockIdx.x * blockDim.x + threadIdx.x] = x;
}

__global__ void one_cell(float* cells) { cells[0] = 1; }

int main() {
  constexpr unsigned side = 2048;
  constexpr size_t bytes = sizeof(float) * side * side;
  float* in = nullptr;
  float* out = nullptr;
  cudaMalloc(&in, bytes);
  cudaMalloc(&out, bytes);
  cudaMemset(in, 0, bytes);
  total<<<256, 256>>>(in);
  down_columns<<<dim3(side / 256, side), 256>>>(in, out, side);
  in_doubles<<<1056, 256>>>(out);
  for (int i = 0; i < 3; ++i) one_cell<<<1, 1>>>(out);
  cudaFree(in);
  cudaFree(out);
}
