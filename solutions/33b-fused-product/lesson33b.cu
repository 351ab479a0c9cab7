// Challenge 33b, solved. A fused product.
#include <cuda_bf16.h>

#include <cstddef>

constexpr unsigned block_size = 128;
constexpr unsigned side = 128;  // A block works out a tile of c that is this wide and high,
constexpr unsigned depth = 64;  // from slices of a and b that are this thick.
constexpr unsigned patch = 64;  // Each warp works out a quarter of the tile.
constexpr unsigned steps = depth / 16;
constexpr unsigned stages = 3;  // They take 96 KB.

using Chunk = uint4;  // Eight neighbours in a row.
constexpr unsigned chunks = depth / 8;
using Slice = Chunk[side][chunks];
struct Stage {
  Slice a, b;
};

// A lane's part of its warp's patch: four sums from each piece of 16 x 8.
using Sums = float[patch / 16][patch / 8][4];

// A lane's part of all that one step multiplies: 16 along the inner dimension.
struct Fragments {
  unsigned a[patch / 16][4];
  unsigned b[patch / 16][4];
};

// Where a row keeps a chunk. The same chunk of 8 rows is then in 8 different groups of banks.
__device__ unsigned swizzled(unsigned row, unsigned chunk) { return chunk ^ (row % 8); }

// The warp loads four matrices of 8 x 8. Lanes 8m to 8m + 7 name the rows of matrix m, and each
// lane gets two numbers of it in parts[m].
__device__ void load_matrices(unsigned (&parts)[4], const Chunk& row) {
  const auto address = static_cast<unsigned>(__cvta_generic_to_shared(&row));
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(parts[0]), "=r"(parts[1]), "=r"(parts[2]), "=r"(parts[3])
               : "r"(address)
               : "memory");
}

// The warp adds 16 x 16 of a, times the transpose of 8 x 16 of b, to 16 x 8 sums.
__device__ void multiply_add(float (&sums)[4], const unsigned (&a)[4], unsigned b0, unsigned b1) {
  asm volatile(
      "mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 "
      "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
}

// Starts to copy a chunk to shared memory. If it is not `inside`, nothing is read, and zeros
// arrive.
__device__ void start_copy(Chunk& to, const __nv_bfloat16* from, bool inside) {
  const auto address = static_cast<unsigned>(__cvta_generic_to_shared(&to));
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;"
               :
               : "r"(address), "l"(from), "r"(inside ? 16 : 0)
               : "memory");
}

// Makes a group of the copies that this thread has started since its last group.
__device__ void commit_copies() { asm volatile("cp.async.commit_group;" ::: "memory"); }

// Waits until all this thread's groups have arrived, except perhaps the `Newest` few.
template <unsigned Newest>
__device__ void wait_for_all_but() {
  asm volatile("cp.async.wait_group %0;" ::"n"(Newest) : "memory");
}

// Starts to copy the slice whose first element is in row `top` and column `start`, with zeros past
// an edge. Arithmetic here takes turns from the tensor cores, so little is left inside the loop.
__device__ void start_slice(Slice& slice, const __nv_bfloat16* matrix, unsigned rows,
                            unsigned inner, unsigned top, unsigned start) {
  constexpr int apart = block_size / chunks;  // A multiple of 8, so one swizzle serves every row.
  const unsigned row = threadIdx.x / chunks;
  const unsigned chunk = threadIdx.x % chunks;
  const unsigned k = start + 8 * chunk;
  const __nv_bfloat16* from = &matrix[std::size_t{top + row} * inner + k];
  const int rows_left = k < inner ? static_cast<int>(rows - top - row) : 0;
#pragma unroll
  for (int i = 0; i < static_cast<int>(side); i += apart) {
    const unsigned offset = i * inner;
    start_copy(slice[row + i][swizzled(row, chunk)], from + offset, i < rows_left);
  }
}

// For the patch that starts in row `top` and column `left` of the tile.
__device__ void load_fragments(Fragments& to, const Stage& stage, unsigned step, unsigned top,
                               unsigned left) {
  // The four matrices of a go down and then across, and make one fragment. Those of b go across
  // and then down, and make two.
  const unsigned lane = threadIdx.x % 32;
  const unsigned a_row = lane % 16;
  const unsigned b_row = lane / 16 * 8 + lane % 8;
  const unsigned a_chunk = swizzled(a_row, 2 * step + lane / 16);
  const unsigned b_chunk = swizzled(b_row, 2 * step + lane / 8 % 2);
  for (unsigned i = 0; i < patch / 16; ++i) {
    load_matrices(to.a[i], stage.a[top + 16 * i + a_row][a_chunk]);
    load_matrices(to.b[i], stage.b[left + 16 * i + b_row][b_chunk]);
  }
}

__device__ void multiply_fragments(Sums& sums, const Fragments& from) {
  for (unsigned i = 0; i < patch / 16; ++i) {
    for (unsigned j = 0; j < patch / 16; ++j) {
      multiply_add(sums[i][2 * j], from.a[i], from.b[j][0], from.b[j][1]);
      multiply_add(sums[i][2 * j + 1], from.a[i], from.b[j][2], from.b[j][3]);
    }
  }
}

