// Lesson 34. Hopper. Read README.md first, then run: ./lab check 34
#include <cuda.h>
#include <cuda_bf16.h>

#include <cstddef>
#include <cstdint>

constexpr unsigned height = 128;             // A block works out tiles of c that are this high
constexpr unsigned width = 256;              // and this wide,
constexpr unsigned depth = 64;               // from slices of a and b that are this thick.
constexpr unsigned consumers = height / 16;  // Warps that multiply, each with 16 rows.
constexpr unsigned block_size = 32 * consumers;

using Mbarrier = std::uint64_t;
using Row = __nv_bfloat16[depth];  // 128 bytes. The swizzle repeats every 8 rows.
using Sums = float[width / 8][4];  // A lane's part of 16 rows: four sums from each 8 columns.
using Outbox = Row[2][16];         // Two boxes of 16 x 64, on their way to c.

struct Stage {
  Row a[height];
  Row b[width];
};

struct Shared {
  Stage stage;
  Outbox outboxes[consumers];
  Mbarrier full;  // The stage's bytes have landed. Keep barriers last, or they misalign the boxes.
};

__device__ unsigned address_of(const void* shared) {
  return static_cast<unsigned>(__cvta_generic_to_shared(shared));
}

// Lets the copy engine and wgmma see what this thread has written to shared memory.
__device__ void proxy_fence() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }

__device__ void initialize(Mbarrier& barrier, unsigned arrivals) {
  asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(address_of(&barrier)), "r"(arrivals)
               : "memory");
}

__device__ void arrive(Mbarrier& barrier) {
  asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(address_of(&barrier)) : "memory");
}

// Arrives, and keeps the phase open until copies have brought so many bytes.
__device__ void arrive_expecting(Mbarrier& barrier, unsigned bytes) {
  asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(address_of(&barrier)),
               "r"(bytes)
               : "memory");
}

// Waits for the end of a phase. They count from 0, and the barrier knows only odd from even.
__device__ void wait(Mbarrier& barrier, unsigned phase) {
  for (unsigned tries = 0; tries < 1U << 24; ++tries) {
    unsigned over = 0;
    asm volatile(
        "{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }"
        : "=r"(over)
        : "r"(address_of(&barrier)), "r"(phase % 2)
        : "memory");
    if (over != 0) return;
  }
  __trap();  // A mistake should end the kernel, and not hang the card.
}

// Starts to copy the box whose first element is in row `top` and column `left` of a matrix.
__device__ void load_box(Row* to, const CUtensorMap& map, unsigned top, unsigned left,
                         Mbarrier& barrier) {
  asm volatile(
      "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes "
      "[%0], [%1, {%2, %3}], [%4];" ::"r"(address_of(to)),
      "l"(&map), "r"(left), "r"(top), "r"(address_of(&barrier))
      : "memory");
}

// Starts to copy a box out, as a group of its own. What lies past the matrix's edge is dropped.
__device__ void store_box(const Row* from, const CUtensorMap& map, unsigned top, unsigned left) {
  asm volatile(
      "cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {%1, %2}], [%3];"
      "cp.async.bulk.commit_group;" ::"l"(&map),
      "r"(left), "r"(top), "r"(address_of(from))
      : "memory");
}

// Waits until all but the newest `pending` of this thread's stores have read their boxes.
template <int pending>
__device__ void wait_for_stores() {
  asm volatile("cp.async.bulk.wait_group.read %0;" ::"n"(pending) : "memory");
}

// Tells wgmma where an operand starts, that its groups of 8 rows are 1,024 bytes apart, and that
// they have the 128-byte swizzle. Lengths are in units of 16 bytes.
__device__ std::uint64_t descriptor(const __nv_bfloat16* first) {
  return (address_of(first) / 16 & 0x3FFF) | std::uint64_t{1024 / 16} << 32 |
         std::uint64_t{1} << 62;
}

