// Challenge 30b, solved. RMS norm with a residual.
#include <cuda_bf16.h>

#include <bit>
#include <cstddef>

constexpr unsigned warp_size = 32;
constexpr unsigned largest_team = 1024;  // The threads that share a row lie along a block's x.
constexpr unsigned batch = 16;           // A thread holds so many numbers of the row.

// Neighbouring numbers, which one instruction loads or stores.
template <unsigned width>
struct alignas(width * sizeof(__nv_bfloat16)) Pack {
  __nv_bfloat16 values[width];
};

// Adds up the values of a team, and gives the sum to all of it. A kernel may call it only once.
__device__ float team_sum(float value) {
  for (unsigned apart = warp_size / 2; apart > 0; apart /= 2) {
    if (apart < blockDim.x) value += __shfl_xor_sync(0xffffffff, value, apart);
  }
  if (blockDim.x <= warp_size) return value;

  __shared__ float of_warp[largest_team / warp_size];
  const unsigned lane = threadIdx.x % warp_size;
  if (lane == 0) of_warp[threadIdx.x / warp_size] = value;
  __syncthreads();
  value = lane < blockDim.x / warp_size ? of_warp[lane] : 0;
  for (unsigned apart = warp_size / 2; apart > 0; apart /= 2)
    value += __shfl_xor_sync(0xffffffff, value, apart);
  return value;
}

template <unsigned width>
__global__ void __launch_bounds__(largest_team)
    add_and_normalise(const Pack<width>* in, Pack<width>* residual, const Pack<width>* weight,
                      Pack<width>* out, std::size_t rows, unsigned columns, float epsilon) {
  const std::size_t row = std::size_t{blockIdx.x} * blockDim.y + threadIdx.y;
  // A team with no row stays, since its warp's shuffles need every lane.
  const unsigned packs = row < rows ? columns / width : 0;
  in += row * packs;
  residual += row * packs;
  out += row * packs;
  const auto place = [](unsigned i) { return i * blockDim.x + threadIdx.x; };

  // Every load comes before the first store, since the compiler will not move one past it.
  constexpr unsigned loads = batch / width;
  Pack<width> held[loads];
  Pack<width> added[loads];
  for (unsigned i = 0; i < loads; ++i) {
    held[i] = place(i) < packs ? residual[place(i)] : Pack<width>{};
    added[i] = place(i) < packs ? in[place(i)] : Pack<width>{};
  }

  float squares = 0;
#pragma unroll
  for (unsigned i = 0; i < loads; ++i) {
    for (unsigned j = 0; j < width; ++j) {
      held[i].values[j] = __float2bfloat16(__bfloat162float(held[i].values[j]) +
                                           __bfloat162float(added[i].values[j]));
    }
    for (const float x : held[i].values) squares += x * x;
    if (place(i) < packs) residual[place(i)] = held[i];
  }
  const float scale = rsqrtf(team_sum(squares) / static_cast<float>(columns) + epsilon);

#pragma unroll
  for (unsigned i = 0; i < loads; ++i) {
    if (place(i) >= packs) continue;
    const Pack<width> weights = weight[place(i)];
    Pack<width> result;
    for (unsigned j = 0; j < width; ++j) {
      result.values[j] = __float2bfloat16(__bfloat162float(held[i].values[j]) * scale *
                                          __bfloat162float(weights.values[j]));
    }
    out[place(i)] = result;
  }
}

// Just enough threads to hold a row: whole warps, or several teams to a warp.
dim3 block_for(unsigned columns) {
  const unsigned threads = (columns + batch - 1) / batch;
  if (threads <= warp_size) return {std::bit_ceil(threads), 128 / std::bit_ceil(threads)};
  return {(threads + warp_size - 1) / warp_size * warp_size};
}

template <unsigned width>
void launch(const __nv_bfloat16* in, __nv_bfloat16* residual, const __nv_bfloat16* weight,
            __nv_bfloat16* out, std::size_t rows, unsigned columns, float epsilon) {
  const dim3 block = block_for(columns);
  add_and_normalise<<<(rows + block.y - 1) / block.y, block>>>(
      reinterpret_cast<const Pack<width>*>(in), reinterpret_cast<Pack<width>*>(residual),
      reinterpret_cast<const Pack<width>*>(weight), reinterpret_cast<Pack<width>*>(out), rows,
      columns, epsilon);
}

// First residual = residual + in, rounded to bfloat16. Then, from those rounded sums,
// out = residual / sqrt(the mean of its row's squares + epsilon) * weight, worked out in floats and
// rounded once. The three matrices are rows x columns, stored row after row, and `weight` has a
// number for each column. All are device memory, aligned as cudaMalloc aligns, and `out` arrives
// uninitialised. rows is from 0 to 2^24 and columns from 1 to 2^14, as long as all fit on the card:
// a matrix may have over 2^32 elements. Every number arrives within a million of 0, and epsilon is
// from 1e-6 to 1.
void add_rms_norm(const __nv_bfloat16* in, __nv_bfloat16* residual, const __nv_bfloat16* weight,
                  __nv_bfloat16* out, std::size_t rows, std::size_t columns, float epsilon) {
  if (rows == 0) return;
  if (columns % 8 == 0) {  // Only then does every row start at a multiple of 16 bytes.
    launch<8>(in, residual, weight, out, rows, columns, epsilon);
  } else {
    launch<1>(in, residual, weight, out, rows, columns, epsilon);
  }
}