// Far below 0, the divisor is infinite and the result is 0, as it should be.
__device__ float silu(float x) { return __fdividef(x, 1 + __expf(-x)); }

// Finishes as much of a patch as lies within c, and stores it from row `top` and column `left`.
__device__ void finish_patch(const Sums& sums, const __nv_bfloat16* bias, __nv_bfloat16* c,
                             unsigned rows, unsigned columns, unsigned top, unsigned left) {
  const unsigned lane = threadIdx.x % 32;
  // Loaded together, so that their waits overlap. Each pair serves all of this lane's rows.
  float2 biases[patch / 8] = {};
#pragma unroll
  for (unsigned j = 0; j < patch / 8; ++j) {
    const unsigned column = left + 8 * j + lane % 4 * 2;
    if (column < columns)
      biases[j] = __bfloat1622float2(*reinterpret_cast<const __nv_bfloat162*>(&bias[column]));
  }
#pragma unroll
  for (unsigned i = 0; i < patch / 8; ++i) {
    const unsigned row = top + 8 * i + lane / 4;
#pragma unroll
    for (unsigned j = 0; j < patch / 8; ++j) {
      const unsigned column = left + 8 * j + lane % 4 * 2;
      const float* pair = &sums[i / 2][j][i % 2 * 2];  // The second pair is 8 rows further down.
      const __nv_bfloat162 results =
          __floats2bfloat162_rn(silu(pair[0] + biases[j].x), silu(pair[1] + biases[j].y));
      if (row < rows && column < columns)
        *reinterpret_cast<__nv_bfloat162*>(&c[std::size_t{row} * columns + column]) = results;
    }
  }
}

__global__ void __launch_bounds__(block_size, 2)
    layer_tiles(const __nv_bfloat16* a, const __nv_bfloat16* b, const __nv_bfloat16* bias,
                __nv_bfloat16* c, unsigned rows, unsigned inner, unsigned columns) {
  extern __shared__ Stage ring[];  // Slice n is in ring[n % stages].
  const unsigned warp = threadIdx.x / 32;
  const unsigned top = blockIdx.y * side;
  const unsigned left = blockIdx.x * side;
  const unsigned patch_top = warp / 2 * patch;  // Within the tile.
  const unsigned patch_left = warp % 2 * patch;

  // Past the last slice, this copies zeros. Every turn thus makes one group, and the waits need no
  // special case.
  const auto start_stage = [&](unsigned n) {
    start_slice(ring[n % stages].a, a, rows, inner, top, n * depth);
    start_slice(ring[n % stages].b, b, columns, inner, left, n * depth);
    commit_copies();
  };
  for (unsigned n = 0; n < stages; ++n) start_stage(n);
  wait_for_all_but<stages - 1>();
  __syncthreads();

  // The registers are a pipeline too: one step's fragments load while those before are multiplied.
  Sums sums = {};
  Fragments fragments[2];
  load_fragments(fragments[0], ring[0], 0, patch_top, patch_left);
  for (unsigned n = 0; n * depth < inner; ++n) {
#pragma unroll
    for (unsigned step = 1; step < steps; ++step) {
      load_fragments(fragments[step % 2], ring[n % stages], step, patch_top, patch_left);
      multiply_fragments(sums, fragments[(step - 1) % 2]);
    }
    wait_for_all_but<stages - 2>();  // This thread's part of slice n + 1 is here.
    __syncthreads();                 // So is everyone's, and all have read the last of slice n.
    load_fragments(fragments[0], ring[(n + 1) % stages], 0, patch_top, patch_left);
    start_stage(n + stages);
    multiply_fragments(sums, fragments[1]);
  }
  wait_for_all_but<0>();  // No copy outlives the block.
  finish_patch(sums, bias, c, rows, columns, top + patch_top, left + patch_left);
}

// c = silu(a x transpose(b) + bias), where a is rows x inner, b is columns x inner, and bias has a
// number for each column of c. silu(x) is x / (1 + exp(-x)). Each element is worked out in floats,
// and rounded once, to the nearest. All are device memory, aligned as cudaMalloc aligns, and stored
// row after row. c arrives uninitialised.
// rows is from 1 to a million. columns is from 8 to a million and inner from 8 to 65,536, and both
// are multiples of 8. No matrix has over 2 billion elements, and every number is finite.
void layer(const __nv_bfloat16* a, const __nv_bfloat16* b, const __nv_bfloat16* bias,
           __nv_bfloat16* c, std::size_t rows, std::size_t inner, std::size_t columns) {
  constexpr int bytes = stages * sizeof(Stage);
  cudaFuncSetAttribute(layer_tiles, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
  const dim3 tiles((columns + side - 1) / side, (rows + side - 1) / side);
  layer_tiles<<<tiles, block_size, bytes>>>(a, b, bias, c, rows, inner, columns);
}
