#include "runtime/pitches.hpp"

#include <algorithm>
#include <utility>

#include "analyses/bitmap.hpp"
#include "analyses/describe.hpp"
#include "runtime/host_stack.hpp"

namespace lab::runtime {
namespace {

using protocol::Id;
using sim::Region;

// What one launch stores to a buffer.
struct Stores {
  analyses::Bitmap bytes;
  std::size_t end = 0;
  std::optional<protocol::Site> in_padding;
};

struct Writes {
  analyses::Bitmap data;    // By kernels and copies.
  analyses::Bitmap filled;  // By memsets.
  Stores running;
  Stores gapless;  // The latest write, if it was a launch that left no gaps between rows.

  bool any_in(std::size_t from, std::size_t to) const {
    return data.intersects(from, to) || filled.intersects(from, to);
  }
};

bool has_padding(const Region* region) { return region && region->pitch != region->row_bytes; }

std::size_t gapless_size(const Region& region) {
  return region.size / region.pitch * region.row_bytes;
}

// Right code may well stop after a half or a quarter of the padded rows.
bool is_even_share(const Region& region, std::size_t bytes) {
  return bytes % region.pitch == 0 && region.size % bytes == 0;
}

// Whole padded rows end at a row's end, and rows that only spill over all end in one column.
bool is_gapless(const Region& region, const Stores& stores) {
  if (!stores.in_padding || stores.end > gapless_size(region)) return false;
  return stores.end == gapless_size(region) ||
         (stores.end > region.pitch && stores.end % region.pitch != 0 &&
          stores.bytes.contains(stores.end - region.pitch));
}

}  // namespace

void Pitches::on_access(const sim::Access& access) {
  const Region& region = access.region;
  if (!has_padding(&region) || access.op.kind == sim::Op::load) return;
  auto& writes = region.shadow.get<Writes>();
  Stores& stores = writes.running;
  if (stores.end == 0) stored_to_.push_back(&region);
  for (const unsigned lane : sim::each(access.lanes)) {
    const std::size_t from = access.offsets[lane];
    const std::size_t to = from + access.op.bytes();
    writes.data.insert(from, to);
    stores.bytes.insert(from, to);
    stores.end = std::max(stores.end, to);
    if (!stores.in_padding && from % region.pitch >= region.row_bytes)
      stores.in_padding = analyses::site_of(access.warp, access.op, "writes");
  }
}

void Pitches::on_launch_end(const sim::Launch& launch) {
  for (const Region* region : std::exchange(stored_to_, {})) {
    auto& writes = region->shadow.get<Writes>();
    writes.gapless = std::exchange(writes.running, {});
    if (launch.sampled || !is_gapless(*region, writes.gapless)) writes.gapless = {};
  }
}

void Pitches::on_transfer(const sim::Transfer& transfer) {
  if (!has_padding(transfer.to)) return;
  auto& writes = transfer.to->shadow.get<Writes>();
  (transfer.fill ? writes.filled : writes.data)
      .insert(transfer.to_offset, transfer.to_offset + transfer.bytes);
  writes.gapless = {};
}

void Pitches::check(const Copy& copy, const sim::HostStack& where) {
  if (!has_padding(copy.from.region)) return;
  const Region& region = *copy.from.region;
  const auto& writes = region.shadow.get<Writes>();
  const Shape shape = copy.shape;
  const std::size_t end = copy.from.offset + shape.extent(copy.from.pitch);

  if (shape.height > 1 && copy.from.pitch == region.pitch) {
    const Stores& stores = writes.gapless;
    const std::size_t last_row = end - shape.width;
    if (!stores.in_padding || last_row < stores.end) return;
    const bool is_sure = !writes.any_in(last_row, end) && !is_even_share(region, stores.end);
    report(is_sure ? Id::kernel_ignores_pitch : Id::kernel_ignores_pitch_perhaps, region,
           stores.end, {*stores.in_padding, {"copies", {}, where}});
  } else if (copy.from.offset == 0 && end == shape.bytes() && end == gapless_size(region) &&
             end > region.row_bytes && writes.data.intersects(end, region.size) &&
             !writes.data.contains(region.pitch - 1)) {
    const bool is_sure = !writes.filled.contains(region.pitch - 1) && !is_even_share(region, end);
    report(is_sure ? Id::copy_ignores_pitch : Id::copy_ignores_pitch_perhaps, region, end,
           {{.addresses = where}});
  }
}

void Pitches::report(Id id, const Region& region, std::size_t end,
                     std::vector<protocol::Site> sites) {
  if (!diagnostics_.first(place_of(sites[0].addresses), this, int(id))) return;
  protocol::Diagnostic diagnostic{
      .id = id,
      .arguments = {{"row", std::to_string((end - 1) / region.pitch)},
                    {"bytes", std::to_string(end)},
                    {"pitch", std::to_string(region.pitch)},
                    {"row_bytes", std::to_string(region.row_bytes)}},
      .sites = std::move(sites),
      .element = protocol::Element{.array = region.name, .argument = region.argument}};
  analyses::add_origin(diagnostic, region);
  diagnostics_.add(diagnostic);
}

}  // namespace lab::runtime