#define SUMS_4(j) "+f"(sums[j][0]), "+f"(sums[j][1]), "+f"(sums[j][2]), "+f"(sums[j][3])
#define SUMS_16(j) SUMS_4(j), SUMS_4((j) + 1), SUMS_4((j) + 2), SUMS_4((j) + 3)
#define SUMS_64(j) SUMS_16(j), SUMS_16((j) + 4), SUMS_16((j) + 8), SUMS_16((j) + 12)

// A warpgroup multiplies 64 rows of a's slice by all of b's, and waits until that is done. The
// products are added to the sums, or replace them in a tile's first slice.
__device__ void multiply_slices(Sums& sums, const Row* a, const Row* b, bool is_first) {
  asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
  for (unsigned k = 0; k < depth; k += 16) {
    asm volatile(
        "{ .reg .pred add; setp.eq.u32 add, %130, 0;"
        "wgmma.mma_async.sync.aligned.m64n256k16.f32.bf16.bf16 {"
        "%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,%16,%17,%18,%19,%20,%21,%22,%23,"
        "%24,%25,%26,%27,%28,%29,%30,%31,%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,"
        "%46,%47,%48,%49,%50,%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63,%64,%65,%66,%67,"
        "%68,%69,%70,%71,%72,%73,%74,%75,%76,%77,%78,%79,%80,%81,%82,%83,%84,%85,%86,%87,%88,%89,"
        "%90,%91,%92,%93,%94,%95,%96,%97,%98,%99,%100,%101,%102,%103,%104,%105,%106,%107,%108,"
        "%109,%110,%111,%112,%113,%114,%115,%116,%117,%118,%119,%120,%121,%122,%123,%124,%125,"
        "%126,%127}, %128, %129, add, 1, 1, 0, 0; }"
        : SUMS_64(0), SUMS_64(16)
        : "l"(descriptor(&a[0][k])), "l"(descriptor(&b[0][k])), "r"(unsigned{is_first && k == 0})
        : "memory");
  }
  // Naming the sums keeps the compiler from using them any earlier.
  asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;"
               : SUMS_64(0), SUMS_64(16)::"memory");
}

__device__ unsigned rounded_pair(const float* pair) {
  const __nv_bfloat162 both = __floats2bfloat162_rn(pair[0], pair[1]);
  return reinterpret_cast<const unsigned&>(both);
}

// A warp rounds its 16 rows, and sends them to row `top` and column `left` of c, a box at a time.
__device__ void store_rows(const Sums& sums, Outbox& outbox, const CUtensorMap& c, unsigned top,
                           unsigned left) {
  const unsigned lane = threadIdx.x % 32;
#pragma unroll
  for (unsigned part = 0; part < width / 64; ++part) {
    Row* box = outbox[part % 2];
    if (lane == 0) wait_for_stores<1>();  // The last but one came from this box.
    __syncwarp();
#pragma unroll
    for (unsigned j = 0; j < 8; j += 2) {  // stmatrix is ldmatrix backwards.
      const unsigned column = 8 * ((j + lane / 16) ^ (lane % 8));
      const float (&near)[4] = sums[8 * part + j];
      const float (&far)[4] = sums[8 * part + j + 1];
      asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(
                       address_of(&box[lane % 16][column])),
                   "r"(rounded_pair(&near[0])), "r"(rounded_pair(&near[2])),
                   "r"(rounded_pair(&far[0])), "r"(rounded_pair(&far[2]))
                   : "memory");
    }
    __syncwarp();
    if (lane == 0) store_box(box, c, top, left + 64 * part);
  }
}

