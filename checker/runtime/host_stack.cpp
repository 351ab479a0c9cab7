#include "runtime/host_stack.hpp"

#include <execinfo.h>
#include <link.h>

#include <array>
#include <set>

namespace lab::runtime {
namespace {

constexpr int deepest_stack = 128;

struct Mapping {
  std::uintptr_t bias = 0;
  std::uintptr_t end = 0;
  std::uintptr_t known_address = 0;
};
Mapping program;

}  // namespace

void set_program(const void* address_within) {
  if (program.end != 0) return;
  program.known_address = reinterpret_cast<std::uintptr_t>(address_within);
  dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t, void*) {
        bool found = false;
        std::uintptr_t end = 0;
        for (int i = 0; i < info->dlpi_phnum; ++i) {
          const auto& segment = info->dlpi_phdr[i];
          const std::uintptr_t start = info->dlpi_addr + segment.p_vaddr;
          found |= program.known_address - start < segment.p_memsz;
          end = std::max(end, start + segment.p_memsz);
        }
        if (found) program = {info->dlpi_addr, end, program.known_address};
        return int(found);
      },
      nullptr);
}

std::optional<std::uintptr_t> offset_in_program(std::uintptr_t address) {
  if (address < program.bias || address >= program.end) return std::nullopt;
  return address - program.bias;
}

protocol::HostStack host_stack(std::uintptr_t interrupted_at) {
  std::array<void*, deepest_stack> frames;
  const int depth = backtrace(frames.data(), deepest_stack);
  return host_stack_of(std::span(frames).first(depth), interrupted_at);
}

protocol::HostStack host_stack_of(std::span<void* const> frames, std::uintptr_t interrupted_at) {
  protocol::HostStack stack;
  // A return address may already belong to the next line; the byte before is in the call.
  for (void* frame : frames) {
    const auto address = reinterpret_cast<std::uintptr_t>(frame);
    const auto offset = offset_in_program(address - (address != interrupted_at));
    if (frame && offset) stack.push_back(*offset);
  }
  return stack;
}

const void* place_of(const protocol::HostStack& stack) {
  static std::set<protocol::HostStack> places;
  return &*places.insert(stack).first;
}

}  // namespace lab::runtime
