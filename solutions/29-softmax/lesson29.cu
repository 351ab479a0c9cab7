// Lesson 29, solved. Softmax.
#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>
#include <cstddef>

constexpr unsigned warp_size = 32;
constexpr unsigned largest_team = 1024;  // The threads that share a row lie along a block's x.
constexpr unsigned batch = 16;           // A thread holds so many floats at a time.

// Neighbouring floats, which one instruction loads or stores.
template <unsigned width>
struct alignas(width * sizeof(float)) Pack {
  float values[width];
};

// Combines the values of a team, and gives the result to all of it. `nothing` changes no value.
template <class Combine>
__device__ float across_team(float value, float nothing, Combine combine) {
  for (unsigned apart = warp_size / 2; apart > 0; apart /= 2) {
    if (apart < blockDim.x) value = combine(value, __shfl_xor_sync(0xffffffff, value, apart));
  }
  if (blockDim.x <= warp_size) return value;

  __shared__ float of_warp[largest_team / warp_size];  // Each kind of Combine has its own.
  const unsigned lane = threadIdx.x % warp_size;
  if (lane == 0) of_warp[threadIdx.x / warp_size] = value;
  __syncthreads();
  value = lane < blockDim.x / warp_size ? of_warp[lane] : nothing;
  for (unsigned apart = warp_size / 2; apart > 0; apart /= 2)
    value = combine(value, __shfl_xor_sync(0xffffffff, value, apart));
  return value;
}

template <unsigned width>
__global__ void __launch_bounds__(largest_team)
    softmax_rows(const float* in, float* out, std::size_t rows, unsigned columns) {
  const std::size_t row = std::size_t{blockIdx.x} * blockDim.y + threadIdx.y;
  // A team with no row stays, since its warp's shuffles need every lane.
  const unsigned packs = row < rows ? columns / width : 0;
  const auto* from = reinterpret_cast<const Pack<width>*>(in + row * columns);
  auto* to = reinterpret_cast<Pack<width>*>(out + row * columns);

  constexpr unsigned loads = batch / width;
  const unsigned step = loads * blockDim.x;
  float held[batch];
  const auto load = [&](unsigned start) {
    for (unsigned i = 0; i < loads; ++i) {
      const unsigned at = start + i * blockDim.x + threadIdx.x;
      const Pack<width> pack = at < packs ? from[at] : Pack<width>{};
      for (unsigned j = 0; j < width; ++j)
        held[i * width + j] = at < packs ? pack.values[j] : -INFINITY;
    }
  };

  // `top` is never -infinity, so nothing below is infinity less infinity.
  // __expf is a faster expf, whose error grows only where the share is tiny.
  float top = -FLT_MAX;
  float sum = 0;  // Of exp(x - top).
  unsigned start = 0;
  for (;; start += step) {
    load(start);
    const float old_top = top;
    for (const float x : held) top = fmaxf(top, x);
    sum *= __expf(old_top - top);
    for (const float x : held) sum += __expf(x - top);
    if (start + step >= packs) break;
  }
  const float row_top = across_team(top, -FLT_MAX, [](float a, float b) { return fmaxf(a, b); });
  sum *= __expf(top - row_top);
  const float scale = 1 / across_team(sum, 0, [](float a, float b) { return a + b; });

  // Backwards: the last batch is still in registers, and those just before it in the cache.
  for (;; start -= step) {
    for (unsigned i = 0; i < loads; ++i) {
      const unsigned at = start + i * blockDim.x + threadIdx.x;
      Pack<width> pack;
      for (unsigned j = 0; j < width; ++j)
        pack.values[j] = __expf(held[i * width + j] - row_top) * scale;
      if (at < packs) to[at] = pack;
    }
    if (start == 0) break;
    load(start - step);
  }
}

// Just enough threads to hold a row, if a block can: whole warps, or several teams to a warp.
dim3 block_for(unsigned columns) {
  const unsigned threads = (columns + batch - 1) / batch;
  if (threads <= warp_size) return {std::bit_ceil(threads), 128 / std::bit_ceil(threads)};
  return {std::min((threads + warp_size - 1) / warp_size * warp_size, largest_team)};
}

// Each row of `out` becomes the softmax of that row of `in`. Both are rows x columns, in device
// memory, aligned as cudaMalloc aligns, and stored row after row. `out` arrives uninitialised.
// rows is from 0 to 2^24 and columns from 0 to 2^20, as long as both matrices fit on the card: one
// may have over 2^32 elements. An input is any finite float or -infinity, but no row is all
// -infinity.
void softmax(const float* in, float* out, std::size_t rows, std::size_t columns) {
  if (rows == 0 || columns == 0) return;
  const dim3 block = block_for(columns);
  const std::size_t blocks = (rows + block.y - 1) / block.y;
  if (columns % 4 == 0) {  // Only then does every row start at a multiple of 16 bytes.
    softmax_rows<4><<<blocks, block>>>(in, out, rows, columns);
  } else {
    softmax_rows<1><<<blocks, block>>>(in, out, rows, columns);
  }
}
