// Lesson 30, solved. Layer norm.
#include <cuda_bf16.h>

#include <bit>
#include <cstddef>

constexpr unsigned warp_size = 32;
constexpr unsigned largest_team = 1024;  // The threads that share a row lie along a block's x.

// The packs that a thread holds. Their loads are all on their way at once.
template <unsigned width>
constexpr unsigned loads = width == 1 ? 16 : 4;

// Neighbouring numbers, which one instruction loads or stores.
template <unsigned width>
struct alignas(width * sizeof(__nv_bfloat16)) Pack {
  __nv_bfloat16 values[width];
};

// Adds up the values of a team, and gives the sum to all of it.
__device__ float team_sum(float value, float (&of_warp)[warp_size]) {
  for (unsigned apart = warp_size / 2; apart > 0; apart /= 2) {
    if (apart < blockDim.x) value += __shfl_xor_sync(0xffffffff, value, apart);
  }
  if (blockDim.x <= warp_size) return value;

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
    normalise_rows(const Pack<width>* in, const Pack<width>* weight, const Pack<width>* bias,
                   Pack<width>* out, std::size_t rows, unsigned columns, float epsilon) {
  __shared__ float of_warp[2][warp_size];  // One for each sum, which spares a barrier between them.
  const std::size_t row = std::size_t{blockIdx.x} * blockDim.y + threadIdx.y;
  // A team with no row stays, since its warp's shuffles need every lane.
  const unsigned packs = row < rows ? columns / width : 0;
  in += row * packs;
  out += row * packs;
  const auto place = [](unsigned i) { return i * blockDim.x + threadIdx.x; };

  Pack<width> held[loads<width>];
  for (unsigned i = 0; i < loads<width>; ++i)
    held[i] = place(i) < packs ? in[place(i)] : Pack<width>{};

  float sum = 0;
  for (const Pack<width>& pack : held) {
    for (const float x : pack.values) sum += x;
  }
  const float mean = team_sum(sum, of_warp[0]) / static_cast<float>(columns);

  // The zeros past the row's end did not change the sum, but they are not 0 away from the mean.
  float squares = 0;
  for (unsigned i = 0; i < loads<width>; ++i) {
    if (place(i) >= packs) continue;
    for (const float x : held[i].values) squares += (x - mean) * (x - mean);
  }
  const float scale = rsqrtf(team_sum(squares, of_warp[1]) / static_cast<float>(columns) + epsilon);

#pragma unroll
  for (unsigned i = 0; i < loads<width>; ++i) {
    if (place(i) >= packs) continue;
    const Pack<width> weights = weight[place(i)];
    const Pack<width> biases = bias[place(i)];
    Pack<width> result;
    for (unsigned j = 0; j < width; ++j) {
      const float normal = (__bfloat162float(held[i].values[j]) - mean) * scale;
      result.values[j] = __float2bfloat16(normal * __bfloat162float(weights.values[j]) +
                                          __bfloat162float(biases.values[j]));
    }
    out[place(i)] = result;
  }
}

// Just enough threads to hold a row: whole warps, or several teams to a warp.
dim3 block_for(unsigned packs, unsigned each) {
  const unsigned threads = (packs + each - 1) / each;
  if (threads <= warp_size) return {std::bit_ceil(threads), 128 / std::bit_ceil(threads)};
  return {(threads + warp_size - 1) / warp_size * warp_size};
}

template <unsigned width>
void launch(const __nv_bfloat16* in, const __nv_bfloat16* weight, const __nv_bfloat16* bias,
            __nv_bfloat16* out, std::size_t rows, unsigned columns, float epsilon) {
  const auto packed = [](const __nv_bfloat16* p) {
    return reinterpret_cast<const Pack<width>*>(p);
  };
  const dim3 block = block_for(columns / width, loads<width>);
  normalise_rows<<<(rows + block.y - 1) / block.y, block>>>(
      packed(in), packed(weight), packed(bias), reinterpret_cast<Pack<width>*>(out), rows, columns,
      epsilon);
}

// out = (in - mean) / sqrt(variance + epsilon) * weight + bias, with each row's own mean and
// variance, worked out in floats and rounded once. `in` and `out` are rows x columns, stored row
// after row, and `weight` and `bias` have a number for each column. All are device memory, aligned
// as cudaMalloc aligns, and `out` arrives uninitialised. rows is from 0 to 2^24 and columns from 1
// to 2^14, as long as all fit on the card: a matrix may have over 2^32 elements. Every number is
// within a million of 0, and epsilon is from 1e-6 to 1.
void layer_norm(const __nv_bfloat16* in, const __nv_bfloat16* weight, const __nv_bfloat16* bias,
                __nv_bfloat16* out, std::size_t rows, std::size_t columns, float epsilon) {
  if (rows == 0) return;
  if (columns % 8 == 0) {  // Only then does every row start at a multiple of 16 bytes.
    launch<8>(in, weight, bias, out, rows, columns, epsilon);
  } else {
    launch<1>(in, weight, bias, out, rows, columns, epsilon);
  }
}
