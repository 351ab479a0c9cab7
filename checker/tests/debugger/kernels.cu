// Kernels whose values are compared with cuda-gdb's. A mark is about the line after it: its turn,
// a condition, and then expressions to print or, after a !, commands.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cstdint>

__constant__ float weights[4] = {0.5f, -1.25f, 0.1f, 3e10f};
__device__ int counter = 41;
namespace limits {
__device__ long long widest = -5'000'000'000;
}

__global__ void scalars(const int* in, float* out, int n, char letter) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned wrapped = 3U - i;
  const short narrow = short(in[i] * -900);
  const auto byte = static_cast<unsigned char>(in[i] + 200);
  const std::int64_t wide = std::int64_t{in[i]} << 33;
  const float third = float(in[i]) / 3;
  const double seventh = in[i] / 7.0;
  // AT 1 i == 70; i; n; letter; wrapped; narrow; byte; wide; third; seventh; in[i]; in[2]@4
  out[i] = float(wrapped + narrow + byte + wide + n + letter) + third + float(seventh);
  // AT 2 i == 70; out[i]; blockIdx.x; threadIdx.x; blockDim.x; i % 8 - 7; wrapped / 2; third * 2
  out[i] += float(wrapped) + third;
}

template <class T, int Count>
__global__ void templated(const int* in, float* out, T step) {
  T sums[Count];
  T total = 0;
  for (int k = 0; k < Count; ++k) {
    total += step * T(in[threadIdx.x + k]);
    // AT 3 threadIdx.x == 9 && k == 2; k; total; step; sums[0]; sums[1]; sizeof(sums)
    sums[k] = total;
  }
  // AT 4 threadIdx.x == 9; sums; total
  out[threadIdx.x] = float(sums[threadIdx.x % Count] + total);
}

__device__ __forceinline__ int fold(int value, int low, int high) {
  const int span = high - low;
  // AT 5 threadIdx.x == 20; value; low; high; span; !up; scaled; bound
  return (value - low) % span + high;
}

__global__ void inlined(const int* in, float* out, int bound) {
  const int scaled = in[threadIdx.x] * 3 - 200;
  const int result = fold(scaled, -bound, bound);
  // AT 6 threadIdx.x == 20; result; scaled
  out[threadIdx.x] = float(result + scaled + bound);
}

__device__ int factorial(int n) {
  if (n <= 1) return 1;
  const int below = factorial(n - 1);
  // AT 7 threadIdx.x == 2 && n == 3; n; below; !up; n; !up; n; !up; depth
  return n * below;
}

__global__ void recursive(float* out) {
  const int depth = 3 + int(threadIdx.x % 3);
  const int product = factorial(depth);
  // AT 8 threadIdx.x == 2; depth; product
  out[threadIdx.x] = float(product + depth);
}

enum class Phase : int { solid = -1, liquid, gas };  // NOLINT(performance-enum-size)
struct Particle {
  float3 position;
  short charge[3];
  unsigned kind : 3;
  int spin : 4;
  Phase phase;

  __device__ float energy(float scale) const {
    // AT 10 threadIdx.x == 6; scale; *this; this->charge[2]
    return scale * position.x + float(charge[2]);
  }
};

__global__ void structs(const int* in, float* out, Particle first) {
  Particle own = first;
  own.position.y += float(in[threadIdx.x]);
  own.charge[1] = short(threadIdx.x);
  const Particle* pointer = &own;
  const int2 pair = reinterpret_cast<const int2*>(in)[threadIdx.x];
  // AT 9 threadIdx.x == 6; first; own; own.spin; pointer->position.y; pair; own.phase
  out[threadIdx.x] = pointer->energy(1.5f) + float(pair.x + pair.y + first.kind);
}

__global__ void tiles(const int* in, float* out) {
  __shared__ float tile[4][9];
  const unsigned x = threadIdx.x;
  const unsigned y = threadIdx.y;
  tile[y][x] = float(in[y * 9 + x]) / 4;
  __syncthreads();
  // AT 11 threadIdx.x == 7 && threadIdx.y == 3; x; y; tile[y][x]; tile[1]; tile; tile[2][3]@3
  out[y * 9 + x] = tile[3 - y][8 - x] + float(x + y);
}

