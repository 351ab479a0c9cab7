// Tensor copies. The card and the simulator must print the same.
#include <cuda.h>

#include <functional>

#include "hopper.cuh"

constexpr unsigned tile_words = 4096;

struct Copy {
  CUtensorMapDataType type = CU_TENSOR_MAP_DATA_TYPE_UINT32;
  unsigned bytes_each = 4;
  unsigned rank = 2;
  cuuint64_t sizes[5] = {50, 20, 3, 2, 2};
  cuuint64_t strides[4] = {208, 4160, 12480, 24960};
  cuuint32_t box[5] = {16, 8, 2, 2, 2};
  cuuint32_t steps[5] = {1, 1, 1, 1, 1};
  CUtensorMapSwizzle swizzle = CU_TENSOR_MAP_SWIZZLE_NONE;
  CUtensorMapFloatOOBfill fill = CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE;
  int at[5] = {4, 2, 1, 0, 0};
  unsigned start = 0;  // Bytes into the tile.
  unsigned shift = 0;  // Bytes into the tensor.
  enum Way : std::uint8_t { load, store, add, maximum } way = load;
};

#define AT "r"(c.at[0]), "r"(c.at[1]), "r"(c.at[2]), "r"(c.at[3]), "r"(c.at[4])
#define COPY(RANK, TEXT)                                                                \
  if (c.rank == (RANK))                                                                 \
  asm volatile(TEXT ::AT, "l"(&map), "r"(shared(tile) + c.start), "r"(shared(&barrier)) \
               : "memor"                                                                \
                 "y")
#define LOAD(RANK, WHERE)            \
  COPY(RANK,                         \
       "cp.async.bulk.tensor." #RANK \
       "d.shared::cluster.global.mbarrier::complete_tx::bytes [%6], [%5, {" WHERE "}], [%7];")
#define STORE(RANK, WHERE)                                                                     \
  COPY(RANK, "cp.async.bulk.tensor." #RANK "d.global.shared::cta.tile.bulk_group [%5, {" WHERE \
             "}], [%6];")

__global__ void copy(const __grid_constant__ CUtensorMap map, Copy c, unsigned bytes,
                     unsigned* kept) {
  __shared__ alignas(1024) unsigned tile[tile_words];
  __shared__ std::uint64_t barrier;
  for (unsigned i = threadIdx.x; i < tile_words; i += blockDim.x) tile[i] = kept[i];
  __syncthreads();
  if (threadIdx.x == 0) {
    initialize(&barrier, 1);
    asm volatile("prefetch.tensormap [%0];" ::"l"(&map));
    if (c.way == Copy::load) {
      expect(&barrier, bytes);
      LOAD(1, "%0");
      LOAD(2, "%0, %1");
      LOAD(3, "%0, %1, %2");
      LOAD(4, "%0, %1, %2, %3");
      LOAD(5, "%0, %1, %2, %3, %4");
      wait(&barrier, 0);
    } else if (c.way == Copy::store) {
      STORE(1, "%0");
      STORE(2, "%0, %1");
      STORE(3, "%0, %1, %2");
      STORE(4, "%0, %1, %2, %3");
      STORE(5, "%0, %1, %2, %3, %4");
    } else if (c.way == Copy::add) {  // NOLINT(bugprone-branch-clone): their PTX differs.
      COPY(
          2,
          "cp.reduce.async.bulk.tensor.2d.global.shared::cta.add.bulk_group [%5, {%0, %1}], [%6];");
    } else {
      COPY(
          2,
          "cp.reduce.async.bulk.tensor.2d.global.shared::cta.max.bulk_group [%5, {%0, %1}], [%6];");
    }
    asm volatile("cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;" ::: "memory");
  }
  __syncthreads();
  for (unsigned i = threadIdx.x; i < tile_words; i += blockDim.x) kept[i] = tile[i];
}

void run(const std::string& name, const std::function<void(Copy&)>& change) {
  Copy c;
  change(c);
  const Buffer tensor(12'480, true);
  const Buffer tile(tile_words, true);
  void* encode = nullptr;
#if CUDART_VERSION >= 12050
  cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &encode, 12000, cudaEnableDefault);
#else
  cudaGetDriverEntryPoint("cuTensorMapEncodeTiled", &encode, cudaEnableDefault);
#endif
  CUtensorMap map;
  const CUresult error = reinterpret_cast<decltype(&cuTensorMapEncodeTiled)>(encode)(
      &map, c.type, c.rank, tensor.as<char>() + c.shift, c.sizes, c.strides, c.box, c.steps,
      CU_TENSOR_MAP_INTERLEAVE_NONE, c.swizzle, CU_TENSOR_MAP_L2_PROMOTION_NONE, c.fill);
  if (error != CUDA_SUCCESS || name.starts_with("encode"))
    return void(std::printf("%s: %d\n", name.c_str(), error));
  unsigned bytes = c.bytes_each * c.box[0];
  for (unsigned i = 1; i < c.rank; ++i) bytes *= (c.box[i] + c.steps[i] - 1) / c.steps[i];
  copy<<<1, 128>>>(map, c, bytes, tile.as<unsigned>());
  (c.way == Copy::load ? tile : tensor).print(name);
}

