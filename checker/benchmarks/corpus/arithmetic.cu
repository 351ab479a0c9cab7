// Kernels that spend their time computing.
#include <cuda_fp16.h>

#include "corpus.cuh"

__global__ void nbody_tiled(const float4* bodies, float3* pulls, int n) {
  __shared__ float4 tile[128];
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float4 own = bodies[i];
  float3 pull = {};
  for (int start = 0; start < n; start += 128) {
    tile[threadIdx.x] = bodies[start + threadIdx.x];
    __syncthreads();
    for (const float4& other : tile) {
      const float x = other.x - own.x, y = other.y - own.y, z = other.z - own.z;
      const float inverse = rsqrtf(x * x + y * y + z * z + 1e-4F);
      const float scale = other.w * inverse * inverse * inverse;
      pull = {pull.x + x * scale, pull.y + y * scale, pull.z + z * scale};
    }
    __syncthreads();
  }
  pulls[i] = pull;
}

CASE(math_nbody_float) {
  constexpr int n = 48 * 128;
  const auto* bodies = reinterpret_cast<const float4*>(c.floats(4 * n));
  auto* pulls = c.zeros<float3>(n);
  c.cold([=] { nbody_tiled<<<n / 128, 128>>>(bodies, pulls, n); });
}

double* doubles(Case& c, std::size_t count) {
  return c.array(count, [](std::size_t i) { return fraction(i) + 0.01; });
}

__global__ void nbody_plain(const double3* bodies, double3* pulls, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const double3 own = bodies[i];
  double3 pull = {};
  for (int j = 0; j < n; ++j) {
    const double x = bodies[j].x - own.x, y = bodies[j].y - own.y, z = bodies[j].z - own.z;
    const double square = x * x + y * y + z * z + 1e-6;
    const double scale = 1 / (square * sqrt(square));
    pull = {pull.x + x * scale, pull.y + y * scale, pull.z + z * scale};
  }
  pulls[i] = pull;
}

CASE(math_nbody_double) {
  constexpr int n = 1800;
  const auto* bodies = reinterpret_cast<const double3*>(doubles(c, 3 * n));
  auto* pulls = c.zeros<double3>(n);
  c.warm([=] { nbody_plain<<<(n + 63) / 64, 64>>>(bodies, pulls, n); });
}

__device__ float normal_below(float x) { return 0.5F * erfcf(-x * 0.70710678F); }

__global__ void black_scholes(const float* prices, const float* years, float2* out, int n) {
  constexpr float rate = 0.02F, volatility = 0.3F, strike = 30;
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const float spread = volatility * sqrtf(years[i]);
  const float d = (logf(prices[i] / strike) + rate * years[i]) / spread + spread / 2;
  const float discounted = strike * expf(-rate * years[i]);
  const float call = prices[i] * normal_below(d) - discounted * normal_below(d - spread);
  out[i] = {call, call - prices[i] + discounted};
}

CASE(math_black_scholes) {
  constexpr int n = 2'500'000;
  const float* prices = c.array(n, [](std::size_t i) { return 10 + 40 * fraction(i); });
  const float* years = c.array(n, [](std::size_t i) { return 0.25F + 5 * fraction(i + n); });
  auto* out = c.zeros<float2>(n);
  c.cold([=] { black_scholes<<<(n + 255) / 256, 256>>>(prices, years, out, n); });
}

__global__ void mandelbrot(int* counts, int width, int height, int limit) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (column >= width || row >= height) return;
  const float real = 3.0F * column / width - 2, imaginary = 2.4F * row / height - 1.2F;
  float x = 0, y = 0;
  int count = 0;
  for (; count < limit && x * x + y * y < 4; ++count) {
    const float next = x * x - y * y + real;
    y = 2 * x * y + imaginary;
    x = next;
  }
  counts[row * width + column] = count;
}

