#include "runtime/patterns.hpp"

#include <cstring>

#include "analyses/bitmap.hpp"

namespace lab::runtime {
namespace {

constexpr std::size_t supply_bytes = 4096;

struct Pattern {
  std::vector<std::byte> bytes;
  analyses::Bitmap supplied;
};

void fill_in(const sim::Region& region, Pattern& pattern, std::size_t first, std::size_t last) {
  for (std::size_t page = first / supply_bytes; page * supply_bytes < last; ++page) {
    if (pattern.supplied.insert(page, page + 1) == 0) continue;
    const std::size_t end = std::min(region.size, (page + 1) * supply_bytes);
    for (std::size_t at = page * supply_bytes; at < end;) {
      const std::size_t from = at % pattern.bytes.size();
      const std::size_t count = std::min(end - at, pattern.bytes.size() - from);
      std::memcpy(region.data + at, &pattern.bytes[from], count);
      at += count;
    }
  }
}

Pattern* pattern_of(const sim::Region* region) {
  if (!region || region->kind != sim::Region::device) return nullptr;
  auto& pattern = region->shadow.get<Pattern>();
  return pattern.bytes.empty() ? nullptr : &pattern;
}

}  // namespace

void Patterns::repeat(sim::Region& region, std::size_t period) {
  region.shadow.get<Pattern>() = {{region.data, region.data + period}, {}};
  sim::fill_pages(region.data, region.size, 0);
}

void Patterns::drop(const sim::Region& region) { region.shadow.get<Pattern>() = {}; }

void Patterns::supply(const sim::Region& region, std::size_t offset, std::size_t bytes) {
  if (Pattern* pattern = pattern_of(&region)) fill_in(region, *pattern, offset, offset + bytes);
}

void Patterns::on_access(const sim::Access& access) {
  Pattern* pattern = pattern_of(&access.region);
  if (!pattern) return;
  const std::size_t bytes = access.op.bytes() * (access.contiguous ? sim::warp_size : 1);
  for (const unsigned lane : sim::each(access.contiguous ? 1 : access.lanes))
    fill_in(access.region, *pattern, access.offsets[lane], access.offsets[lane] + bytes);
}

void Patterns::on_transfer(const sim::Transfer& transfer) {
  if (transfer.from) supply(*transfer.from, transfer.from_offset, transfer.bytes);
  if (Pattern* to = pattern_of(transfer.to)) {
    // Only the pages at the two ends keep any of the pattern.
    const std::size_t end = transfer.to_offset + transfer.bytes;
    fill_in(*transfer.to, *to, transfer.to_offset, transfer.to_offset + 1);
    fill_in(*transfer.to, *to, end - 1, end);
    to->supplied.insert(transfer.to_offset / supply_bytes, end / supply_bytes);
  }
}

}  // namespace lab::runtime
