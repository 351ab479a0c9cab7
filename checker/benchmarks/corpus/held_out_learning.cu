// Held-out kernels from machine learning.
#include <cuda_fp16.h>
#include <mma.h>

#include "corpus.cuh"

__global__ void gelu(const float* x, const float* bias, float* y, int n, int width) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const float v = x[i] + bias[i % width];
  y[i] = 0.5F * v * (1 + tanhf(0.79788456F * (v + 0.044715F * v * v * v)));
}
CASE(bias_and_gelu) {
  constexpr int width = 3072, n = 1500 * width;
  const float *x = c.floats(n), *bias = c.floats(width);
  float* y = c.zeros<float>(n);
  c.cold([=] { gelu<<<(n + 255) / 256, 256>>>(x, bias, y, n, width); });
}

__global__ void swiglu(const __half2* gate, const __half2* up, __half2* y, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    const float2 g = __half22float2(gate[i]);
    y[i] = __hmul2(up[i], __floats2half2_rn(g.x / (1 + __expf(-g.x)), g.y / (1 + __expf(-g.y))));
  }
}
CASE(swiglu_of_halves) {
  constexpr int n = 700 * 5504;
  const auto* gate = reinterpret_cast<const __half2*>(
      c.array(n, [](size_t i) { return 0x38003800U | (scramble(i) & 0x87FF87FFU); }));
  __half2 *up = c.zeros<__half2>(n), *y = c.zeros<__half2>(n);
  c.cold([=] { swiglu<<<1056, 256>>>(gate, up, y, n); });
}

__global__ void adam(float* w, const float* g, float* m, float* v, int n, float rate) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const float mean = 0.9F * m[i] + 0.1F * g[i];
  const float square = 0.999F * v[i] + 0.001F * g[i] * g[i];
  m[i] = mean;
  v[i] = square;
  w[i] -= rate * (mean / (sqrtf(square) + 1e-8F) + 0.01F * w[i]);
}
CASE(adamw_step) {
  constexpr int n = 3'300'000;
  float *w = c.zeros<float>(n), *g = c.floats(n), *m = c.zeros<float>(n), *v = c.zeros<float>(n);
  c.cold([=] { adam<<<(n + 511) / 512, 512>>>(w, g, m, v, n, 1e-3F); });
}

__global__ void batch_statistics(const float* x, float2* moments, int batch, int area) {
  __shared__ float sums[256], squares[256];
  const int t = threadIdx.x;
  float sum = 0, square = 0;
  for (int b = 0; b < batch; ++b)
    for (int i = t; i < area; i += 256) {
      const float v = x[(b * gridDim.x + blockIdx.x) * area + i];
      sum += v;
      square += v * v;
    }
  sums[t] = sum;
  squares[t] = square;
  for (int step = 128; step > 0; step /= 2) {
    __syncthreads();
    if (t < step) {
      sums[t] += sums[t + step];
      squares[t] += squares[t + step];
    }
  }
  if (t == 0) moments[blockIdx.x] = {sums[0] / (batch * area), squares[0] / (batch * area)};
}
CASE(batch_norm_statistics) {
  const float* x = c.zeros<float>(48 * 192 * 784);
  float2* moments = c.zeros<float2>(192);
  c.cold([=] { batch_statistics<<<192, 256>>>(x, moments, 48, 784); });
}

__global__ void unit_rows(const float* x, float* y, int width) {
  const int start = (blockIdx.x * blockDim.y + threadIdx.y) * width;
  float sum = 0;
  for (int i = threadIdx.x; i < width; i += 32) sum += x[start + i] * x[start + i];
  for (int step = 16; step > 0; step /= 2) sum += __shfl_xor_sync(~0U, sum, step);
  const float scale = rsqrtf(sum + 1e-6F);
  for (int i = threadIdx.x; i < width; i += 32) y[start + i] = x[start + i] * scale;
}
CASE(l2_normalise_embeddings) {
  constexpr int rows = 20'000, width = 300;
  float *x = c.zeros<float>(rows * width), *y = c.zeros<float>(rows * width);
  c.cold([=] { unit_rows<<<rows / 4, dim3(32, 4)>>>(x, y, width); });
}

__global__ void average_pool(const float* x, float* y, int planes, int area) {
  const int plane = blockIdx.x * blockDim.x + threadIdx.x;
  if (plane >= planes) return;
  float sum = 0;
  for (int i = 0; i < area; ++i) sum += x[plane * area + i];
  y[plane] = sum / area;
}
CASE(global_average_pool_7x7) {
  constexpr int planes = 64 * 2048;
  float *x = c.zeros<float>(planes * 49), *y = c.zeros<float>(planes);
  c.cold([=] { average_pool<<<planes / 128, 128>>>(x, y, planes, 49); });
}