CASE(math_mandelbrot) {
  constexpr int width = 800, height = 600;
  int* counts = c.zeros<int>(width * height);
  const dim3 grid(width / 16, (height + 15) / 16);
  c.cold([=] { mandelbrot<<<grid, dim3(16, 16)>>>(counts, width, height, 500); });
}

__device__ float next_uniform(unsigned& state) {
  state ^= state << 13;
  state ^= state >> 17;
  state ^= state << 5;
  return state * 0x1p-32F;
}

__global__ void throw_darts(int* hits, int darts) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned state = scramble(i) | 1;
  int inside = 0;
  for (int dart = 0; dart < darts; ++dart) {
    const float x = next_uniform(state);
    const float y = next_uniform(state);
    if (x * x + y * y < 1) ++inside;
  }
  hits[i] = inside;
}

CASE(math_monte_carlo_pi) {
  int* hits = c.zeros<int>(500 * 256);
  c.cold([=] { throw_darts<<<500, 256>>>(hits, 250); });
}

__constant__ float coefficients[1024];

template <int chains>
__global__ void horner(const float* in, float* out, int terms) {
  const int first = blockIdx.x * blockDim.x * chains + threadIdx.x;
  float x[chains];
  float sums[chains] = {};
  for (int j = 0; j < chains; ++j) x[j] = in[first + j * blockDim.x];
  for (int term = 0; term < terms; ++term)
    for (int j = 0; j < chains; ++j) sums[j] = sums[j] * x[j] + coefficients[term];
  for (int j = 0; j < chains; ++j) out[first + j * blockDim.x] = sums[j];
}

template <int chains>
void time_horner(Case& c, int blocks, int threads, int terms) {
  must(cudaMemcpyToSymbol(coefficients, c.floats(terms), terms * sizeof(float), 0,
                          cudaMemcpyDeviceToDevice));
  const float* in = c.floats(blocks * threads * chains);
  float* out = c.zeros<float>(blocks * threads * chains);
  c.cold([=] { horner<chains><<<blocks, threads>>>(in, out, terms); });
}

CASE(math_polynomial_one_chain) { time_horner<1>(c, 1300, 192, 1000); }
CASE(math_polynomial_eight_chains) { time_horner<8>(c, 1200, 128, 600); }

template <bool fast>
__global__ void damped_waves(const float* times, float* out, int waves) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float t = times[i] + 0.1F;
  float sum = 0;
  for (int k = 1; k <= waves; ++k)
    sum += fast ? __sinf(k * t) * __expf(-0.05F * k * t) * __powf(t + k, -0.7F)
                : sinf(k * t) * expf(-0.05F * k * t) * powf(t + k, -0.7F);
  out[i] = sum;
}

CASE(math_sin_exp_pow) {
  constexpr int n = 900 * 320;
  const float* times = c.floats(n);
  float* out = c.zeros<float>(n);
  c.cold([=] { damped_waves<false><<<900, 320>>>(times, out, 20); });
}

CASE(math_fast_sin_exp_pow) {
  constexpr int n = 1000 * 512;
  const float* times = c.floats(n);
  float* out = c.zeros<float>(n);
  c.cold([=] { damped_waves<true><<<1000, 512>>>(times, out, 40); });
}

__global__ void harmonic_geometric_mean(const float* in, float* out, int steps) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  float a = 1, b = in[i] + 2;
  for (int step = 0; step < steps; ++step) {
    const float harmonic = 2 * a * b / (a + b);
    b = sqrtf(a * b);
    a = harmonic;
  }
  out[i] = a;
}

CASE(math_divide_and_root) {
  constexpr int n = 6000 * 96;
  const float* in = c.floats(n);
  float* out = c.zeros<float>(n);
  c.warm([=] { harmonic_geometric_mean<<<6000, 96>>>(in, out, 24); });
}

__global__ void mixture_likelihood(const double* in, double* out, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    double sum = 0;
    for (int k = 0; k < 6; ++k) {
      const double offset = in[i] - 0.2 * k;
      sum += exp(-8 * offset * offset);
    }
    out[i] = log(sum / 6);
  }
}

