#include "runtime/host_stack.hpp"

#include <execinfo.h>
#include <link.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <filesystem>
#include <map>
#include <set>
#include <utility>

#include "runtime/reporter.hpp"

namespace lab::runtime {
namespace {

constexpr int deepest_stack = 128;

struct Mapping {
  std::uintptr_t bias = 0;
  std::uintptr_t start = UINTPTR_MAX;
  std::uintptr_t end = 0;

  bool holds(std::uintptr_t address) const { return address >= start && address < end; }
};

// It only grows, and never moves, since a signal handler reads it. An index is a file's number.
std::array<Mapping, 1024> mappings;
std::atomic<std::size_t> mapping_count = 0;
bool follows_every_file = false;

Mapping mapping_of(const dl_phdr_info& file) {
  Mapping mapping{file.dlpi_addr};
  for (const auto& segment : std::span(file.dlpi_phdr, file.dlpi_phnum)) {
    if (segment.p_type != PT_LOAD) continue;
    mapping.start = std::min(mapping.start, file.dlpi_addr + segment.p_vaddr);
    mapping.end = std::max(mapping.end, file.dlpi_addr + segment.p_vaddr + segment.p_memsz);
  }
  return mapping;
}

// `visit` returns true to stop.
template <class Visit>
void for_each_loaded_file(Visit visit) {
  dl_iterate_phdr([](dl_phdr_info* file, std::size_t,
                     void* state) { return int((*static_cast<Visit*>(state))(*file)); },
                  &visit);
}

bool is_systems(const std::filesystem::path& file) {
  const std::string name = file.filename();
  return file.native().starts_with("/usr/lib") || file.native().starts_with("/lib") ||
         name.starts_with("libcudart.") || name.starts_with("libcuda.") ||
         name.starts_with("liblab-");
}

// The loader's lock keeps other threads out meanwhile.
void note_new_files() {
  static std::map<std::uintptr_t, std::string> seen;
  static unsigned long long loads = 0;
  bool is_first = true;
  for_each_loaded_file([&](const dl_phdr_info& file) {
    if (std::exchange(is_first, false) && std::exchange(loads, file.dlpi_adds) == file.dlpi_adds)
      return true;
    const std::string name = *file.dlpi_name != '\0' ? file.dlpi_name : "/proc/self/exe";
    if (std::exchange(seen[file.dlpi_addr], name) == name) return false;
    std::error_code missing;
    const std::filesystem::path path = std::filesystem::canonical(name, missing);
    if (missing || is_systems(path) || mapping_count == mappings.size()) return false;
    notify(protocol::Loaded{mapping_count, path});
    mappings[mapping_count] = mapping_of(file);
    ++mapping_count;
    return false;
  });
}

}  // namespace

void set_program(const void* address_within) {
  if (follows_every_file) return note_new_files();
  if (mapping_count != 0) return;
  for_each_loaded_file([&](const dl_phdr_info& file) {
    mappings[0] = mapping_of(file);
    mapping_count = mappings[0].holds(reinterpret_cast<std::uintptr_t>(address_within));
    return mapping_count != 0;
  });
}

void follow_every_file() {
  follows_every_file = true;
  note_new_files();
}

std::optional<std::uintptr_t> offset_in_program(std::uintptr_t address) {
  for (std::size_t number = mapping_count; number-- != 0;)
    if (mappings[number].holds(address))
      return number << protocol::file_shift | (address - mappings[number].bias);
  return std::nullopt;
}

protocol::HostStack host_stack(std::uintptr_t interrupted_at) {
  std::array<void*, deepest_stack> frames;
  const int depth = backtrace(frames.data(), deepest_stack);
  return host_stack_of(std::span(frames).first(depth), interrupted_at);
}

protocol::HostStack host_stack_of(std::span<void* const> frames, std::uintptr_t interrupted_at) {
  if (follows_every_file) note_new_files();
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
