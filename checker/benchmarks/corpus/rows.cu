// Kernels that sum, normalise or scan the rows or the columns of a matrix.
#include <cfloat>

#include "corpus.cuh"

__device__ float warp_max(float x) {
  for (int step = 16; step > 0; step /= 2) x = fmaxf(x, __shfl_xor_sync(~0U, x, step));
  return x;
}

__global__ void softmax_by_thread(const float* in, float* out, int rows, int width) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  const float* x = in + row * width;
  float largest = -FLT_MAX;
  for (int j = 0; j < width; ++j) largest = fmaxf(largest, x[j]);
  float sum = 0;
  for (int j = 0; j < width; ++j) sum += expf(x[j] - largest);
  for (int j = 0; j < width; ++j) out[row * width + j] = expf(x[j] - largest) / sum;
}

CASE(softmax_thread_per_row) {
  constexpr int rows = 8192;
  constexpr int width = 200;
  const float* in = c.floats(rows * width);
  float* out = c.zeros<float>(rows * width);
  c.cold([=] { softmax_by_thread<<<rows / 128, 128>>>(in, out, rows, width); });
}

__global__ void softmax_by_warp(const float* in, float* out, int width) {
  const int row = blockIdx.x * blockDim.y + threadIdx.y;
  const float* x = in + row * width;
  float largest = -FLT_MAX;
  for (int j = threadIdx.x; j < width; j += 32) largest = fmaxf(largest, x[j]);
  largest = warp_max(largest);
  float sum = 0;
  for (int j = threadIdx.x; j < width; j += 32) sum += __expf(x[j] - largest);
  const float scale = 1 / warp_sum(sum);
  for (int j = threadIdx.x; j < width; j += 32)
    out[row * width + j] = __expf(x[j] - largest) * scale;
}

CASE(softmax_warp_per_row) {
  constexpr int rows = 12'288;
  constexpr int width = 512;
  const float* in = c.floats(rows * width);
  float* out = c.zeros<float>(rows * width);
  c.cold([=] { softmax_by_warp<<<rows / 4, dim3(32, 4)>>>(in, out, width); });
}

__global__ void layer_norm(const float* in, const float* gain, const float* bias, float* out,
                           int width) {
  const float* x = in + blockIdx.x * width;
  float sum = 0;
  for (int j = threadIdx.x; j < width; j += blockDim.x) sum += x[j];
  const float mean = block_sum(sum) / width;
  float squares = 0;
  for (int j = threadIdx.x; j < width; j += blockDim.x) squares += (x[j] - mean) * (x[j] - mean);
  const float scale = rsqrtf(block_sum(squares) / width + 1e-5F);
  for (int j = threadIdx.x; j < width; j += blockDim.x)
    out[blockIdx.x * width + j] = (x[j] - mean) * scale * gain[j] + bias[j];
}

CASE(layer_norm_block_per_row) {
  constexpr int rows = 4096;
  constexpr int width = 768;
  const float* in = c.floats(rows * width);
  const float* gain = c.floats(width);
  const float* bias = c.floats(width);
  float* out = c.zeros<float>(rows * width);
  c.cold([=] { layer_norm<<<rows, 256>>>(in, gain, bias, out, width); });
}

// A block has a thread for every four values of its row.
__global__ void rms_norm(const float4* in, const float4* gain, float4* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float4 x = in[i];
  const float squares = block_sum(x.x * x.x + x.y * x.y + x.z * x.z + x.w * x.w);
  const float scale = rsqrtf(squares / (4 * blockDim.x) + 1e-6F);
  const float4 g = gain[threadIdx.x];
  out[i] = {x.x * scale * g.x, x.y * scale * g.y, x.z * scale * g.z, x.w * scale * g.w};
}

CASE(rms_norm_float4) {
  constexpr int rows = 3000;
  const float4* in = c.zeros<float4>(rows * 1024);
  const float4* gain = c.zeros<float4>(1024);
  float4* out = c.zeros<float4>(rows * 1024);
  c.cold([=] { rms_norm<<<rows, 1024>>>(in, gain, out); });
}

__global__ void row_sums(const float* in, float* sums, int width) {
  extern __shared__ float tree[];
  float sum = 0;
  for (int j = threadIdx.x; j < width; j += blockDim.x) sum += in[blockIdx.x * width + j];
  tree[threadIdx.x] = sum;
  for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) tree[threadIdx.x] += tree[threadIdx.x + half];
  }
  if (threadIdx.x == 0) sums[blockIdx.x] = tree[0];
}

CASE(row_sums_block_per_row_warm) {
  constexpr int rows = 7000;
  constexpr int width = 600;
  const float* in = c.zeros<float>(rows * width);
  float* sums = c.zeros<float>(rows);
  c.warm([=] { row_sums<<<rows, 256, 256 * sizeof(float)>>>(in, sums, width); });
}

__global__ void column_sums(const double* in, double* sums, int rows, int width) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  if (column >= width) return;
  double sum = 0;
  for (int row = 0; row < rows; ++row) sum += in[row * width + column];
  sums[column] = sum;
}

CASE(column_sums_of_doubles) {
  constexpr int rows = 500;
  constexpr int width = 20'000;
  const double* in = c.zeros<double>(rows * width);
  double* sums = c.zeros<double>(width);
  c.cold([=] { column_sums<<<(width + 255) / 256, 256>>>(in, sums, rows, width); });
}

