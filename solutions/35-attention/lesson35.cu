// Lesson 35, solved. Attention.
#include <cuda_bf16.h>

#include <cmath>
#include <cstddef>

constexpr unsigned width = 128;  // Numbers in a row of q, k, v or out.
constexpr unsigned all_lanes = 0xFFFFFFFF;
constexpr unsigned block_size = 128;
constexpr unsigned strips = 2;  // Of 16 queries, for each warp. They share all that it loads.
constexpr unsigned queries = block_size / 32 * strips * 16;  // A block takes so many,
constexpr unsigned keys = 64;                                // and so many of these in a turn.
// 1 / sqrt(128), times log2(e), since the card's own exponential is the power of 2.
constexpr float scale = 0.0883883476F * 1.4426950409F;

using Chunk = uint4;  // Eight neighbours in a row.
constexpr unsigned chunks = width / 8;
using Row = Chunk[chunks + 1];  // The spare one puts 8 rows in 8 different groups of banks.

struct Tiles {
  Row q[queries];
  Row k[keys];
  Row v[keys];
};

// A lane's part of 16 rows, in pieces of 8 columns. Of each piece it has two neighbours in row
// lane / 4, and two more 8 rows further down. So it keeps two of whatever belongs to a row.
struct Strip {
  float sums[width / 8][4] = {};           // Of weights times values.
  float total[2] = {};                     // Of the weights, in this lane's columns alone.
  float base[2] = {-INFINITY, -INFINITY};  // The scaled score that has a weight of 1.
};
using Scores = float[keys / 8][4];

__device__ unsigned address_of(const Chunk& chunk) {
  return static_cast<unsigned>(__cvta_generic_to_shared(&chunk));
}

// The warp loads four matrices of 8 x 8. Lanes 8m to 8m + 7 name the rows of matrix m, and each
// lane gets two numbers of it in parts[m].
__device__ void load_matrices(unsigned (&parts)[4], const Chunk& row) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(parts[0]), "=r"(parts[1]), "=r"(parts[2]), "=r"(parts[3])
               : "r"(address_of(row))
               : "memory");
}

// The same, but each of the four is transposed on its way.
__device__ void load_transposed(unsigned (&parts)[4], const Chunk& row) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(parts[0]), "=r"(parts[1]), "=r"(parts[2]), "=r"(parts[3])
               : "r"(address_of(row))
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

// One instruction, where exp2f() adds more for the sake of the tiniest results.
__device__ float power_of_2(float x) {
  asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}

// Two bfloat16s in one register, with the first in its low half.
__device__ unsigned rounded_pair(float first, float second) {
  const __nv_bfloat162 both = __floats2bfloat162_rn(first, second);
  return reinterpret_cast<const unsigned&>(both);
}

// The block starts to copy a head's rows from `first` on, with zeros for those past its end.
template <unsigned rows>
__device__ void start_copy(Row (&tile)[rows], const __nv_bfloat16* head, unsigned first,
                           unsigned length) {
  const unsigned row = threadIdx.x / chunks;
  const unsigned chunk = threadIdx.x % chunks;
  const Chunk* from =
      reinterpret_cast<const Chunk*>(head) + std::size_t{first + row} * chunks + chunk;
#pragma unroll
  for (unsigned down = 0; down < rows; down += block_size / chunks) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(
                     address_of(tile[row][chunk]) + down * unsigned{sizeof(Row)}),
                 "l"(from + std::size_t{chunks} * down), "r"(first + row + down < length ? 16 : 0)
                 : "memory");
  }
}

// Every copy that the block has started has landed, and every warp is here.
__device__ void finish_copies() {
  asm volatile("cp.async.wait_all;" ::: "memory");
  __syncthreads();
}

