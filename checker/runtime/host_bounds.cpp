#include "runtime/host_bounds.hpp"

#include <unwind.h>

#include "ptx/names.hpp"
#include "runtime/host_heap.hpp"
#include "runtime/host_stack.hpp"
#include "runtime/program_file.hpp"

namespace lab::runtime {
namespace {

// x86-64 keeps the return address at the very top of a frame.
#ifdef __x86_64__
constexpr std::size_t frame_top_bytes = sizeof(void*);
#else
constexpr std::size_t frame_top_bytes = 0;
#endif

// Nothing says where a local variable ends, but it cannot reach out of its function's frame.
std::optional<std::size_t> room_in_frame(std::uintptr_t address) {
  struct Search {
    std::uintptr_t address;
    std::uintptr_t top = 0;
  } search{address};
  if (address < reinterpret_cast<std::uintptr_t>(&search)) return std::nullopt;
  _Unwind_Backtrace(
      [](_Unwind_Context* frame, void* state) {
        Search& found = *static_cast<Search*>(state);
        found.top = _Unwind_GetCFA(frame);
        return found.top > found.address ? _URC_END_OF_STACK : _URC_NO_REASON;
      },
      &search);
  if (search.top < address + frame_top_bytes || search.top == address) return std::nullopt;
  return search.top - frame_top_bytes - address;
}

HostOverrun overrun_of(protocol::Id id, std::size_t bytes, std::size_t offset, std::size_t size) {
  return {.diagnostic = {.id = id,
                         .arguments = {{"bytes", std::to_string(bytes)},
                                       {"offset", std::to_string(offset)},
                                       {"size", std::to_string(size)}}},
          .safe_bytes = size - offset};
}

}  // namespace

std::optional<HostOverrun> host_overrun(const void* start, std::size_t bytes) {
  using protocol::Id;
  const auto address = reinterpret_cast<std::uintptr_t>(start);
  if (HeapBlock block; labFindHeapBlock(start, &block)) {
    if (bytes <= block.start + block.size - address) return std::nullopt;
    HostOverrun overrun =
        overrun_of(Id::host_heap_overrun, bytes, address - block.start, block.size);
    overrun.diagnostic.sites = {{protocol::allocation_label, {}, host_stack_of(block.frames)}};
    return overrun;
  }
  if (const std::optional<std::size_t> room = room_in_frame(address)) {
    if (bytes <= *room) return std::nullopt;
    HostOverrun overrun = overrun_of(Id::host_stack_overrun, bytes, 0, *room);
    overrun.safe_bytes = 0;  // Other variables may lie anywhere in that room.
    return overrun;
  }
  const ProgramFile* file = ProgramFile::holding(start);
  const auto variable = file ? file->variable_at(address) : std::nullopt;
  if (!variable || bytes <= variable->start + variable->size - address) return std::nullopt;
  HostOverrun overrun =
      overrun_of(Id::host_variable_overrun, bytes, address - variable->start, variable->size);
  overrun.diagnostic.element = {.array = ptx::short_name(variable->name)};
  return overrun;
}

}  // namespace lab::runtime
