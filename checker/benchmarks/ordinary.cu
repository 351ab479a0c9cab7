// Kernels as a learner would write them, for timing the simulator. With an argument, only the naive
// product runs, at that size.
#include <cstdlib>
#include <random>
#include <vector>

constexpr int side = 16;

__global__ void naive_product(const float* a, const float* b, float* c, int n) {
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= n || column >= n) return;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
}

__global__ void tiled_product(const float* a, const float* b, float* c, int n) {
  __shared__ float a_tile[side][side];
  __shared__ float b_tile[side][side];
  const int x = threadIdx.x;
  const int y = threadIdx.y;
  const int row = blockIdx.y * side + y;
  const int column = blockIdx.x * side + x;
  float sum = 0;
  for (int first = 0; first < n; first += side) {
    a_tile[y][x] = a[row * n + first + x];
    b_tile[y][x] = b[(first + y) * n + column];
    __syncthreads();
    for (int k = 0; k < side; ++k) sum += a_tile[y][k] * b_tile[k][x];
    __syncthreads();
  }
  c[row * n + column] = sum;
}

__global__ void stencil(const float* in, float* out, int n) {
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  if (x < 1 || y < 1 || x >= n - 1 || y >= n - 1) return;
  const int i = y * n + x;
  out[i] = 0.2F * (in[i] + in[i - 1] + in[i + 1] + in[i - n] + in[i + n]);
}

__global__ void convolution(const float* in, const float* weights, float* out, int n) {
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int dy = -2; dy <= 2; ++dy)
    for (int dx = -2; dx <= 2; ++dx)
      if (x + dx >= 0 && x + dx < n && y + dy >= 0 && y + dy < n)
        sum += in[(y + dy) * n + x + dx] * weights[(dy + 2) * 5 + dx + 2];
  out[y * n + x] = sum;
}

// A warp for each row.
__global__ void softmax(const float* in, float* out, int n) {
  const int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32 * n;
  const int lane = threadIdx.x % 32;
  float top = -INFINITY;
  for (int i = lane; i < n; i += 32) top = fmaxf(top, in[row + i]);
  for (int step = 16; step > 0; step /= 2) top = fmaxf(top, __shfl_xor_sync(~0U, top, step));
  float sum = 0;
  for (int i = lane; i < n; i += 32) sum += expf(in[row + i] - top);
  for (int step = 16; step > 0; step /= 2) sum += __shfl_xor_sync(~0U, sum, step);
  for (int i = lane; i < n; i += 32) out[row + i] = expf(in[row + i] - top) / sum;
}

__global__ void n_body(const float4* bodies, float4* forces, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float4 own = bodies[i];
  float4 force{};
  for (int j = 0; j < n; ++j) {
    const float4 other = bodies[j];
    const float3 d{other.x - own.x, other.y - own.y, other.z - own.z};
    const float near = rsqrtf(d.x * d.x + d.y * d.y + d.z * d.z + 1e-4F);
    const float pull = other.w * near * near * near;
    force = {force.x + d.x * pull, force.y + d.y * pull, force.z + d.z * pull, 0};
  }
  forces[i] = force;
}

__global__ void gather(const float* in, const int* places, float* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = in[places[i]];
}

// A thread for each row.
__global__ void sparse_rows(const int* starts, const int* columns, const float* values,
                            const float* x, float* y) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int i = starts[row]; i < starts[row + 1]; ++i) sum += values[i] * x[columns[i]];
  y[row] = sum;
}

template <class T>
T* uploaded(const std::vector<T>& values) {
  T* copy = nullptr;
  cudaMalloc(&copy, values.size() * sizeof(T));
  cudaMemcpy(copy, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice);
  return copy;
}

int main(int argc, char** argv) {
  constexpr int wide = 2048;
  constexpr int count = wide * wide;
  constexpr int rows = count / 32;
  std::minstd_rand random(1);  // NOLINT(bugprone-random-generator-seed): the same on every run.
  std::vector<float> values(count);
  std::vector<int> indices(count);
  std::vector<int> offsets(rows + 1);
  for (float& value : values) value = float(random() % 1000) / 250;
  for (int& index : indices) index = int(random() % count);
  for (int row = 0; row < rows; ++row) offsets[row + 1] = offsets[row] + 8 + int(random() % 24);
  float* a = uploaded(values);
  float* b = uploaded(values);
  float* out = nullptr;
  cudaMalloc(&out, count * sizeof(float));
  int* places = uploaded(indices);
  int* starts = uploaded(offsets);

  const dim3 square(side, side);
  const auto grid = [](int n) { return dim3(n / side, n / side); };
  const int n = argc > 1 ? int(std::strtol(argv[1], nullptr, 10)) : 384;
  naive_product<<<grid(n), square>>>(a, b, out, n);
  if (argc == 1) {
    tiled_product<<<grid(n), square>>>(a, b, out, n);
    stencil<<<grid(wide), square>>>(a, out, wide);
    convolution<<<grid(wide / 2), square>>>(a, b, out, wide / 2);
    softmax<<<wide / 16, 256>>>(a, out, wide / 2);
    n_body<<<wide / 128, 128>>>(reinterpret_cast<float4*>(a), reinterpret_cast<float4*>(out), wide);
    gather<<<count / 256, 256>>>(a, places, out, count);
    sparse_rows<<<rows / 256, 256>>>(starts, places, a, b, out);
  }
  const cudaError_t error = cudaDeviceSynchronize();
  for (void* buffer : std::initializer_list<void*>{a, b, out, places, starts}) cudaFree(buffer);
  return error;
}
