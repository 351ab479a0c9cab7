// Kernels that read the neighbours of each point of a grid, and transposes.
#include "corpus.cuh"

dim3 cover(unsigned width, unsigned height, dim3 tile) {
  return {(width + tile.x - 1) / tile.x, (height + tile.y - 1) / tile.y};
}

__global__ void fir(const float* in, const float* taps, float* out, int count, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float sum = 0;
  for (int j = 0; j < count; ++j) sum += taps[j] * in[i + j];
  out[i] = sum;
}

CASE(fir_31_taps_warm) {
  constexpr int n = 2'000'000;
  const float* in = c.zeros<float>(n + 30);
  const float* taps = c.floats(31);
  float* out = c.zeros<float>(n);
  c.warm([=] { fir<<<(n + 255) / 256, 256>>>(in, taps, out, 31, n); });
}

__global__ void jacobi(const double* in, double* out, int n) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x + 1;
  const int y = blockIdx.y * blockDim.y + threadIdx.y + 1;
  if (x >= n - 1 || y >= n - 1) return;
  const int i = y * n + x;
  out[i] = 0.25 * (in[i - 1] + in[i + 1] + in[i - n] + in[i + n]);
}

CASE(jacobi_of_doubles) {
  constexpr int n = 2502;
  const double* in = c.zeros<double>(n * n);
  double* out = c.zeros<double>(n * n);
  const dim3 block(32, 8);
  c.cold([=] { jacobi<<<cover(n - 2, n - 2, block), block>>>(in, out, n); });
}

__global__ void heat_3d(const float* in, float* out, int n) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  const int z = blockIdx.z * blockDim.z + threadIdx.z;
  if (x < 1 || y < 1 || z < 1 || x >= n - 1 || y >= n - 1 || z >= n - 1) return;
  const int i = (z * n + y) * n + x;
  out[i] = 0.4F * in[i] +
           0.1F * (in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + in[i - n * n] + in[i + n * n]);
}

CASE(heat_3d_naive) {
  constexpr int n = 184;
  const float* in = c.zeros<float>(n * n * n);
  float* out = c.zeros<float>(n * n * n);
  c.cold([=] { heat_3d<<<dim3(n / 8, n / 8, n / 8), dim3(8, 8, 8)>>>(in, out, n); });
}

// Each thread climbs a column, and keeps the points above and below in registers.
__global__ void heat_3d_columns(const float* __restrict__ in, float* __restrict__ out, int n,
                                int depth) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < 1 || y < 1 || x >= n - 1 || y >= n - 1) return;
  float below = in[y * n + x];
  float here = in[(n + y) * n + x];
  for (int z = 1; z < depth - 1; ++z) {
    const int i = (z * n + y) * n + x;
    const float above = in[i + n * n];
    out[i] = 0.4F * here + 0.1F * (in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + below + above);
    below = here;
    here = above;
  }
}

CASE(heat_3d_marching) {
  constexpr int n = 320;
  constexpr int depth = 100;
  const float* in = c.zeros<float>(n * n * depth);
  float* out = c.zeros<float>(n * n * depth);
  const dim3 block(64, 4);
  c.cold([=] { heat_3d_columns<<<cover(n, n, block), block>>>(in, out, n, depth); });
}

__constant__ float weights[5][5];

__global__ void convolve_tiles(const float* in, float* out, int width, int height) {
  __shared__ float tile[20][20];
  const int left = blockIdx.x * 16;
  const int top = blockIdx.y * 16;
  for (int i = threadIdx.y * 16 + threadIdx.x; i < 20 * 20; i += 16 * 16) {
    const int x = left + i % 20 - 2;
    const int y = top + i / 20 - 2;
    tile[i / 20][i % 20] = x >= 0 && x < width && y >= 0 && y < height ? in[y * width + x] : 0;
  }
  __syncthreads();
  float sum = 0;
  for (int dy = 0; dy < 5; ++dy)
    for (int dx = 0; dx < 5; ++dx)
      sum += weights[dy][dx] * tile[threadIdx.y + dy][threadIdx.x + dx];
  const int x = left + threadIdx.x;
  const int y = top + threadIdx.y;
  if (x < width && y < height) out[y * width + x] = sum;
}

CASE(convolution_5x5_tiled) {
  constexpr int width = 2000;
  constexpr int height = 1500;
  const float* in = c.zeros<float>(width * height);
  float* out = c.zeros<float>(width * height);
  const dim3 block(16, 16);
  c.cold([=] { convolve_tiles<<<cover(width, height, block), block>>>(in, out, width, height); });
}

unsigned char noise(std::size_t i) { return scramble(i); }

__global__ void box_blur(const unsigned char* in, unsigned char* out, int width, int height,
                         int radius) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  int sum = 0;
  int count = 0;
  for (int row = y - radius; row <= y + radius; ++row)
    for (int column = x - radius; column <= x + radius; ++column)
      if (row >= 0 && row < height && column >= 0 && column < width) {
        sum += in[row * width + column];
        ++count;
      }
  out[y * width + x] = sum / count;
}

CASE(box_blur_7x7_warm) {
  constexpr int width = 1024;
  constexpr int height = 768;
  const unsigned char* in = c.array(width * height, noise);
  unsigned char* out = c.zeros<unsigned char>(width * height);
  const dim3 block(16, 16);
  c.warm([=] { box_blur<<<cover(width, height, block), block>>>(in, out, width, height, 3); });
}

