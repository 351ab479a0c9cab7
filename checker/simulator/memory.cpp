#include "simulator/memory.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <new>

namespace lab::sim {
namespace {

constexpr std::size_t page_bytes = 1 << 16;
constexpr std::size_t least_gap = 1 << 20;

}  // namespace

Region& Memory::allocate(Region::Kind kind, std::size_t size, std::string name) {
  Entry entry;
  Region& region = entry.region;
  region.kind = kind;
  region.size = size;
  region.name = std::move(name);

  // Wide enough that an index a few times too large is still blamed on the right buffer.
  const std::size_t gap = round_up(std::max(least_gap, 4 * size), page_bytes);
  const std::size_t span = 2 * gap + round_up(size, page_bytes);
  Address start = next_;
  if (region.host_can_read()) {
    entry.pages = map_pages(span);
    start = reinterpret_cast<Address>(entry.pages.get());
    region.data = entry.pages.get() + gap;
  } else {
    if (span > shared_window - next_) throw std::bad_alloc();
    entry.pages = map_pages(size);
    region.data = entry.pages.get();
    next_ += span;
  }
  region.base = start + gap;
  entry.end = start + span;
  bytes_in_use_ += size;
  return entries_.emplace(start, std::move(entry)).first->second.region;
}

void Memory::free(Region& region) {
  Entry& entry = std::prev(entries_.upper_bound(region.base))->second;
  if (region.host_can_read()) {
    // The addresses stay ours, or the host's malloc could be given them.
    const std::size_t span = entry.pages.get_deleter().bytes;
    madvise(entry.pages.get(), span, MADV_DONTNEED);
    mprotect(entry.pages.get(), span, PROT_NONE);
  } else {
    entry.pages.reset();
  }
  bytes_in_use_ -= region.size;
  region.freed = true;
  region.data = nullptr;
  region.shadow.clear();
}

Region& Memory::borrow(std::byte* start, std::size_t size) {
  const auto base = reinterpret_cast<Address>(start);
  Entry& entry = entries_[base];
  entry.end = base + size;
  Region& region = entry.region;
  region.kind = Region::pinned;
  region.base = base;
  region.size = size;
  region.data = start;
  region.is_static = true;
  return region;
}

void Memory::give_back(Region& region) {
  region.freed = true;
  region.shadow.clear();
  given_back_.push_back(entries_.extract(region.base));
}

Region* Memory::near(Address address) {
  auto after = entries_.upper_bound(address);
  if (after == entries_.begin()) return nullptr;
  Entry& entry = std::prev(after)->second;
  return address < entry.end ? &entry.region : nullptr;
}

}  // namespace lab::sim
