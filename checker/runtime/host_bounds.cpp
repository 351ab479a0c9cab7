#include "runtime/host_bounds.hpp"

#include <unwind.h>

#include <algorithm>
#include <span>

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

struct StackFrame {
  std::uintptr_t top = 0;
  std::uintptr_t code = 0;  // Within the call that its function is making.
};

std::optional<StackFrame> frame_holding(std::uintptr_t address) {
  struct Search {
    std::uintptr_t address;
    StackFrame frame = {};
  } search{address};
  if (address < reinterpret_cast<std::uintptr_t>(&search)) return std::nullopt;
  _Unwind_Backtrace(
      [](_Unwind_Context* caller, void* state) {
        Search& found = *static_cast<Search*>(state);
        found.frame.top = _Unwind_GetCFA(caller);
        if (found.frame.top > found.address) return _URC_END_OF_STACK;
        found.frame.code = _Unwind_GetIP(caller) - 1;
        return _URC_NO_REASON;
      },
      &search);
  if (search.frame.top < address + frame_top_bytes || search.frame.top == address)
    return std::nullopt;
  return search.frame;
}

std::optional<ProgramFile::Variable> variable_at(std::uintptr_t address,
                                                 const std::optional<StackFrame>& frame) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  const auto* within = reinterpret_cast<const void*>(frame ? frame->code : address);
  const ProgramFile* file = ProgramFile::holding(within);
  if (!file) return std::nullopt;
  return frame ? file->local_at(address, frame->code, frame->top) : file->variable_at(address);
}

// As a float** does, or a vector of vectors.
bool holds_rows(const HeapBlock& block) {
  constexpr std::size_t enough = 64;
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  const std::span words(reinterpret_cast<void* const*>(block.start),
                        std::min(block.size / sizeof(void*), enough));
  return words.size() > 1 && std::ranges::all_of(words, [](const void* word) {
           HeapBlock row;
           return labFindHeapBlock(word, &row);
         });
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
    overrun.diagnostic.element.emplace();
    if (holds_rows(block)) overrun.diagnostic.advice = protocol::Advice::host_rows;
    return overrun;
  }
  const std::optional<StackFrame> frame = frame_holding(address);
  const std::optional<ProgramFile::Variable> variable = variable_at(address, frame);
  // Where nothing says where a local variable ends, it still cannot reach out of its frame.
  if (frame && !variable) {
    const std::size_t room = frame->top - frame_top_bytes - address;
    if (bytes <= room) return std::nullopt;
    HostOverrun overrun = overrun_of(Id::host_stack_overrun, bytes, 0, room);
    overrun.safe_bytes = 0;  // Other variables may lie anywhere in that room.
    return overrun;
  }
  if (!variable || bytes <= variable->start + variable->size - address) return std::nullopt;
  HostOverrun overrun =
      overrun_of(Id::host_variable_overrun, bytes, address - variable->start, variable->size);
  overrun.diagnostic.element = {.array = ptx::short_name(variable->name)};
  return overrun;
}

}  // namespace lab::runtime