CASE(math_double_exp_log) {
  constexpr int n = 1'500'000;
  const double* in = doubles(c, n);
  double* out = c.zeros<double>(n);
  c.cold([=] { mixture_likelihood<<<1056, 256>>>(in, out, n); });
}

__global__ void lowest_hash(unsigned* out, unsigned tries) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned lowest = ~0U;
  for (unsigned nonce = 0; nonce < tries; ++nonce) {
    unsigned hash = (i * tries + nonce) * 0xCC9E2D51;
    hash = (hash << 15 | hash >> 17) * 0x1B873593;
    hash = (hash ^ hash >> 16) * 0x85EBCA6B;
    hash = (hash ^ hash >> 13) * 0xC2B2AE35;
    lowest = min(lowest, hash ^ hash >> 16);
  }
  out[i] = lowest;
}

CASE(math_integer_hash) {
  auto* out = c.zeros<unsigned>(400 * 1024);
  c.cold([=] { lowest_hash<<<400, 1024>>>(out, 150); });
}

__global__ void power_modulo(std::uint64_t* out, unsigned exponent, std::uint64_t modulus) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  std::uint64_t base = scramble(i) % modulus, result = 1;
  for (; exponent != 0; exponent /= 2) {
    if (exponent % 2 != 0) result = result * base % modulus;
    base = base * base % modulus;
  }
  out[i] = result;
}

CASE(math_power_modulo_64) {
  auto* out = c.zeros<std::uint64_t>(1100 * 160);
  c.cold([=] { power_modulo<<<1100, 160>>>(out, 1'000'000'005, 1'000'000'007); });
}

__global__ void euclid(const uint2* pairs, unsigned* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  uint2 pair = pairs[i];
  while (pair.y != 0) pair = {pair.y, pair.x % pair.y};
  out[i] = pair.x;
}

CASE(math_gcd) {
  constexpr int n = 900'000;
  const auto* pairs = reinterpret_cast<const uint2*>(c.array(2 * n, scramble));
  auto* out = c.zeros<unsigned>(n);
  c.cold([=] { euclid<<<(n + 383) / 384, 384>>>(pairs, out, n); });
}

__global__ void collatz(int* lengths, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  int length = 0;
  for (std::uint64_t x = i + 1; x != 1 && length < 1000; ++length)
    x = x % 2 == 0 ? x / 2 : 3 * x + 1;
  lengths[i] = length;
}

CASE(math_collatz) {
  constexpr int n = 150'000;
  int* lengths = c.zeros<int>(n);
  c.cold([=] { collatz<<<(n + 127) / 128, 128>>>(lengths, n); });
}

__global__ void logistic_map(const float2* in, half2* out, int steps) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const half2 rate = __float2half2_rn(3.7F);
  half2 x = __float22half2_rn(in[i]);
  for (int step = 0; step < steps; ++step) x = __hmul2(rate, __hfma2(__hneg2(x), x, x));
  out[i] = x;
}

CASE(math_half2_logistic_map) {
  constexpr int n = 100 * 64;
  const auto* in = reinterpret_cast<const float2*>(c.floats(2 * n));
  auto* out = c.zeros<half2>(n);
  c.cold([=] { logistic_map<<<n / 64, 64>>>(in, out, 2500); });
}

__global__ void divergent(const float* in, float* out, int steps) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  float x = in[i];
  const int kind = static_cast<int>(x * 4);
  for (int step = 0; step < steps; ++step) {
    switch (kind) {
      case 0: x = cosf(x); break;
      case 1: x = sqrtf(x + 1); break;
      case 2: x = logf(x + 2); break;
      default: x = 1 / (1 + expf(-x));
    }
  }
  out[i] = x;
}

CASE(math_divergent_switch) {
  constexpr int n = 800 * 256;
  const float* in = c.floats(n);
  float* out = c.zeros<float>(n);
  c.cold([=] { divergent<<<n / 256, 256>>>(in, out, 25); });
}
