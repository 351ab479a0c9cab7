#include "analyses/bounds.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analyses/describe.hpp"
#include "analyses/index_origin.hpp"

namespace lab::analyses {
namespace {

using sim::BadAccess;
using sim::Region;

constexpr sim::Address null_page = 1 << 20;
constexpr std::int64_t far_below_zero = -(1 << 24);  // Further than a row or a halo reaches.

bool is_in_large_tile(const Site& site) {
  const auto within = [&](std::string_view part) {
    return std::ranges::any_of(site.lines, [&](const sim::SourceLine& line) {
      return line.file.find(part) != std::string::npos;
    });
  };
  return within("cooperative_groups") && !within("async");
}

std::string extent(const Region& region, const sim::Op& op) {
  const std::size_t elements = region.size / element_bytes(region, op);
  if (elements == 0)
    return region.size <= 1 && !region.name.empty()
               ? "is empty"
               : fmt::format("has only {} byte{}", region.size, region.size == 1 ? "" : "s");
  if (elements == 1) return "has only one element";
  return fmt::format("has only {} elements (0 to {})", elements, elements - 1);
}

bool is_dynamic_shared(const BadAccess& access) {
  return access.region && access.region->kind == Region::shared &&
         std::ranges::any_of(access.warp.program().shared, [&](const sim::SharedArray& array) {
           return array.base == access.region->base && array.size == 0;
         });
}

std::string counted(std::size_t count, std::string_view thing) {
  return fmt::format("{} {}{}", count, thing, count == 1 ? "" : "s");
}

std::string dynamic_size(const Region& region, const sim::Op& op) {
  const unsigned each = element_bytes(region, op);
  return fmt::format(" The launch gave it {}, which is room for {} of {}.",
                     counted(region.size, "byte"), counted(region.size / each, "element"),
                     counted(each, "byte"));
}

std::string dynamic_overrun_advice(const BadAccess& access, std::size_t offset) {
  const std::size_t given = access.region->size;
  const unsigned each = element_bytes(*access.region, access.op);
  if (each == 1 || (offset + access.op.bytes()) / each > given)
    return "Work out the largest index that a thread can reach here. The launch's third argument "
           "must make room for it.";
  // A plain off-by-one would fit too, so the number must also look like a count of elements: one
  // for each thread, with perhaps a halo, or one for each warp.
  const unsigned threads = access.warp.launch().threads();
  if (given % each != 0 || given / threads == 1 || given == access.warp.block().warps().size())
    return fmt::format(
        "The launch's third argument counts bytes, not elements. For {0} elements, "
        "multiply {0} by the size of one, with sizeof.",
        given);
  return fmt::format(
      "Work out the largest index that a thread can reach here. The launch's third "
      "argument must make room for it: if {} was meant as a number of elements, "
      "multiply it by the size of one.",
      given);
}

// Where a type, and not the sum that was written, has made the index negative.
std::optional<std::string> index_type_advice(const BadAccess& access) {
  if (const auto wrapped = wrapped_index(access))
    return fmt::format(
        "The index overflowed 32 bits: {} is more than an int can hold, so it became "
        "{}. Use std::size_t, and convert before the arithmetic, as in "
        "std::size_t{{blockIdx.x}} * blockDim.x.",
        wrapped->true_value, wrapped->value);
  const auto narrow = negative_narrow_index(access);
  if (!narrow) return std::nullopt;
  const bool is_byte = narrow->bits == 8;
  const std::int64_t range = std::int64_t{1} << narrow->bits;
  return fmt::format(
      "The index comes from a signed {0}, which is negative from {1} up: here it is {2}. If that "
      "stands for {3}, use unsigned {0}{4}. If it is meant to be negative, test the index before "
      "it is used.",
      is_byte ? "char" : "short", range / 2, narrow->value, narrow->value + range,
      is_byte ? " (and uchar4, not char4)" : "");
}

// An index may have overflowed before the kernel was given it.
std::string negative_advice(const Region& region, std::int64_t offset, const sim::Op& op) {
  const std::int64_t each = element_bytes(region, op);
  const std::int64_t index = offset / each;
  if (region.size / each > INT32_MAX && index >= INT32_MIN && index < far_below_zero)
    return "The index is far below zero, and the buffer has more elements than an int can count. "
           "So "
           "it has probably overflowed 32 bits: keep it in a std::size_t, on the host too.";
  return "The index is negative. Check what is subtracted from it, and for which threads.";
}

std::string overrun_advice(const BadAccess& access, const Region& region, std::int64_t offset) {
  const sim::Op& op = access.op;
  if (region.kind == Region::shared && region.size == 0)
    return "An `extern __shared__` array gets its size, in bytes, from the third argument of the "
           "launch: kernel<<<blocks, threads, bytes>>>.";
  if (offset < 0) return index_type_advice(access).value_or(negative_advice(region, offset, op));
  if (is_dynamic_shared(access)) return dynamic_overrun_advice(access, offset);
  if (op.bytes() > element_bytes(region, op) && std::size_t(offset) < region.size)
    return "A vector access must fit whole. Handle the last few elements one at a time.";
  if (region.name.empty() && region.size % op.type.size != 0)
    return "The size given to an allocation is in bytes: the number of elements times sizeof one.";
  if (region.kind == Region::shared)
    return "Work out the largest index that a thread can reach here, and compare it with the "
           "array's size. On a GPU this silently reaches whatever lies next to the array.";
  return "Check that this very index is tested against the length before it is used: the last "
         "block usually has more threads than there are elements left. In a matrix, test both the "
         "row and the column. A GPU often lets this go unnoticed.";
}

Finding overrun(const BadAccess& access, const Region& region, const std::string& who) {
  const sim::Op& op = access.op;
  if (region.kind == Region::local)
    return {"out-of-bounds",
            "out of bounds in local memory",
            fmt::format("{} {} outside a local array.", who, verb(op.kind)),
            "Compare the index with the size that the array was declared with.",
            {}};
  const auto offset = std::int64_t(access.address - region.base);
  const unsigned elements = op.bytes() / element_bytes(region, op);
  const std::string more = elements > 1 ? fmt::format(" and the {} after it", elements - 1) : "";
  return {
      "out-of-bounds",
      "out of bounds in " + memory_name(region),
      fmt::format("{} {} {}{}, but {} {}.{}", who, verb(op.kind), element_name(region, offset, op),
                  more, region_name(region), extent(region, op),
                  is_dynamic_shared(access) ? dynamic_size(region, op) : ""),
      overrun_advice(access, region, offset),
      {}};
}

Finding stray(const BadAccess& access, const std::string& who) {
  const std::string action = fmt::format("{} {}", who, verb(access.op.kind));
  const bool is_shared = access.op.space == ptx::Space::shared;
  if (is_shared || (access.address >= sim::device_window && access.address < sim::function_window))
    return {"out-of-bounds",
            is_shared ? "out of bounds in shared memory" : "out of bounds in global memory",
            action + " far outside every array.",
            index_type_advice(access).value_or(
                "The index is wildly wrong. An unsigned index that goes below zero becomes huge."),
            {}};
  if (access.address < null_page)
    return {"invalid-pointer",
            "null pointer",
            action + " through a null pointer.",
            "Check that the pointer was allocated, and that the allocation succeeded.",
            {}};
  return {
      "invalid-pointer",
      "not a device pointer",
      fmt::format("{} address {:#x}, which is not device memory.", action, access.address),
      "A kernel cannot use memory from new, malloc or std::vector, or a host variable. Allocate "
      "with cudaMalloc and copy the data there. The host gets a __device__ variable's address from "
      "cudaGetSymbolAddress.",
      {}};
}

Finding explain(const BadAccess& access) {
  const std::string who = subject(access.warp, access.lane);
  if (!access.region) return stray(access, who);
  const Region& region = *access.region;
  const auto offset = std::int64_t(access.address - region.base);
  const std::string action =
      fmt::format("{} {} {}", who, verb(access.op.kind), element_name(region, offset, access.op));
  switch (access.why) {
    case BadAccess::freed:
      return {"invalid-pointer",
              "use after free",
              action + " that has been freed.",
              "Free a buffer only after the last kernel that uses it.",
              {}};
    case BadAccess::read_only:
      return {"invalid-pointer",
              "write to constant memory",
              action + ", which is read-only.",
              "Only the host can change constant memory, with cudaMemcpyToSymbol.",
              {}};
    case BadAccess::misaligned:
      return {"misaligned",
              "misaligned access",
              fmt::format("{} {} {} bytes at once, starting at byte {} of {}.", who,
                          verb(access.op.kind), access.op.bytes(), offset, region_name(region)),
              fmt::format("An access of {0} bytes must start at a multiple of {0}. {1}",
                          access.op.bytes(),
                          access.warp.program().sources[access.op.source].in_library
                              ? "This one is inside Thrust or CUB, so check the pointers and the "
                                "storage that you give it."
                              : "Casting a pointer to a wider type does not align it."),
              {}};
    default: return overrun(access, region, who);
  }
}

}  // namespace

void Bounds::on_bad_access(const BadAccess& access) {
  // From compute_80 on, the card sets memory aside for these. The lab compiles for compute_75.
  if (!access.region && access.address < null_page &&
      is_in_large_tile(site_of(access.warp, access.op)))
    throw sim::Unsupported("tiles of more than 32 threads without a block_tile_memory",
                           site_of(access.warp, access.op).lines);
  if (!findings_.first(&access.op, nullptr, access.why)) return;
  Finding finding = explain(access);
  finding.sites = {site_of(access.warp, access.op)};
  if (access.region) add_origin(finding, *access.region);
  if (access.why == BadAccess::out_of_bounds && is_dynamic_shared(access))
    finding.sites.push_back({"launched here", {}, access.warp.launch().launched_at});
  findings_.add(finding);
}

void Bounds::on_hazard(const sim::Hazard& hazard) {
  const auto report = [&](const char* kind, const char* title, const std::string& what,
                          const char* advice) {
    findings_.add({kind,
                   title,
                   subject(hazard.warp, sim::first_lane(hazard.lanes)) + " " + what,
                   advice,
                   {site_of(hazard.warp, hazard.op)}});
  };
  if (hazard.kind == sim::Hazard::assertion)
    report("launch-error", "failed assertion", "finds that `" + hazard.text + "` is false.",
           "A failed assert ends the kernel, and every later CUDA call fails.");
  if (hazard.kind == sim::Hazard::trap)
    report("launch-error", "the kernel trapped", "stops the kernel with a trap.",
           "Besides __trap(), a grid-wide sync() does this in a kernel that was not started with "
           "cudaLaunchCooperativeKernel.");
  if (hazard.kind == sim::Hazard::stack_overflow)
    report("out-of-bounds", "stack overflow", "runs out of stack.",
           "Check that the recursion ends. A thread's stack is very small.");
  if (hazard.kind == sim::Hazard::bad_free)
    report(
        "invalid-pointer", "a bad free in a kernel",
        "frees a pointer that is not from malloc, or is freed already.",
        "In a kernel, free and delete go only with a kernel's own malloc and new, once for each.");
  if (hazard.kind == sim::Hazard::bad_function_pointer)
    report("invalid-pointer", "bad function pointer",
           "calls something that is not a device function.",
           "BlockTrace a device function's address in device code, not on the host.");
}

}  // namespace lab::analyses
