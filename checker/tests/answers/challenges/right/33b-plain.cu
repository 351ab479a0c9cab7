// passes 33b
// Lesson 33's ring of three stages, with the bias and SiLU applied to each pair as it is stored.
#include <cuda_bf16.h>

#include <cstddef>

constexpr unsigned block_size = 128;
constexpr unsigned side = 128;  // A block works out a tile of c that is this wide and high,
constexpr unsigned depth = 64;  // from slices of a and b that are this thick.
constexpr unsigned patch = 64;  // Each warp works out a quarter of the tile.

constexpr unsigned stages = 3;

using Chunk = uint4;  // Eight neighbours in a row.
constexpr unsigned chunks = depth / 8;
using Slice = Chunk[side][chunks];
struct Stage {
  Slice a, b;
};

// A lane's part of its warp's patch: four sums from each piece of 16 x 8.
using Sums = float[patch / 16][patch / 8][4];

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

// Grows the sums of the patch that starts in row `top` and column `left` of the tile.
__device__ void multiply_slices(Sums& sums, const Slice& a, const Slice& b, unsigned top,
                                unsigned left) {
  // The four matrices of a go down and then across, and make one fragment. Those of b go across
  // and then down, and make two.
  const unsigned lane = threadIdx.x % 32;
  const unsigned a_row = lane % 16;
  const unsigned b_row = lane / 16 * 8 + lane % 8;
#pragma unroll
  for (unsigned step = 0; step < depth / 16; ++step) {
    const unsigned a_chunk = swizzled(a_row, 2 * step + lane / 16);
    const unsigned b_chunk = swizzled(b_row, 2 * step + lane / 8 % 2);
    unsigned from_a[patch / 16][4];
    unsigned from_b[patch / 16][4];
    for (unsigned i = 0; i < patch / 16; ++i) {
      load_matrices(from_a[i], a[top + 16 * i + a_row][a_chunk]);
      load_matrices(from_b[i], b[left + 16 * i + b_row][b_chunk]);
    }
    for (unsigned i = 0; i < patch / 16; ++i) {
      for (unsigned j = 0; j < patch / 16; ++j) {
        multiply_add(sums[i][2 * j], from_a[i], from_b[j][0], from_b[j][1]);
        multiply_add(sums[i][2 * j + 1], from_a[i], from_b[j][2], from_b[j][3]);
      }
    }
  }
}

__device__ float silu(float x) { return __fdividef(x, 1 + __expf(-x)); }

// Finishes as much of a patch as lies within c, and stores it from row `top` and column `left`.
__device__ void store_patch(const Sums& sums, const __nv_bfloat16* bias, __nv_bfloat16* c,
                            unsigned rows, unsigned columns, unsigned top, unsigned left) {
  const unsigned lane = threadIdx.x % 32;
#pragma unroll
  for (unsigned i = 0; i < patch / 8; ++i) {
    const unsigned row = top + 8 * i + lane / 4;
#pragma unroll
    for (unsigned j = 0; j < patch / 8; ++j) {
      const unsigned column = left + 8 * j + lane % 4 * 2;
      const float* pair = &sums[i / 2][j][i % 2 * 2];  // The second pair is 8 rows further down.
      if (row < rows && column < columns) {
        const float2 both =
            __bfloat1622float2(*reinterpret_cast<const __nv_bfloat162*>(&bias[column]));
        *reinterpret_cast<__nv_bfloat162*>(&c[std::size_t{row} * columns + column]) =
            __floats2bfloat162_rn(silu(pair[0] + both.x), silu(pair[1] + both.y));
      }
    }
  }
}

__global__ void __launch_bounds__(block_size, 2)
    multiply_tiles(const __nv_bfloat16* a, const __nv_bfloat16* b, const __nv_bfloat16* bias,
                   __nv_bfloat16* c, unsigned rows, unsigned inner, unsigned columns) {
  extern __shared__ Stage ring[];
  const unsigned warp = threadIdx.x / 32;
  const unsigned top = blockIdx.y * side;
  const unsigned left = blockIdx.x * side;
  const unsigned patch_top = warp / 2 * patch;  // Within the tile.
  const unsigned patch_left = warp % 2 * patch;

  Sums sums = {};
  const unsigned slices = (inner + depth - 1) / depth;
  const auto start = [&](unsigned n) {
    if (n < slices) {
      start_slice(ring[n % stages].a, a, rows, inner, top, n * depth);
      start_slice(ring[n % stages].b, b, columns, inner, left, n * depth);
    }
    commit_copies();
  };
  for (unsigned n = 0; n < stages - 1; ++n) start(n);
  for (unsigned n = 0; n < slices; ++n) {
    wait_for_all_but<stages - 2>();
    __syncthreads();
    start(n + stages - 1);
    multiply_slices(sums, ring[n % stages].a, ring[n % stages].b, patch_top, patch_left);
  }
  store_patch(sums, bias, c, rows, columns, top + patch_top, left + patch_left);
}

void layer(const __nv_bfloat16* a, const __nv_bfloat16* b, const __nv_bfloat16* bias,
           __nv_bfloat16* c, std::size_t rows, std::size_t inner, std::size_t columns) {
  const dim3 tiles((columns + side - 1) / side, (rows + side - 1) / side);
  constexpr int bytes = stages * sizeof(Stage);
  cudaFuncSetAttribute(multiply_tiles, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
  multiply_tiles<<<tiles, block_size, bytes>>>(a, b, bias, c, rows, inner, columns);
}
