// Held-out kernels for images and signals, and beginners' first attempts.
#include "corpus.cuh"

namespace {
unsigned char* bytes(Case& c, size_t n) {
  return reinterpret_cast<unsigned char*>(c.array((n + 3) / 4, scramble));
}
__device__ int thread_x() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ int thread_y() { return blockIdx.y * blockDim.y + threadIdx.y; }
__device__ unsigned char to_byte(float v) { return fminf(fmaxf(v, 0), 255); }
}  // namespace

__global__ void nv12_to_rgba(const unsigned char* frame, uchar4* out, int w, int h) {
  const int x = thread_x(), y = thread_y();
  const unsigned char* chroma = frame + (h + y / 2) * w + x / 2 * 2;
  const float l = frame[y * w + x], u = chroma[0] - 128, v = chroma[1] - 128;
  out[y * w + x] = {to_byte(l + 1.4F * v), to_byte(l - 0.34F * u - 0.71F * v),
                    to_byte(l + 1.77F * u), 255};
}
CASE(nv12_frame_to_rgba) {
  const unsigned char* frame = bytes(c, 3200 * 2700);
  uchar4* out = c.zeros<uchar4>(3200 * 1800);
  c.cold([=] { nv12_to_rgba<<<dim3(100, 225), dim3(32, 8)>>>(frame, out, 3200, 1800); });
}

__global__ void to_hsv(const unsigned char* rgb, float3* hsv, int n) {
  const int i = thread_x();
  if (i >= n) return;
  const float r = rgb[3 * i], g = rgb[3 * i + 1], b = rgb[3 * i + 2];
  const float top = fmaxf(r, fmaxf(g, b)), range = top - fminf(r, fminf(g, b));
  float hue = 0;
  if (range == 0)
    hue = 0;
  else if (top == r)
    hue = (g - b) / range;
  else if (top == g)
    hue = 2 + (b - r) / range;
  else
    hue = 4 + (r - g) / range;
  hsv[i] = {60 * hue, top > 0 ? range / top : 0, top / 255};
}
CASE(rgb_to_hsv_branches) {
  constexpr int n = 1920 * 1080;
  const unsigned char* rgb = bytes(c, 3 * n);
  float3* hsv = c.zeros<float3>(n);
  c.cold([=] { to_hsv<<<n / 256, 256>>>(rgb, hsv, n); });
}

__global__ void blur_columns(const float* in, const float* weights, float* out, int w, int h,
                             int radius) {
  const int x = thread_x(), y = thread_y();
  float sum = 0;
  for (int k = -radius; k <= radius; ++k)
    sum += weights[k + radius] * in[min(max(y + k, 0), h - 1) * w + x];
  out[y * w + x] = sum;
}
CASE(gaussian_blur_vertical) {
  float *in = c.zeros<float>(1920 * 1200), *weights = c.floats(13),
        *out = c.zeros<float>(1920 * 1200);
  c.cold([=] { blur_columns<<<dim3(30, 300), dim3(64, 4)>>>(in, weights, out, 1920, 1200, 6); });
}

__global__ void bilateral(const float* in, float* out, int w, int h) {
  const int x = thread_x(), y = thread_y();
  if (x < 2 || y < 2 || x >= w - 2 || y >= h - 2) return;
  float sum = 0, total = 0;
  for (int dy = -2; dy <= 2; ++dy)
    for (int dx = -2; dx <= 2; ++dx) {
      const float v = in[(y + dy) * w + x + dx], change = v - in[y * w + x];
      const float weight = expf(-0.2F * (dx * dx + dy * dy) - 8 * change * change);
      sum += weight * v;
      total += weight;
    }
  out[y * w + x] = sum / total;
}
CASE(bilateral_filter_5x5) {
  float *in = c.floats(1280 * 960), *out = c.zeros<float>(1280 * 960);
  c.warm([=] { bilateral<<<dim3(80, 60), dim3(16, 16)>>>(in, out, 1280, 960); });
}