__global__ void convolve(const float* x, const float* w, float* y, int channels, int side) {
  const int col = blockIdx.x * blockDim.x + threadIdx.x,
            row = blockIdx.y * blockDim.y + threadIdx.y;
  const int out = side - 2;
  if (col >= out || row >= out) return;
  float sum = 0;
  for (int k = 0; k < channels; ++k)
    for (int p = 0; p < 3; ++p)
      for (int q = 0; q < 3; ++q)
        sum += x[(k * side + row + p) * side + col + q] *
               w[(blockIdx.z * channels + k) * 9 + p * 3 + q];
  y[(blockIdx.z * out + row) * out + col] = fmaxf(sum, 0);
}
CASE(convolution_layer_direct) {
  float *x = c.floats(32 * 58 * 58), *w = c.floats(64 * 32 * 9), *y = c.zeros<float>(64 * 56 * 56);
  c.warm([=] { convolve<<<dim3(4, 4, 64), dim3(16, 16)>>>(x, w, y, 32, 58); });
}

__global__ void im2col(const float* x, float* columns, int n, int side) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const int col = i % side, row = i / side % side, k = i / (side * side);
  for (int p = 0; p < 3; ++p)
    for (int q = 0; q < 3; ++q) {
      const int r = row + p - 1, s = col + q - 1;
      const bool inside = r >= 0 && r < side && s >= 0 && s < side;
      columns[((k * 9 + p * 3 + q) * side + row) * side + col] =
          inside ? x[(k * side + r) * side + s] : 0;
    }
}
CASE(im2col_3x3) {
  constexpr int n = 96 * 112 * 112;
  float *x = c.zeros<float>(n), *columns = c.zeros<float>(9 * n);
  c.cold([=] { im2col<<<(n + 1023) / 1024, 1024>>>(x, columns, n, 112); });
}

