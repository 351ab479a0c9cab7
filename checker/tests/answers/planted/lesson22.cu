#include "planted.cuh"

struct Slips {
  bool low_from_zero, before_first, branches;
};

// It holds the lowest and the highest back, and adds whichever reading is neither.
__device__ int middle(const int* from, int count, size_t pixels, bool low_from_zero) {
  int low = low_from_zero ? 0 : min(from[0], from[pixels]), high = max(from[0], from[pixels]);
  int sum = low_from_zero ? min(from[0], from[pixels]) : 0;
  for (int f = 2; f < count; ++f) {
    const int reading = from[f * pixels];
    sum += max(low, min(reading, high));
    low = min(low, reading);
    high = max(high, reading);
  }
  return sum;
}

__global__ void trim(const int* frames, const unsigned char* dead, int* out, int count,
                     size_t pixels, Slips slips) {
  for (size_t p = blockIdx.x * blockDim.x + threadIdx.x; p < pixels; p += gridDim.x * blockDim.x) {
    const int back = p > 0 || slips.before_first ? dead[p] : 0;
    if (slips.branches && back)
      out[p] = middle(frames + p - 1, count, pixels, false);
    else
      out[p] = middle(frames + p - back, count, pixels, slips.low_from_zero);
  }
}

void stack(const int* frames, const unsigned char* dead, int* out, size_t count, size_t pixels) {
  const Slips slips{
      planted("low-from-zero"),  // low-from-zero: a wrong sum
      planted("before-first"),   // before-first: out of bounds in global memory
      planted("branches"),       // branches: a warp goes through the frames more than once
  };
  const size_t shared = planted("hoards") ? 40'000 : 0;  // hoards: low occupancy
  trim<<<pixels / 128 + 1, 128, shared>>>(frames, dead, out, count, pixels, slips);
}
