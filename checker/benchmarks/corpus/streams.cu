// Kernels that pass once over their arrays.
#include <cuda_fp16.h>

#include "corpus.cuh"

__global__ void saxpy(float a, const float* x, float* y, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] += a * x[i];
}

CASE(saxpy) {
  constexpr int n = 1 << 24;
  const float* x = c.floats(n);
  float* y = c.floats(n);
  c.cold([=] { saxpy<<<n / 256, 256>>>(0.5F, x, y, n); });
}

template <class T>
__global__ void copy(const T* in, T* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = in[i];
}

CASE(copy_float4) {
  constexpr int n = 6'000'000;
  const float4* in = c.zeros<float4>(n);
  float4* out = c.zeros<float4>(n);
  c.cold([=] { copy<<<(n + 255) / 256, 256>>>(in, out, n); });
}

CASE(copy_bytes) {
  constexpr int n = 20'000'000;
  const unsigned char* in = c.zeros<unsigned char>(n);
  unsigned char* out = c.zeros<unsigned char>(n);
  c.cold([=] { copy<<<(n + 511) / 512, 512>>>(in, out, n); });
}

CASE(copy_misaligned) {
  constexpr int n = 10'000'000;
  const float* in = c.zeros<float>(n + 3);
  float* out = c.zeros<float>(n + 1);
  c.cold([=] { copy<<<(n + 1023) / 1024, 1024>>>(in + 3, out + 1, n); });
}

__global__ void add(const float* a, const float* b, float* sum, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    sum[i] = a[i] + b[i];
}

CASE(add_with_few_blocks) {
  constexpr int n = 3'000'000;
  const float* a = c.zeros<float>(n);
  const float* b = c.zeros<float>(n);
  float* sum = c.zeros<float>(n);
  c.cold([=] { add<<<40, 256>>>(a, b, sum, n); });
}

CASE(add_with_tiny_blocks_warm) {
  constexpr int n = 1'200'000;
  const float* a = c.zeros<float>(n);
  const float* b = c.zeros<float>(n);
  float* sum = c.zeros<float>(n);
  c.warm([=] { add<<<n / 16, 16>>>(a, b, sum, n); });
}

__global__ void triad(const double* __restrict__ a, const double* __restrict__ b,
                      double* __restrict__ out, double scale, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    out[i] = a[i] + scale * b[i];
}

CASE(triad_of_doubles) {
  constexpr int n = 12'000'000;
  const double* a = c.zeros<double>(n);
  const double* b = c.zeros<double>(n);
  double* out = c.zeros<double>(n);
  c.cold([=] { triad<<<132 * 16, 256>>>(a, b, out, 3.0, n); });
}

__global__ void relu_in_place(__half* x, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) x[i] = __float2half(fmaxf(__half2float(x[i]), 0));
}

CASE(relu_of_halves_warm) {
  constexpr int n = 6 << 20;
  __half* x = c.zeros<__half>(n);
  c.warm([=] { relu_in_place<<<n / 384, 384>>>(x, n); });
}

__global__ void fill(int* out, int value, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    out[i] = value;
}

CASE(fill_ints) {
  constexpr int n = 30'000'000;
  int* out = c.zeros<int>(n);
  c.cold([=] { fill<<<4096, 512>>>(out, 7, n); });
}

struct Particle {
  float x, y, z, vx, vy, vz, mass;
};

__global__ void move_particles(Particle* particles, float dt, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  Particle& p = particles[i];
  p.x += p.vx * dt;
  p.y += p.vy * dt;
  p.z += p.vz * dt;
}

CASE(particles_as_structs) {
  constexpr int n = 2'000'000;
  Particle* particles = c.zeros<Particle>(n);
  c.cold([=] { move_particles<<<(n + 127) / 128, 128>>>(particles, 0.01F, n); });
}

struct Vectors {
  float *x, *y, *z;
};

__global__ void move_arrays(Vectors position, Vectors velocity, float dt, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  position.x[i] += velocity.x[i] * dt;
  position.y[i] += velocity.y[i] * dt;
  position.z[i] += velocity.z[i] * dt;
}

CASE(particles_as_arrays) {
  constexpr int n = 2'000'000;
  const Vectors position{c.zeros<float>(n), c.zeros<float>(n), c.zeros<float>(n)};
  const Vectors velocity{c.zeros<float>(n), c.zeros<float>(n), c.zeros<float>(n)};
  c.cold([=] { move_arrays<<<(n + 127) / 128, 128>>>(position, velocity, 0.01F, n); });
}

__global__ void decimate(const float* in, float* out, int stride, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = in[i * stride];
}

CASE(read_every_twentieth) {
  constexpr int n = 1'500'000;
  const float* in = c.zeros<float>(20 * n);
  float* out = c.zeros<float>(n);
  c.cold([=] { decimate<<<(n + 191) / 192, 192>>>(in, out, 20, n); });
}

// The loop of a CPU program, in which each thread takes a contiguous share.
__global__ void scale_chunks(const float* in, float* out, int chunk, int n) {
  const int first = (blockIdx.x * blockDim.x + threadIdx.x) * chunk;
  for (int i = first; i < min(first + chunk, n); ++i) out[i] = 2 * in[i];
}

CASE(scale_chunk_per_thread) {
  constexpr int n = 4'000'000;
  const float* in = c.zeros<float>(n);
  float* out = c.zeros<float>(n);
  c.cold([=] { scale_chunks<<<400, 250>>>(in, out, 40, n); });
}

__global__ void sum_stretches(const int* in, std::size_t n, std::size_t share, int* sums) {
  const std::size_t thread = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  int own = 0;
  for (std::size_t i = thread * share; i < n && i < (thread + 1) * share; ++i) own += in[i];
  sums[thread] = own;
}

void time_stretches(Case& c, int blocks, int threads, int share) {
  const std::size_t n = std::size_t(blocks) * threads * share;
  const int* in = c.zeros<int>(n);
  int* sums = c.zeros<int>(blocks * threads);
  c.cold([=] { sum_stretches<<<blocks, threads>>>(in, n, share, sums); });
}

CASE(sum_long_stretches) { time_stretches(c, 132, 256, 1987); }
CASE(sum_short_stretches) { time_stretches(c, 264, 1024, 63); }

__global__ void to_grey(const unsigned char* rgb, unsigned char* grey, int width, int height) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  const int i = y * width + x;
  grey[i] = 0.299F * rgb[3 * i] + 0.587F * rgb[3 * i + 1] + 0.114F * rgb[3 * i + 2];
}

CASE(rgb_to_grey) {
  constexpr int width = 3840;
  constexpr int height = 2160;
  const unsigned char* rgb = c.zeros<unsigned char>(3 * width * height);
  unsigned char* grey = c.zeros<unsigned char>(width * height);
  c.cold(
      [=] { to_grey<<<dim3(width / 16, height / 16), dim3(16, 16)>>>(rgb, grey, width, height); });
}