// scores += q x transpose(k), for a warp's queries.
__device__ void add_scores(Scores (&scores)[strips], const Row* q, const Row* k) {
  // Of 16 x 16, the four matrices are the top left, bottom left, top right and bottom right.
  const unsigned row = threadIdx.x % 16;
  const unsigned side = threadIdx.x % 32 / 16;
  // For k, the middle two change places. mma.sync wants a fragment in neighbouring registers.
  const unsigned k_row = row % 8 + 8 * side;
  const unsigned k_side = row / 8;
#pragma unroll
  for (unsigned chunk = 0; chunk < chunks; chunk += 2) {
    unsigned from_q[strips][4];
    for (unsigned s = 0; s < strips; ++s) load_matrices(from_q[s], q[16 * s + row][chunk + side]);
#pragma unroll
    for (unsigned j = 0; j < keys / 8; j += 2) {
      unsigned from_k[4];
      load_matrices(from_k, k[8 * j + k_row][chunk + k_side]);
      for (unsigned s = 0; s < strips; ++s) {
        multiply_add(scores[s][j], from_q[s], from_k[0], from_k[1]);
        multiply_add(scores[s][j + 1], from_q[s], from_k[2], from_k[3]);
      }
    }
  }
}

// Hides the keys that come after their query. So it hides those past the end, too.
__device__ void mask(Scores& scores, unsigned first_query, unsigned first_key) {
  const unsigned lane = threadIdx.x % 32;
  const auto lead = static_cast<int>(first_query + lane / 4 - (first_key + lane % 4 * 2));
#pragma unroll
  for (int j = 0; j < int{keys / 8}; ++j) {
    for (int i = 0; i < 4; ++i) {
      if (8 * j + i % 2 - i / 2 * 8 > lead) scores[j][i] = -INFINITY;
    }
  }
}

// The highest of this lane's scores in its upper row (half 0), or its lower.
__device__ float highest_of(const Scores& scores, unsigned half) {
  const unsigned i = 2 * half;
  float highest = -INFINITY;
  for (const auto& piece : scores) highest = fmaxf(highest, fmaxf(piece[i], piece[i + 1]));
  return highest;
}

// Raises each row's base to its highest score, and shrinks what came before to suit. Any base gives
// the same answer if no weight overflows, so the warp does this only when one would pass 2^8.
__device__ void rebase(Strip (&mine)[strips], const Scores (&scores)[strips]) {
  float highest[strips][2];
  bool is_due = false;
#pragma unroll
  for (unsigned s = 0; s < strips; ++s) {
    for (unsigned half = 0; half < 2; ++half) {
      highest[s][half] = highest_of(scores[s], half) * scale;
      is_due |= highest[s][half] > mine[s].base[half] + 8;
    }
  }
  if (!__any_sync(all_lanes, is_due)) return;
#pragma unroll
  for (unsigned s = 0; s < strips; ++s) {
#pragma unroll
    for (unsigned half = 0; half < 2; ++half) {
      // Four neighbouring lanes share a row. Every query sees key 0, so this ends above -infinity.
      float base = fmaxf(mine[s].base[half], highest[s][half]);
      base = fmaxf(base, __shfl_xor_sync(all_lanes, base, 1));
      base = fmaxf(base, __shfl_xor_sync(all_lanes, base, 2));
      const float shrink = power_of_2(mine[s].base[half] - base);
      mine[s].base[half] = base;
      mine[s].total[half] *= shrink;
      const unsigned i = 2 * half;
      for (auto& piece : mine[s].sums) {
        piece[i] *= shrink;
        piece[i + 1] *= shrink;
      }
    }
  }
}

// The weights of pieces j and j + 1, which are also added to the totals. Two pieces lie in the
// lanes just as one fragment of `a` does, so weights never leave their registers.
__device__ void weigh(unsigned (&weights)[4], Strip& strip, const Scores& scores, unsigned j) {
#pragma unroll
  for (unsigned part = 0; part < 4; ++part) {
    const unsigned half = part % 2;
    const unsigned i = 2 * half;
    const float first = power_of_2(scores[j + part / 2][i] * scale - strip.base[half]);
    const float second = power_of_2(scores[j + part / 2][i + 1] * scale - strip.base[half]);
    strip.total[half] += first + second;
    weights[part] = rounded_pair(first, second);
  }
}