__global__ void matvec_by_thread(const float* a, const float* x, float* y, int rows, int width) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  float sum = 0;
  for (int j = 0; j < width; ++j) sum += a[row * width + j] * x[j];
  y[row] = sum;
}

CASE(matvec_thread_per_row) {
  constexpr int rows = 5000;
  constexpr int width = 1024;
  const float* a = c.zeros<float>(rows * width);
  const float* x = c.floats(width);
  float* y = c.zeros<float>(rows);
  c.cold([=] { matvec_by_thread<<<(rows + 63) / 64, 64>>>(a, x, y, rows, width); });
}

__global__ void matvec_by_warp(const float* a, const float* x, float* y, int width) {
  const int row = blockIdx.x * blockDim.y + threadIdx.y;
  float sum = 0;
  for (int j = threadIdx.x; j < width; j += 32) sum += a[row * width + j] * x[j];
  sum = warp_sum(sum);
  if (threadIdx.x == 0) y[row] = sum;
}

CASE(matvec_warp_per_row) {
  constexpr int rows = 6144;
  constexpr int width = 4096;
  const float* a = c.zeros<float>(rows * width);
  const float* x = c.floats(width);
  float* y = c.zeros<float>(rows);
  c.cold([=] { matvec_by_warp<<<rows / 8, dim3(32, 8)>>>(a, x, y, width); });
}

__global__ void matvec_transposed(const float* a, const float* x, float* y, int rows, int width) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  if (column >= width) return;
  float sum = 0;
  for (int row = 0; row < rows; ++row) sum += a[row * width + column] * x[row];
  y[column] = sum;
}

CASE(matvec_transposed_warm) {
  constexpr int rows = 1500;
  constexpr int width = 2000;
  const float* a = c.zeros<float>(rows * width);
  const float* x = c.floats(rows);
  float* y = c.zeros<float>(width);
  c.warm([=] { matvec_transposed<<<(width + 127) / 128, 128>>>(a, x, y, rows, width); });
}

__global__ void dot(const float* a, const float* b, float* sums, int n) {
  float sum = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    sum += a[i] * b[i];
  sum = block_sum(sum);
  if (threadIdx.x == 0) sums[blockIdx.x] = sum;
}

CASE(dot_product) {
  constexpr int n = 20'000'000;
  const float* a = c.zeros<float>(n);
  const float* b = c.zeros<float>(n);
  float* sums = c.zeros<float>(1024);
  c.cold([=] { dot<<<1024, 256>>>(a, b, sums, n); });
}

__global__ void argmax(const float* in, int* winners, int width) {
  __shared__ float value[512];
  __shared__ int index[512];
  const unsigned t = threadIdx.x;
  float best = -FLT_MAX;
  int where = 0;
  for (int j = t; j < width; j += blockDim.x) {
    const float x = in[blockIdx.x * width + j];
    if (x > best) {
      best = x;
      where = j;
    }
  }
  value[t] = best;
  index[t] = where;
  for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
    __syncthreads();
    if (t < half && value[t + half] > value[t]) {
      value[t] = value[t + half];
      index[t] = index[t + half];
    }
  }
  if (t == 0) winners[blockIdx.x] = index[0];
}

CASE(argmax_of_few_long_rows) {
  constexpr int rows = 48;
  constexpr int width = 50'257;
  const float* in = c.floats(rows * width);
  int* winners = c.zeros<int>(rows);
  c.cold([=] { argmax<<<rows, 512>>>(in, winners, width); });
}

__global__ void cross_entropy(const float* logits, const int* label, float* loss, int classes) {
  const int row = blockIdx.x;
  const float* x = logits + row * classes;
  float largest = -FLT_MAX;
  for (int j = threadIdx.x; j < classes; j += 32) largest = fmaxf(largest, x[j]);
  largest = warp_max(largest);
  float sum = 0;
  for (int j = threadIdx.x; j < classes; j += 32) sum += expf(x[j] - largest);
  sum = warp_sum(sum);
  if (threadIdx.x == 0) loss[row] = logf(sum) + largest - x[label[row]];
}

CASE(cross_entropy_loss) {
  constexpr int rows = 6000;
  constexpr int classes = 1000;
  const float* logits = c.floats(rows * classes);
  const int* label =
      c.array(rows, [](std::size_t i) { return static_cast<int>(scramble(i) % classes); });
  float* loss = c.zeros<float>(rows);
  c.cold([=] { cross_entropy<<<rows, 32>>>(logits, label, loss, classes); });
}

__global__ void scan_rows(const int* in, int* out) {
  __shared__ int sums[512];
  const unsigned t = threadIdx.x;
  sums[t] = in[blockIdx.x * blockDim.x + t];
  for (unsigned step = 1; step < blockDim.x; step *= 2) {
    __syncthreads();
    const int earlier = t >= step ? sums[t - step] : 0;
    __syncthreads();
    sums[t] += earlier;
  }
  out[blockIdx.x * blockDim.x + t] = sums[t];
}

CASE(block_scan_kogge_stone_warm) {
  constexpr int rows = 4000;
  const int* in = c.zeros<int>(rows * 512);
  int* out = c.zeros<int>(rows * 512);
  c.warm([=] { scan_rows<<<rows, 512>>>(in, out); });
}
