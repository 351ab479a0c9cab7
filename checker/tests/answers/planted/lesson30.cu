#include <cuda_bf16.h>

#include "planted.cuh"

using Number = __nv_bfloat16;

struct Slips {
  bool cancels, coarse;
};

struct Moments {
  float count, mean, squares;
};

// Chan's method, which is Welford's when `b` is one number.
__device__ Moments merged(Moments a, Moments b) {
  const float count = a.count + b.count, gap = b.mean - a.mean;
  const float share = __fdividef(b.count, fmaxf(count, 1));
  return {count, a.mean + gap * share, a.squares + b.squares + gap * gap * a.count * share};
}

template <int width>
struct alignas(2 * width) Run {
  Number at[width];
};

// A warp for each row, which it reads twice.
template <int width>
__global__ void by_moments(const Number* in, const Number* weight, const Number* bias, Number* out,
                           size_t columns, float epsilon, Slips slips) {
  const auto run = [](const Number* from) { return *reinterpret_cast<const Run<width>*>(from); };
  const size_t first = blockIdx.x * columns;
  Moments own{};
  float raw = 0;
  for (size_t c = threadIdx.x * width; c < columns; c += 32 * width) {
    const Run<width> xs = run(in + first + c);
    for (const float x : xs.at) own = merged(own, {1, x, 0}), raw += x * x;
  }
  for (int apart = 16; apart > 0; apart /= 2) {
    const auto other = [=](float x) { return __shfl_xor_sync(~0U, x, apart); };
    own = merged(own, {other(own.count), other(own.mean), other(own.squares)});
    raw += other(raw);
  }
  const float mean = slips.coarse ? float(Number(own.mean)) : own.mean;
  const float variance = slips.cancels ? raw / own.count - mean * mean : own.squares / own.count;
  const float gain = 1 / sqrtf(variance + epsilon);
  for (size_t c = threadIdx.x * width; c < columns; c += 32 * width) {
    Run<width> xs = run(in + first + c);
    const Run<width> ws = run(weight + c), bs = run(bias + c);
    for (int j = 0; j < width; ++j)
      xs.at[j] = (float(xs.at[j]) * gain - mean * gain) * float(ws.at[j]) + float(bs.at[j]);
    *reinterpret_cast<Run<width>*>(out + first + c) = xs;
  }
}

void layer_norm(const Number* in, const Number* weight, const Number* bias, Number* out,
                size_t rows, size_t columns, float epsilon) {
  const Slips slips{
      planted("cancels"),  // cancels: a wrong variance
      planted("coarse"),   // coarse: a wrong element
  };
  const size_t multiple = planted("overruns") ? 4 : 8;  // overruns: out of bounds in global memory
  const auto kernel = columns % multiple == 0 ? by_moments<8> : by_moments<1>;
  if (rows > 0) kernel<<<rows, 32>>>(in, weight, bias, out, columns, epsilon, slips);
}