void refusals() {
  run("encode rank 0", [](Copy& c) { c.rank = 0; });
  run("encode rank 6", [](Copy& c) { c.rank = 6; });
  run("encode address", [](Copy& c) { c.shift = 8; });
  run("encode empty", [](Copy& c) { c.sizes[1] = 0; });
  run("encode huge", [](Copy& c) { c.sizes[1] = (cuuint64_t{1} << 32) + 1; });
  run("encode stride", [](Copy& c) { c.strides[0] = 200; });
  run("encode short stride", [](Copy& c) { c.strides[0] = 64; });
  run("encode no stride", [](Copy& c) { c.strides[0] = 0; });
  run("encode long stride", [](Copy& c) { c.strides[0] = cuuint64_t{1} << 40; });
  run("encode tall box", [](Copy& c) { c.box[1] = 257; });
  run("encode empty box", [](Copy& c) { c.box[1] = 0; });
  run("encode narrow box", [](Copy& c) { c.box[0] = 6; });
  run("encode large box", [](Copy& c) { c.box[0] = c.box[1] = 256; });
  run("encode box of 228 KB", [](Copy& c) { c.box[0] = 256, c.box[1] = 228; });
  run("encode box of 229 KB", [](Copy& c) { c.box[0] = 256, c.box[1] = 229; });
  run("encode step 0", [](Copy& c) { c.steps[1] = 0; });
  run("encode first step 0", [](Copy& c) { c.steps[0] = 0; });
  run("encode step 9", [](Copy& c) { c.steps[1] = 9; });
  run("encode swizzle", [](Copy& c) { c.swizzle = CU_TENSOR_MAP_SWIZZLE_32B; });
  run("encode fill", [](Copy& c) { c.fill = CU_TENSOR_MAP_FLOAT_OOB_FILL_NAN_REQUEST_ZERO_FMA; });
  run("encode type", [](Copy& c) { c.type = CUtensorMapDataType(99); });
}

// Each of these stops the card, so each needs a process of its own.
void fault(const std::string& name) {
  run(name, [&](Copy& c) {
    if (name == "unaligned-tile") c.start = 64;
    if (name == "unaligned-corner") c.at[0] = 1;
    if (name == "negative-store") c.way = Copy::store, c.at[1] = -1;
    if (name == "unaligned-store") c.way = Copy::store, c.at[0] = 1;
  });
}

int main(int argc, char** argv) {
  if (argc > 1) return argv[1] == std::string("refusals") ? refusals() : fault(argv[1]), 0;
  const unsigned sizes[] = {1, 2, 4, 4, 8, 8, 2, 4, 8, 2, 4, 4, 4};  // Of each type.
  for (const Copy::Way way : {Copy::load, Copy::store}) {
    const auto each = [&](const std::string& name, unsigned number,
                          const std::function<void(Copy&)>& change) {
      run((way == Copy::load ? "load " : "store ") + name + " " + std::to_string(number),
          [&](Copy& c) {
            c.way = way;
            change(c);
          });
    };
    for (unsigned rank = 1; rank <= 5; ++rank) {
      each("rank", rank, [&](Copy& c) { c.rank = rank; });
      each("edge", rank,
           [&](Copy& c) { c.rank = rank, c.at[0] = 40, c.at[1] = 15, c.at[2] = 2, c.at[4] = 1; });
    }
    for (unsigned swizzle = 1; swizzle <= 3; ++swizzle) {
      const auto swizzled = [&](Copy& c) {
        c.swizzle = CUtensorMapSwizzle(swizzle), c.box[0] = 4 << swizzle, c.box[1] = 17;
      };
      each("swizzle", swizzle, swizzled);
      each("swizzle at 384", swizzle, [&](Copy& c) { swizzled(c), c.start = 384; });
      each("swizzle of half rows", swizzle, [&](Copy& c) { swizzled(c), c.box[0] /= 2; });
    }
    each("steps", 3, [](Copy& c) { c.steps[1] = 3; });
    for (unsigned type = 0; type < std::size(sizes); ++type)
      each("type", type, [&](Copy& c) {
        c.type = CUtensorMapDataType(type), c.bytes_each = sizes[type];
        c.sizes[0] = 19, c.at[0] = 0, c.box[0] = 32, c.box[1] = 24;
        c.fill = CUtensorMapFloatOOBfill(type >= CU_TENSOR_MAP_DATA_TYPE_FLOAT16);
      });
  }
  run("before the corner", [](Copy& c) { c.at[0] = -4, c.at[1] = -3; });
  run("outside", [](Copy& c) { c.at[1] = 1000; });
  for (const unsigned type : {2, 3, 4, 6, 7, 9})
    for (const Copy::Way way : {Copy::add, Copy::maximum})
      if (type != 7 || way == Copy::add)
        run("reduce " + std::to_string(type) + " " + std::to_string(way), [&](Copy& c) {
          c.way = way, c.type = CUtensorMapDataType(type), c.sizes[0] = 19, c.at[0] = 8;
        });
  run("first step", [](Copy& c) { c.steps[0] = 2; });
}