__global__ void sobel(const unsigned char* in, unsigned char* out, int width, int height) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < 1 || y < 1 || x >= width - 1 || y >= height - 1) return;
  const auto at = [=](int dx, int dy) { return in[(y + dy) * width + x + dx]; };
  const int gx = at(1, -1) + 2 * at(1, 0) + at(1, 1) - at(-1, -1) - 2 * at(-1, 0) - at(-1, 1);
  const int gy = at(-1, 1) + 2 * at(0, 1) + at(1, 1) - at(-1, -1) - 2 * at(0, -1) - at(1, -1);
  out[y * width + x] = fminf(sqrtf(gx * gx + gy * gy), 255);
}

CASE(sobel_edges) {
  constexpr int width = 2560;
  constexpr int height = 1440;
  const unsigned char* in = c.array(width * height, noise);
  unsigned char* out = c.zeros<unsigned char>(width * height);
  const dim3 block(32, 32);
  c.cold([=] { sobel<<<cover(width, height, block), block>>>(in, out, width, height); });
}

__global__ void median(const float* in, float* out, int width, int height) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < 1 || y < 1 || x >= width - 1 || y >= height - 1) return;
  float window[9];
  for (int i = 0; i < 9; ++i) window[i] = in[(y + i / 3 - 1) * width + x + i % 3 - 1];
  for (int i = 0; i < 5; ++i)
    for (int j = i + 1; j < 9; ++j) {
      const float low = fminf(window[i], window[j]);
      window[j] = fmaxf(window[i], window[j]);
      window[i] = low;
    }
  out[y * width + x] = window[4];
}

CASE(median_3x3_warm) {
  constexpr int width = 1920;
  constexpr int height = 1080;
  const float* in = c.floats(width * height);
  float* out = c.zeros<float>(width * height);
  const dim3 block(32, 4);
  c.warm([=] { median<<<cover(width, height, block), block>>>(in, out, width, height); });
}

__global__ void max_pool(const float* in, float* out, int side, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const int x = i % side;
  const int y = i / side % side;
  const int plane = i / (side * side);
  const float* corner = in + ((plane * side + y) * 2 * side + x) * 2;
  out[i] = fmaxf(fmaxf(corner[0], corner[1]), fmaxf(corner[2 * side], corner[2 * side + 1]));
}

CASE(max_pool_2x2) {
  constexpr int n = 16 * 64 * 56 * 56;
  const float* in = c.zeros<float>(4 * n);
  float* out = c.zeros<float>(n);
  c.cold([=] { max_pool<<<n / 512, 512>>>(in, out, 56, n); });
}

__global__ void resize(const float* in, int2 from, float* out, int2 to) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= to.x || y >= to.y) return;
  const float u = x * (from.x - 1.0F) / to.x;
  const float v = y * (from.y - 1.0F) / to.y;
  const int left = u;
  const int top = v;
  const float* corner = in + top * from.x + left;
  const float upper = corner[0] + (u - left) * (corner[1] - corner[0]);
  const float lower = corner[from.x] + (u - left) * (corner[from.x + 1] - corner[from.x]);
  out[y * to.x + x] = upper + (v - top) * (lower - upper);
}

CASE(bilinear_resize) {
  const int2 from{1920, 1080};
  const int2 to{3200, 1800};
  const float* in = c.floats(from.x * from.y);
  float* out = c.zeros<float>(to.x * to.y);
  const dim3 block(32, 16);
  c.cold([=] { resize<<<cover(to.x, to.y, block), block>>>(in, from, out, to); });
}

__global__ void transpose(const float* in, float* out, int width, int height) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < width && y < height) out[x * height + y] = in[y * width + x];
}

CASE(transpose_naive) {
  constexpr int width = 3000;
  constexpr int height = 2000;
  const float* in = c.zeros<float>(width * height);
  float* out = c.zeros<float>(width * height);
  const dim3 block(32, 8);
  c.cold([=] { transpose<<<cover(width, height, block), block>>>(in, out, width, height); });
}

template <int Padding>
__global__ void transpose_tiles(const float* in, float* out, int n) {
  __shared__ float tile[32][32 + Padding];
  const int left = blockIdx.x * 32;
  const int top = blockIdx.y * 32;
  for (int y = threadIdx.y; y < 32; y += blockDim.y)
    tile[y][threadIdx.x] = in[(top + y) * n + left + threadIdx.x];
  __syncthreads();
  for (int y = threadIdx.y; y < 32; y += blockDim.y)
    out[(left + y) * n + top + threadIdx.x] = tile[threadIdx.x][y];
}

CASE(transpose_tiled) {
  constexpr int n = 2560;
  const float* in = c.zeros<float>(n * n);
  float* out = c.zeros<float>(n * n);
  c.cold([=] { transpose_tiles<0><<<dim3(n / 32, n / 32), dim3(32, 32)>>>(in, out, n); });
}

CASE(transpose_padded) {
  constexpr int n = 4096;
  const float* in = c.zeros<float>(n * n);
  float* out = c.zeros<float>(n * n);
  c.cold([=] { transpose_tiles<1><<<dim3(n / 32, n / 32), dim3(32, 8)>>>(in, out, n); });
}
