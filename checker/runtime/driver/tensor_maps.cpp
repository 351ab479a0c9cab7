// Describing a tensor for the copy engine, within the limits that a card sets.
#include <cuda.h>
#include <fmt/format.h>

#include <cstring>

#include "runtime/api.hpp"
#include "runtime/reporter.hpp"
#include "simulator/tensor_map.hpp"

namespace lab::runtime {
namespace {

using ptx::Type;
using sim::TensorMap;
static_assert(sizeof(TensorMap) <= sizeof(CUtensorMap));

// By CUtensorMapDataType.
constexpr std::array<Type, 13> element_types{{{Type::unsigned_int, 1},
                                              {Type::unsigned_int, 2},
                                              {Type::unsigned_int, 4},
                                              {Type::signed_int, 4},
                                              {Type::unsigned_int, 8},
                                              {Type::signed_int, 8},
                                              {Type::floating, 2},
                                              {Type::floating, 4},
                                              {Type::floating, 8},
                                              {Type::brain_float, 2},
                                              {Type::floating, 4},
                                              {Type::floating, 4},
                                              {Type::floating, 4}}};

void insist(bool holds, const std::string& what, std::uint64_t value, const std::string& rule) {
  if (!holds)
    throw Refusal{cudaErrorInvalidValue,
                  Id::tensor_map_refused,
                  {{"what", what}, {"value", std::to_string(value)}, {"rule", rule}}};
}

void insist_up_to(const char* array, unsigned axis, std::uint64_t value, std::uint64_t most) {
  insist(value >= 1 && value <= most, fmt::format("{}[{}]", array, axis), value,
         fmt::format("from 1 to {}", most));
}

void insist_aligned(const void* pointer, const char* what, unsigned alignment) {
  const std::uintptr_t past = reinterpret_cast<std::uintptr_t>(pointer) % alignment;
  insist(past == 0, fmt::format("the address of {}, modulo {},", what, alignment), past, "0");
}

void check_box(const TensorMap& map) {
  const unsigned row_bytes = map.box[0] * map.type.size;
  insist(row_bytes % 16 == 0, "a row of the box, in bytes,", row_bytes, "a multiple of 16");
  insist(map.swizzle_bytes == 0 || row_bytes <= map.swizzle_bytes, "a row of the box, in bytes,",
         row_bytes, fmt::format("at most the swizzle's {}", map.swizzle_bytes));
  std::uint64_t bytes = row_bytes;
  for (unsigned axis = 1; axis < map.rank; ++axis)
    bytes *= (map.box[axis] - 1U) / map.steps[axis] + 1;
  constexpr std::size_t most = protocol::card::shared_per_multiprocessor;
  insist(bytes <= most, "the box's size, in bytes,", bytes, fmt::format("at most {}", most));
}

// An error of the driver is not the runtime's last error.
CUresult driver_call(const char* name, const std::function<void(Device&)>& body) {
  const cudaError_t before = last_error();
  const cudaError_t error = api(name, body, CallKind::query);
  last_error() = before;
  return CUresult(error);
}

}  // namespace
}  // namespace lab::runtime

using namespace lab;
using namespace lab::runtime;

CUresult cuTensorMapEncodeTiled(CUtensorMap* encoded, CUtensorMapDataType type, cuuint32_t rank,
                                void* address, const cuuint64_t* sizes, const cuuint64_t* strides,
                                const cuuint32_t* box, const cuuint32_t* steps,
                                CUtensorMapInterleave interleave, CUtensorMapSwizzle swizzle,
                                CUtensorMapL2promotion /*promotion*/,
                                CUtensorMapFloatOOBfill fill) {
  return driver_call(__func__, [&](Device&) {
    if (interleave != CU_TENSOR_MAP_INTERLEAVE_NONE) report_unsupported("interleaved tensor maps");
    check_enum(type, 0, element_types.size() - 1, "CUtensorMapDataType");
    check_enum(swizzle, 0, CU_TENSOR_MAP_SWIZZLE_128B, "CUtensorMapSwizzle");
    insist(rank >= 1 && rank <= TensorMap::most_dimensions, "the rank", rank, "from 1 to 5");
    insist_aligned(&result(encoded), "the map", 64);
    insist_aligned(address, "the tensor", 16);
    TensorMap map{.address = reinterpret_cast<std::uintptr_t>(address),
                  .rank = std::uint8_t(rank),
                  .swizzle_bytes = std::uint8_t(swizzle == 0 ? 0 : 16 << swizzle),
                  .type = element_types[type],
                  .rounds_to_tf32 = type >= CU_TENSOR_MAP_DATA_TYPE_TFLOAT32,
                  .fills_with_nan = fill != CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE};
    insist(!map.fills_with_nan || map.type.is_float(), "oobFill", fill, "0 for integers");
    for (unsigned axis = 0; axis < rank; ++axis) {
      insist_up_to("globalDim", axis, (&result(sizes)) [axis], std::uint64_t { 1 } << 32);
      insist_up_to("boxDim", axis, (&result(box))[axis], 256);
      insist_up_to("elementStrides", axis, (&result(steps))[axis], 8);
      map.sizes[axis] = sizes[axis];
      map.box[axis] = std::uint16_t(box[axis]);
      map.steps[axis] = std::uint8_t(steps[axis]);
      if (axis == 0) continue;
      const std::uint64_t stride = map.strides[axis] = (&result(strides))[axis - 1];
      insist(stride % 16 == 0 && stride >> 40 == 0, fmt::format("globalStrides[{}]", axis - 1),
             stride, "a multiple of 16, below 2 to the 40th");
    }
    check_box(map);
    *encoded = {};
    std::memcpy(encoded, &map, sizeof map);
  });
}

CUresult cuTensorMapReplaceAddress(CUtensorMap* encoded, void* address) {
  return driver_call(__func__, [&](Device&) {
    insist_aligned(address, "the tensor", 16);
    result(encoded).opaque[offsetof(TensorMap, address) / 8] =
        reinterpret_cast<std::uintptr_t>(address);
  });
}