__global__ void rotate(const uchar4* in, uchar4* out, int side, float sine, float cosine) {
  const int x = thread_x(), y = thread_y(), mid = side / 2;
  const int u = mid + __float2int_rn((x - mid) * cosine - (y - mid) * sine);
  const int v = mid + __float2int_rn((x - mid) * sine + (y - mid) * cosine);
  out[y * side + x] = u >= 0 && u < side && v >= 0 && v < side ? in[v * side + u] : uchar4{};
}
CASE(rotate_by_thirty_degrees) {
  uchar4 *in = c.zeros<uchar4>(2240 * 2240), *out = c.zeros<uchar4>(2240 * 2240);
  c.cold([=] { rotate<<<dim3(70, 70), dim3(32, 32)>>>(in, out, 2240, 0.5F, 0.866F); });
}

__global__ void split_channels(const short* frames, float* channels, int count, int length) {
  const int i = thread_x();
  if (i < count * length) channels[i % count * length + i / count] = frames[i] / 32768.0F;
}
CASE(deinterleave_audio) {
  constexpr int n = 6 * 720'000;
  const short* frames = c.zeros<short>(n);
  float* channels = c.zeros<float>(n);
  c.cold([=] { split_channels<<<(n + 255) / 256, 256>>>(frames, channels, 6, 720'000); });
}

__global__ void trace(const float4* spheres, float* image, int count, int w) {
  const int x = thread_x(), y = thread_y();
  const float u = 2.0F * x / w - 1, v = 2.0F * y / w - 0.75F, scale = rsqrtf(u * u + v * v + 1);
  float nearest = 1e9F, shade = 0;
  for (int k = 0; k < count; ++k) {
    const float4 s = spheres[k];
    const float along = (u * s.x + v * s.y + s.z) * scale;
    const float inside = along * along - s.x * s.x - s.y * s.y - s.z * s.z + s.w * s.w;
    if (inside <= 0) continue;
    const float depth = sqrtf(inside);
    if (along - depth < nearest) {
      nearest = along - depth;
      shade = depth / s.w;
    }
  }
  image[y * w + x] = shade;
}
CASE(ray_sphere_casting) {
  const float4* spheres = c.array(40, [](size_t i) {
    return float4{12 * fraction(i) - 6, 8 * fraction(i + 40) - 4, 6 + 4 * fraction(i + 80), 0.7F};
  });
  float* image = c.zeros<float>(800 * 600);
  c.cold([=] { trace<<<dim3(100, 75), dim3(8, 8)>>>(spheres, image, 40, 800); });
}

__global__ void dct(const float* in, const float* basis, float* out, int w) {
  __shared__ float tile[8][8], rows[8][8];
  const int x = threadIdx.x, y = threadIdx.y, i = thread_y() * w + thread_x();
  tile[y][x] = in[i];
  __syncthreads();
  float sum = 0;
  for (int k = 0; k < 8; ++k) sum += tile[y][k] * basis[x * 8 + k];
  rows[y][x] = sum;
  __syncthreads();
  sum = 0;
  for (int k = 0; k < 8; ++k) sum += rows[k][x] * basis[y * 8 + k];
  out[i] = sum;
}
CASE(dct_8x8_blocks) {
  float *in = c.zeros<float>(1920 * 1080), *basis = c.floats(64),
        *out = c.zeros<float>(1920 * 1080);
  c.cold([=] { dct<<<dim3(240, 135), dim3(8, 8)>>>(in, basis, out, 1920); });
}

__global__ void stockham(const float2* in, float2* out, int half, int span) {
  const int i = thread_x(), k = i & (span - 1);
  float sine, cosine;
  sincospif(-static_cast<float>(k) / span, &sine, &cosine);
  const float2 a = in[i], b = in[i + half];
  const float re = b.x * cosine - b.y * sine, im = b.x * sine + b.y * cosine;
  out[2 * i - k] = {a.x + re, a.y + im};
  out[2 * i - k + span] = {a.x - re, a.y - im};
}
CASE(fft_stockham_pass) {
  constexpr int half = 1 << 21;
  float2 *in = c.zeros<float2>(2 * half), *out = c.zeros<float2>(2 * half);
  c.cold([=] { stockham<<<half / 256, 256>>>(in, out, half, 4); });
}

__global__ void add_one_each(const float* a, const float* b, float* sum) {
  sum[blockIdx.x] = a[blockIdx.x] + b[blockIdx.x];
}
CASE(one_thread_per_block_add) {
  constexpr int n = 100'000;
  float *a = c.floats(n), *b = c.floats(n), *sum = c.zeros<float>(n);
  c.cold([=] { add_one_each<<<n, 1>>>(a, b, sum); });
}

__global__ void correct_gamma(const unsigned char* in, unsigned char* out, int n) {
  for (int i = thread_x(); i < n; i += gridDim.x * blockDim.x)
    out[i] = to_byte(255 * powf(in[i] / 255.0F, 0.4545F));
}
CASE(gamma_with_four_blocks) {
  constexpr int n = 640 * 480;
  unsigned char *in = bytes(c, n), *out = c.zeros<unsigned char>(n);
  c.cold([=] { correct_gamma<<<4, 1024>>>(in, out, n); });
}

__global__ void sum_along_rows(const unsigned char* in, int* out, int w, int h) {
  const int y = thread_x();
  if (y >= h) return;
  int sum = 0;
  for (int x = 0; x < w; ++x) out[y * w + x] = sum += in[y * w + x];
}
CASE(integral_image_thread_per_row) {
  const unsigned char* in = bytes(c, 1280 * 720);
  int* out = c.zeros<int>(1280 * 720);
  c.cold([=] { sum_along_rows<<<12, 64>>>(in, out, 1280, 720); });
}

__global__ void blend(const float* a, const float* b, float* out, int w, int h) {
  const int row = thread_x(), col = thread_y();
  if (row < h && col < w) out[row * w + col] = 0.3F * a[row * w + col] + 0.7F * b[row * w + col];
}
CASE(blend_with_swapped_indices) {
  constexpr int w = 1600, h = 1200;
  float *a = c.zeros<float>(w * h), *b = c.zeros<float>(w * h), *out = c.zeros<float>(w * h);
  c.warm([=] { blend<<<dim3(75, 100), dim3(16, 16)>>>(a, b, out, w, h); });
}

__global__ void smooth_segments(const float* in, float* out) {
  __shared__ float segments[128 * 16];
  const int first = blockIdx.x * 2048, t = threadIdx.x;
  for (int i = t; i < 2048; i += 128) segments[i] = in[first + i];
  __syncthreads();
  float state = 0;
  for (int k = 0; k < 16; ++k)
    segments[t * 16 + k] = state = 0.8F * state + 0.2F * segments[t * 16 + k];
  __syncthreads();
  for (int i = t; i < 2048; i += 128) out[first + i] = segments[i];
}
CASE(smooth_segments_in_shared) {
  float *in = c.zeros<float>(2600 * 2048), *out = c.zeros<float>(2600 * 2048);
  c.cold([=] { smooth_segments<<<2600, 128>>>(in, out); });
}

__global__ void oil_paint(const unsigned char* in, unsigned char* out, int w, int h) {
  const int x = thread_x(), y = thread_y();
  if (x < 2 || y < 2 || x >= w - 2 || y >= h - 2) return;
  int counts[32] = {};
  for (int dy = -2; dy <= 2; ++dy)
    for (int dx = -2; dx <= 2; ++dx) ++counts[in[(y + dy) * w + x + dx] / 8];
  int best = 0;
  for (int k = 1; k < 32; ++k)
    if (counts[k] > counts[best]) best = k;
  out[y * w + x] = 8 * best;
}
CASE(oil_paint_filter) {
  unsigned char *in = bytes(c, 640 * 360), *out = c.zeros<unsigned char>(640 * 360);
  c.cold([=] { oil_paint<<<dim3(20, 90), dim3(32, 4)>>>(in, out, 640, 360); });
}

__global__ void peak(const float* samples, float* peaks, int n) {
  __shared__ float best[512];
  const unsigned t = threadIdx.x;
  best[t] = thread_x() < n ? fabsf(samples[thread_x()]) : 0;
  for (unsigned step = 1; step < blockDim.x; step *= 2) {
    __syncthreads();
    if (t % (2 * step) == 0) best[t] = fmaxf(best[t], best[t + step]);
  }
  if (t == 0) peaks[blockIdx.x] = best[0];
}
CASE(peak_by_interleaved_tree) {
  constexpr int n = 1'323'000, blocks = (n + 511) / 512;
  float *samples = c.floats(n), *peaks = c.zeros<float>(blocks);
  c.warm([=] { peak<<<blocks, 512>>>(samples, peaks, n); });
}
