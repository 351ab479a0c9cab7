#include "inspector/cells.hpp"

#include "analyses/initialisation.hpp"
#include "inspector/format.hpp"

namespace lab::inspector {
namespace {

using debug::Cell;

const sim::Warp* owner_of(const Tracker& tracker, const Cell& cell) {
  return cell.launch == tracker.launch_start() ? tracker.warp_of(cell.owner) : nullptr;
}

const sim::Region* region_of(const Tracker& tracker, const Cell& cell) {
  if (cell.kind == Cell::global) return tracker.memory->near(cell.address);
  const sim::Warp* warp = owner_of(tracker, cell);
  if (!warp) return nullptr;
  if (cell.kind == Cell::local) return &warp->stack();
  for (const sim::Region& region : warp->block().shared())
    if (region.holds(cell.address, cell.bytes)) return &region;
  return nullptr;
}

}  // namespace

const std::byte* set_bytes(const Tracker& tracker, const sim::Warp* warp, const sim::Region& region,
                           std::size_t offset, std::size_t bytes) {
  if (tracker.supply)
    tracker.supply(region, offset, bytes);
  else if (!analyses::Initialisation::is_set(region, offset, bytes))
    return nullptr;
  if (region.kind == sim::Region::local) {
    const std::vector<bool>& set = WarpProgress::of(*warp).set_stack;
    const auto first = set.begin() + std::ptrdiff_t(std::min(offset, set.size()));
    if (set.empty() || std::count(first, first + std::ptrdiff_t(bytes), true) == 0) return nullptr;
  }
  return region.data + offset;
}

Cell cell_in(const sim::Region& region, std::size_t offset, std::size_t bytes, debug::Thread thread,
             const Tracker& tracker) {
  if (region.owner) thread = {region.owner->index(), 0};
  return {.kind = region.owner                        ? Cell::shared
                  : region.kind == sim::Region::local ? Cell::local
                                                      : Cell::global,
          .address = region.base + offset,
          .bytes = bytes,
          .owner = thread,
          .launch = tracker.launch_start()};
}

const Held* held_at(const Tracker& tracker, const Cell& cell) {
  const sim::Warp* warp = owner_of(tracker, cell);
  if (!warp) return nullptr;
  const auto& variables = WarpProgress::of(*warp).variables;
  const auto found = variables.find(cell.address);
  const bool is_set =
      found != variables.end() && sim::has(found->second.set, cell.owner.thread % sim::warp_size);
  return is_set ? &found->second : nullptr;
}

Contents contents_of(const Tracker& tracker, const Cell& cell) {
  const void* start = nullptr;
  if (cell.kind == Cell::in_register) {
    if (const Held* held = held_at(tracker, cell))
      start = &held->values[cell.owner.thread % sim::warp_size];
  } else if (const sim::Region* region = region_of(tracker, cell);
             region && region->holds(cell.address, cell.bytes)) {
    start = set_bytes(tracker, owner_of(tracker, cell), *region, cell.address - region->base,
                      cell.bytes);
  }
  return {start ? std::string(static_cast<const char*>(start), cell.bytes) : ""};
}

std::string text_of(const Tracker& tracker, const Cell& cell) {
  const Contents contents = contents_of(tracker, cell);
  if (contents.bytes.empty()) return unset_text;
  const Type& type = type_number(cell.type);
  Value value{.type = cell.count != 0 ? &array_of(type, cell.count) : &type};
  if (cell.kind == Cell::in_register)
    contents.bytes.copy(reinterpret_cast<char*>(value.bits.data()), sizeof value.bits);
  else if (cell.kind == Cell::local)
    value.address = sim::local_window + cell.address % tracker.code().program.stack_bytes;
  else
    value.address = cell.address + (cell.kind == Cell::shared ? sim::shared_window : 0);
  return format(value, View(tracker, cell.kind == Cell::global ? nullptr : owner_of(tracker, cell),
                            cell.owner.thread % sim::warp_size));
}

sim::Mask lanes_at(const Cell& cell, const sim::Access& access, const Tracker& tracker) {
  if (cell.kind == Cell::in_register || access.region.base > cell.address ||
      cell.address - access.region.base >= access.region.size ||
      &access.region != region_of(tracker, cell))
    return 0;
  const std::size_t offset = cell.address - access.region.base;
  sim::Mask lanes = 0;
  for (const unsigned lane : sim::each(access.lanes))
    if (access.offsets[lane] < offset + cell.bytes &&
        offset < access.offsets[lane] + access.op.bytes())
      lanes |= sim::bit(access.thread_lane(lane));
  return lanes;
}

}  // namespace lab::inspector
