// Lesson 22, solved. Occupancy.
#include <climits>
#include <cstddef>

constexpr unsigned block_size = 256;

// Adds up one pixel's readings, but for the darkest and the brightest. Three values stay alive,
// however many frames there are.
__device__ int trimmed_sum(const int* frames, unsigned count, std::size_t pixels,
                           std::size_t pixel) {
  int sum = 0;
  int low = INT_MAX;
  int high = INT_MIN;
#pragma unroll 8  // Eight loads wait for memory together, at the price of a register each.
  for (unsigned f = 0; f < count; ++f) {
    const int reading = frames[f * pixels + pixel];
    sum += reading;
    low = min(low, reading);
    high = max(high, reading);
  }
  return sum - low - high;
}

__global__ void __launch_bounds__(block_size)
    stack_pixels(const int* frames, const unsigned char* dead, int* out, unsigned count,
                 std::size_t pixels) {
  const std::size_t pixel = std::size_t{blockIdx.x} * block_size + threadIdx.x;
  if (pixel >= pixels) return;
  // The lanes differ in where they read, not in what they do, so a warp goes through the loop once.
  const std::size_t source = dead[pixel] != 0 && pixel > 0 ? pixel - 1 : pixel;
  out[pixel] = trimmed_sum(frames, count, pixels, source);
}

// `frames` holds `count` photographs, one after another, of `pixels` readings each. out[p] is the
// sum of pixel p's readings, leaving out one lowest and one highest. dead[p] is 0 or 1. If 1, the
// readings of pixel p - 1 stand in, even if that is dead too. Pixel 0 always keeps its own.
// All pointers are device memory, aligned as cudaMalloc aligns. A reading is from 0 to 2^24,
// `count` from 3 to 96, and `pixels` from 0 to 2^26, so there may be over 2^32 readings.
void stack(const int* frames, const unsigned char* dead, int* out, std::size_t count,
           std::size_t pixels) {
  const std::size_t blocks = (pixels + block_size - 1) / block_size;
  if (blocks == 0) return;
  stack_pixels<<<blocks, block_size>>>(frames, dead, out, count, pixels);
}