// sums += weights x v.
__device__ void add_values(Strip (&mine)[strips], const Scores (&scores)[strips], const Row* v) {
  const unsigned row = threadIdx.x % 16;
  const unsigned side = threadIdx.x % 32 / 16;
#pragma unroll
  for (unsigned j = 0; j < keys / 8; j += 2) {
    unsigned weights[strips][4];
    for (unsigned s = 0; s < strips; ++s) weigh(weights[s], mine[s], scores[s], j);
#pragma unroll
    for (unsigned chunk = 0; chunk < chunks; chunk += 2) {
      unsigned from_v[4];
      load_transposed(from_v, v[8 * j + row][chunk + side]);
      for (unsigned s = 0; s < strips; ++s) {
        multiply_add(mine[s].sums[chunk], weights[s], from_v[0], from_v[1]);
        multiply_add(mine[s].sums[chunk + 1], weights[s], from_v[2], from_v[3]);
      }
    }
  }
}

// Divides each row by its total, and stores those that exist.
__device__ void store(const Strip& strip, __nv_bfloat16* head, unsigned first, unsigned length) {
  const unsigned lane = threadIdx.x % 32;
#pragma unroll
  for (unsigned half = 0; half < 2; ++half) {
    float total = strip.total[half];
    total += __shfl_xor_sync(all_lanes, total, 1);
    total += __shfl_xor_sync(all_lanes, total, 2);
    const float share = 1 / total;
    const unsigned row = first + 8 * half + lane / 4;
    if (row >= length) continue;
    auto* pairs = reinterpret_cast<unsigned*>(&head[std::size_t{row} * width]);
#pragma unroll
    for (unsigned j = 0; j < width / 8; ++j) {
      const float* pair = &strip.sums[j][std::size_t{2} * half];
      pairs[4 * j + lane % 4] = rounded_pair(pair[0] * share, pair[1] * share);
    }
  }
}

// Two blocks share a multiprocessor, so that one can multiply while the other weighs.
__global__ void __launch_bounds__(block_size, 2)
    attend_tiles(const __nv_bfloat16* q, const __nv_bfloat16* k, const __nv_bfloat16* v,
                 __nv_bfloat16* out, unsigned length) {
  extern __shared__ Tiles memory[];
  Tiles& tiles = memory[0];
  const std::size_t head = std::size_t{blockIdx.x} * length * width;
  // The last queries have the most keys. They start first, and short blocks fill in at the end.
  const unsigned top = (gridDim.y - 1 - blockIdx.y) * queries;
  const unsigned end = min(top + queries, length);
  const unsigned own = threadIdx.x / 32 * strips * 16;  // The warp's first query, within the tile.

  start_copy(tiles.q, q + head, top, length);
  start_copy(tiles.k, k + head, 0, length);
  Strip mine[strips];
  // Every warp takes every turn, even with nothing to see: the others need its copies.
  for (unsigned start = 0; start < end; start += keys) {
    finish_copies();  // The keys are here, and the last values have been read.
    start_copy(tiles.v, v + head, start, length);
    Scores scores[strips] = {};
    add_scores(scores, &tiles.q[own], tiles.k);

    finish_copies();  // The values are here, and the keys have been read.
    if (start + keys < end) start_copy(tiles.k, k + head, start + keys, length);
    if (start + keys > top + own) {
#pragma unroll
      for (unsigned s = 0; s < strips; ++s) mask(scores[s], top + own + 16 * s, start);
    }
    rebase(mine, scores);
    add_values(mine, scores, tiles.v);
  }
#pragma unroll
  for (unsigned s = 0; s < strips; ++s) store(mine[s], out + head, top + own + 16 * s, length);
}

// Causal attention. q, k, v and out are each heads x length x 128, in device memory that is aligned
// as cudaMalloc aligns. In each head, row i of out is the sum over j <= i of weight j times row j
// of v. The weights are the softmax of (row i of q) . (row j of k) / sqrt(128), over those j.
// Weights may be rounded to bfloat16, and all else is in floats until out, which arrives
// uninitialised. heads is from 1 to 2^15, and length from 1 to 2^13. No array has over 2^32
// elements, and every number is from -8 to 8.
void attend(const __nv_bfloat16* q, const __nv_bfloat16* k, const __nv_bfloat16* v,
            __nv_bfloat16* out, std::size_t heads, std::size_t length) {
  const dim3 blocks(heads, (length + queries - 1) / queries);
  cudaFuncSetAttribute(attend_tiles, cudaFuncAttributeMaxDynamicSharedMemorySize, sizeof(Tiles));
  attend_tiles<<<blocks, block_size, sizeof(Tiles)>>>(q, k, v, out, length);
}
