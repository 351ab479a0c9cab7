// Lesson 22. Occupancy. Read README.md first, then run: ./lab check 22
#include <climits>
#include <cstddef>

// TODO: How many registers does a thread need, and how many can a block of this size give it?
constexpr unsigned block_size = 1024;
constexpr unsigned most_frames = 96;

// Adds up one pixel's readings, but for the darkest and the brightest.
// TODO: Which values must be alive at the same time, really?
__device__ int trimmed_sum(const int* frames, unsigned count, std::size_t pixels,
                           std::size_t pixel) {
  // The loops are written out in full, so every index is a constant, and this can be in registers.
  int readings[most_frames];
#pragma unroll
  for (unsigned f = 0; f < most_frames; ++f) {
    readings[f] = f < count ? frames[f * pixels + pixel] : 0;
  }

  int low = INT_MAX;
  int high = INT_MIN;
  unsigned darkest = 0;
  unsigned brightest = 0;
#pragma unroll
  for (unsigned f = 0; f < most_frames; ++f) {
    if (f < count && readings[f] < low) {
      low = readings[f];
      darkest = f;
    }
    if (f < count && readings[f] >= high) {  // If all are equal, this takes another of them.
      high = readings[f];
      brightest = f;
    }
  }

  int sum = 0;
#pragma unroll
  for (unsigned f = 0; f < most_frames; ++f) {
    if (f != darkest && f != brightest) sum += readings[f];
  }
  return sum;
}

__global__ void stack_pixels(const int* frames, const unsigned char* dead, int* out, unsigned count,
                             std::size_t pixels) {
  const std::size_t pixel = std::size_t{blockIdx.x} * block_size + threadIdx.x;
  if (pixel >= pixels) return;
  // TODO: What does a warp do if just one of its 32 pixels is dead?
  if (dead[pixel] != 0 && pixel > 0) {
    out[pixel] = trimmed_sum(frames, count, pixels, pixel - 1);
  } else {
    out[pixel] = trimmed_sum(frames, count, pixels, pixel);
  }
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