// TODO: The copy engine and the tensor cores take turns. Make a ring of stages, with a warp that
// only fills them, and warps that only use them.
__global__ void __launch_bounds__(block_size, 1)
    multiply_tiles(const __grid_constant__ CUtensorMap a, const __grid_constant__ CUtensorMap b,
                   const __grid_constant__ CUtensorMap c, unsigned slices) {
  extern __shared__ __align__(1024) Shared memory[];  // As the swizzle requires.
  Shared& shared = memory[0];
  const unsigned top = blockIdx.y * height;
  const unsigned left = blockIdx.x * width;
  // The shuffle shows the compiler that all lanes agree, so it keeps descriptors once a warp.
  const unsigned warp = __shfl_sync(0xFFFFFFFF, threadIdx.x / 32, 0);
  const unsigned group_top = warp / 4 * 64;
  if (threadIdx.x == 0) {
    initialize(shared.full, 1);
    proxy_fence();
  }
  __syncthreads();  // Nobody uses a barrier before it is there.

  Sums sums = {};
  for (unsigned slice = 0; slice < slices; ++slice) {
    if (threadIdx.x == 0) {
      arrive_expecting(shared.full, sizeof(Stage));
      load_box(shared.stage.a, a, top, slice * depth, shared.full);
      load_box(shared.stage.b, b, left, slice * depth, shared.full);
    }
    wait(shared.full, slice);
    multiply_slices(sums, &shared.stage.a[group_top], shared.stage.b, slice == 0);
    __syncthreads();  // Nobody fills the stage again until all have read it.
  }
  store_rows(sums, shared.outboxes[warp], c, top + 16 * warp, left);
  if (threadIdx.x % 32 == 0) wait_for_stores<0>();  // Shared memory ends with the block.
}

// The function is the driver's. Asking the runtime for it spares linking libcuda.
auto* find_encoder() {
  void* found = nullptr;
#if CUDART_VERSION >= 12050
  cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &found, 12000, cudaEnableDefault);
#else
  cudaGetDriverEntryPoint("cuTensorMapEncodeTiled", &found, cudaEnableDefault);
#endif
  return reinterpret_cast<decltype(&cuTensorMapEncodeTiled)>(found);
}

// Describes a matrix to the copy engine, in swizzled boxes of `box_rows` x 64.
CUtensorMap map_of(const __nv_bfloat16* matrix, std::size_t rows, std::size_t columns,
                   unsigned box_rows) {
  static auto* const encode = find_encoder();
  const cuuint64_t sides[] = {columns, rows};
  const cuuint64_t row_bytes = columns * sizeof(__nv_bfloat16);
  const cuuint32_t box[] = {depth, box_rows};
  const cuuint32_t steps[] = {1, 1};
  CUtensorMap map{};
  encode(&map, CU_TENSOR_MAP_DATA_TYPE_BFLOAT16, 2, const_cast<__nv_bfloat16*>(matrix), sides,
         &row_bytes, box, steps, CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B,
         CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
         CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);  // NONE means zeros.
  return map;
}

unsigned pieces(std::size_t length, unsigned piece) { return (length + piece - 1) / piece; }

// c = a x transpose(b), where a is rows x inner and b is columns x inner. Each element is summed in
// floats, and rounded once, to the nearest. All are device memory, aligned as cudaMalloc aligns,
// and stored row after row. c arrives uninitialised.
// rows is from 1 to 2^17. columns is from 8 to 2^17 and inner from 8 to 2^14, and both are
// multiples of 8. No matrix has over 2^28 elements, and every number is finite.
void multiply(const __nv_bfloat16* a, const __nv_bfloat16* b, __nv_bfloat16* c, std::size_t rows,
              std::size_t inner, std::size_t columns) {
  const dim3 blocks(pieces(columns, width), pieces(rows, height));
  cudaFuncSetAttribute(multiply_tiles, cudaFuncAttributeMaxDynamicSharedMemorySize, sizeof(Shared));
  multiply_tiles<<<blocks, block_size, sizeof(Shared)>>>(
      map_of(a, rows, inner, height), map_of(b, columns, inner, width),
      map_of(c, rows, columns, 16), pieces(inner, depth));
}