__global__ void embedding_backward(const int* tokens, const float* gradient, float* table,
                                   int width) {
  const int row = tokens[blockIdx.x];
  for (int i = threadIdx.x; i < width; i += blockDim.x)
    atomicAdd(&table[row * width + i], gradient[blockIdx.x * width + i]);
}
CASE(embedding_gradient) {
  const int* tokens = c.array(8192, [](size_t i) {
    const float f = fraction(i);
    return static_cast<int>(f * f * f * 20'000);
  });
  float *gradient = c.zeros<float>(8192 * 384), *table = c.zeros<float>(20'000 * 384);
  c.cold([=] { embedding_backward<<<8192, 128>>>(tokens, gradient, table, 384); });
}

__global__ void quantise(const float4* x, char4* q, float* scales) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float4 v = x[i];
  float top = fmaxf(fmaxf(fabsf(v.x), fabsf(v.y)), fmaxf(fabsf(v.z), fabsf(v.w)));
  for (int step = 16; step > 0; step /= 2) top = fmaxf(top, __shfl_xor_sync(~0U, top, step));
  const float s = 127 / (top + 1e-6F);
  q[i] = make_char4(__float2int_rn(v.x * s), __float2int_rn(v.y * s), __float2int_rn(v.z * s),
                    __float2int_rn(v.w * s));
  if (i % 32 == 0) scales[i / 32] = top;
}
CASE(quantise_groups_to_int8) {
  constexpr int n = 11'000 * 256;
  const float4* x = c.zeros<float4>(n);
  char4* q = c.zeros<char4>(n);
  float* scales = c.zeros<float>(n / 32);
  c.cold([=] { quantise<<<n / 256, 256>>>(x, q, scales); });
}

__global__ void int8_matvec(const int* w, const int* x, float* y, int words) {
  const int row = blockIdx.x * blockDim.y + threadIdx.y;
  int sum = 0;
  for (int i = threadIdx.x; i < words; i += 32) sum = __dp4a(w[row * words + i], x[i], sum);
  for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(~0U, sum, step);
  if (threadIdx.x == 0) y[row] = 0.01F * sum;
}
CASE(int8_linear_layer) {
  const int *w = c.zeros<int>(11'008 * 1024), *x = c.zeros<int>(1024);
  float* y = c.zeros<float>(11'008);
  c.cold([=] { int8_matvec<<<11'008 / 8, dim3(32, 8)>>>(w, x, y, 1024); });
}

__global__ void rotary(float* q, int heads) {
  const int half = blockDim.x;
  float* head = q + (blockIdx.x * heads + blockIdx.y) * 2 * half;
  float sine, cosine;
  sincosf(blockIdx.x * powf(10'000, -static_cast<float>(threadIdx.x) / half), &sine, &cosine);
  const float a = head[threadIdx.x], b = head[threadIdx.x + half];
  head[threadIdx.x] = a * cosine - b * sine;
  head[threadIdx.x + half] = a * sine + b * cosine;
}
CASE(rotary_positions) {
  float* q = c.zeros<float>(1200 * 24 * 128);
  c.cold([=] { rotary<<<dim3(1200, 24), 64>>>(q, 24); });
}

__global__ void causal_scores(const float* q, const float* k, float* scores, int length,
                              int depth) {
  const int key = blockIdx.x * 16 + threadIdx.x, query = blockIdx.y * 16 + threadIdx.y;
  const int first = blockIdx.z * length;
  float sum = -1e30F;
  if (key <= query) {
    sum = 0;
    for (int d = 0; d < depth; ++d)
      sum += q[(first + query) * depth + d] * k[(first + key) * depth + d];
  }
  scores[(first + query) * length + key] = sum * 0.125F;
}
CASE(causal_attention_scores) {
  float *q = c.floats(8 * 256 * 64), *k = c.floats(8 * 256 * 64),
        *scores = c.zeros<float>(8 * 256 * 256);
  c.cold([=] { causal_scores<<<dim3(16, 16, 8), dim3(16, 16)>>>(q, k, scores, 256, 64); });
}

__global__ void weigh_values(const float* weights, const __half* values, __half* out, int length) {
  float sum = 0;
  for (int t = 0; t < length; ++t)
    sum += weights[blockIdx.x * length + t] *
           __half2float(values[(blockIdx.x * length + t) * blockDim.x + threadIdx.x]);
  out[blockIdx.x * blockDim.x + threadIdx.x] = __float2half(sum);
}
CASE(decode_attention_values) {
  const float* weights = c.floats(160 * 600);
  __half *values = c.zeros<__half>(160 * 600 * 128), *out = c.zeros<__half>(160 * 128);
  c.cold([=] { weigh_values<<<160, 128>>>(weights, values, out, 600); });
}

__global__ void dense(const float* x, const float* w, float* y, int inputs, int outputs) {
  __shared__ float xs[16][16], ws[16][17];
  const int tx = threadIdx.x, ty = threadIdx.y, row = blockIdx.y * 16 + ty;
  float sum = 0;
  for (int k = 0; k < inputs; k += 16) {
    xs[ty][tx] = x[row * inputs + k + tx];
    ws[ty][tx] = w[(blockIdx.x * 16 + ty) * inputs + k + tx];
    __syncthreads();
    for (int i = 0; i < 16; ++i) sum += xs[ty][i] * ws[tx][i];
    __syncthreads();
  }
  y[row * outputs + blockIdx.x * 16 + tx] = fmaxf(sum, 0);
}
CASE(dense_layer_tiled) {
  float *x = c.floats(256 * 784), *w = c.floats(400 * 784), *y = c.zeros<float>(256 * 400);
  c.cold([=] { dense<<<dim3(25, 16), dim3(16, 16)>>>(x, w, y, 784, 400); });
}

__global__ void weight_gradient(const float* x, const float* dy, float* dw, int batch, int inputs,
                                int outputs) {
  const int in = blockIdx.x * blockDim.x + threadIdx.x, out = blockIdx.y;
  if (in >= inputs) return;
  float sum = 0;
  for (int b = 0; b < batch; ++b) sum += dy[b * outputs + out] * x[b * inputs + in];
  dw[out * inputs + in] = sum;
}
CASE(dense_weight_gradient) {
  float *x = c.floats(200 * 1000), *dy = c.floats(200 * 300), *dw = c.zeros<float>(300 * 1000);
  c.warm([=] { weight_gradient<<<dim3(8, 300), 128>>>(x, dy, dw, 200, 1000, 300); });
}

__global__ void project(const __half* x, const __half* w, float* y, int inputs, int outputs) {
  namespace wmma = nvcuda::wmma;
  const int row = (blockIdx.y * blockDim.y + threadIdx.y) * 16, col = blockIdx.x * 32;
  wmma::fragment<wmma::matrix_a, 16, 16, 16, __half, wmma::row_major> a;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, __half, wmma::col_major> b;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums[2];
  for (auto& sum : sums) wmma::fill_fragment(sum, 0);
  for (int k = 0; k < inputs; k += 16) {
    wmma::load_matrix_sync(a, x + row * inputs + k, inputs);
    for (int j = 0; j < 2; ++j) {
      wmma::load_matrix_sync(b, w + (col + 16 * j) * inputs + k, inputs);
      wmma::mma_sync(sums[j], a, b, sums[j]);
    }
  }
  for (int j = 0; j < 2; ++j)
    wmma::store_matrix_sync(y + row * outputs + col + 16 * j, sums[j], outputs,
                            wmma::mem_row_major);
}
CASE(wmma_projection) {
  const __half *x = c.zeros<__half>(384 * 768), *w = c.zeros<__half>(1152 * 768);
  float* y = c.zeros<float>(384 * 1152);
  c.cold([=] { project<<<dim3(36, 6), dim3(32, 4)>>>(x, w, y, 768, 1152); });
}