__global__ void halves(const int* in, float* out) {
  const __half single = __float2half(float(in[threadIdx.x]) / 3);
  const __half2 both = __floats2half2_rn(0.1f, -float(threadIdx.x));
  const __nv_bfloat16 brain = __float2bfloat16(float(in[threadIdx.x]) * 1.01f);
  const float widened = __half2float(single);
  // AT 12 threadIdx.x == 5; single; both; brain; widened
  out[threadIdx.x] = widened + __low2float(both) + __bfloat162float(brain) + __half2float(single);
}

__global__ void divergent(const int* in, float* out) {
  int steps = 0;
  int value = in[threadIdx.x] + 1;
  while (value != 1 && steps < 12) {
    if (value % 2 == 0) {
      value /= 2;
    } else {
      // AT 13 threadIdx.x == 13 && steps > 2; value; steps
      value = 3 * value + 1;
    }
    ++steps;
  }
  __syncwarp();
  // AT 14 threadIdx.x == 13; value; steps; !cuda thread 0; value; steps; !cuda thread 30; value
  out[threadIdx.x] = float(value * 100 + steps);
}

__global__ void spaces(const int* in, float* out) {
  extern __shared__ int staged[];
  staged[threadIdx.x] = in[threadIdx.x] + counter;
  const int* neighbour = &staged[(threadIdx.x + 1) % blockDim.x];
  __syncthreads();
  // AT 15 threadIdx.x == 40; weights; weights[2]; counter; *neighbour; neighbour[-1]
  out[threadIdx.x] = weights[threadIdx.x % 4] * float(*neighbour + limits::widest);
}

__global__ void shuffles(const int* in, float* out) {
  int sum = in[threadIdx.x];
  for (int offset = 16; offset > 0; offset /= 2) {
    const int other = __shfl_down_sync(~0U, sum, offset);
    // AT 16 threadIdx.x == 3 && offset == 4; sum; other; offset; !next; !next; sum; offset
    sum += other;
  }
  out[threadIdx.x] = float(sum);
}

__device__ void order(int& low, int& high) {
  const int least = min(low, high);
  high = max(low, high);
  // AT 17 threadIdx.x == 11 && blockIdx.y == 1; least; low + 0; high + 0; blockIdx.x; gridDim.y
  low = least;
}

__global__ void references(const int* in, float* out) {
  int first = in[40 - threadIdx.x];
  int second = in[threadIdx.x];
  order(first, second);
  const auto blend = [&](float share) {
    // AT 18 threadIdx.x == 11 && blockIdx.y == 1; share; !up; first; second
    return share * float(first) + float(second);
  };
  out[blockIdx.y * 32 + threadIdx.x] = blend(0.75f);
}

int main() {
  int numbers[128];
  for (int i = 0; i < 128; ++i) numbers[i] = (i * 37 + 11) % 101;
  int* in = nullptr;
  float* out = nullptr;
  cudaMalloc(&in, sizeof numbers);
  cudaMalloc(&out, 128 * sizeof(float));
  cudaMemcpy(in, numbers, sizeof numbers, cudaMemcpyHostToDevice);
  scalars<<<2, 64>>>(in, out, 128, 'q');
  templated<double, 4><<<1, 32>>>(in, out, 0.1);
  inlined<<<1, 32>>>(in, out, 50);
  recursive<<<1, 32>>>(out);
  structs<<<1, 32>>>(in, out, {{1.5f, -2, 1e-3f}, {7, 8, -9}, 5, -3, Phase::solid});
  tiles<<<1, dim3(9, 4)>>>(in, out);
  halves<<<1, 32>>>(in, out);
  divergent<<<1, 32>>>(in, out);
  spaces<<<1, 64, 64 * sizeof(int)>>>(in, out);
  shuffles<<<1, 32>>>(in, out);
  references<<<dim3(1, 2), 32>>>(in, out);
  cudaFree(in);
  cudaFree(out);
}
