// Finds a cell again, at any moment and in any copy of the program.
#pragma once

#include "inspector/tracker.hpp"

namespace lab::inspector {

struct Contents {
  std::string bytes;  // None while the cell does not exist, or nothing has set it.
  bool operator==(const Contents&) const = default;
};

Contents contents_of(const Tracker& tracker, const debug::Cell& cell);
std::string text_of(const Tracker& tracker, const debug::Cell& cell);
sim::Mask lanes_at(const debug::Cell& cell, const sim::Access& access, const Tracker& tracker);
const Held* held_at(const Tracker& tracker, const debug::Cell& cell);

debug::Cell cell_in(const sim::Region& region, std::size_t offset, std::size_t bytes,
                    debug::Thread thread, const Tracker& tracker);
// Null unless something has set one of the bytes. `warp` is the owner of a stack.
const std::byte* set_bytes(const Tracker& tracker, const sim::Warp* warp, const sim::Region& region,
                           std::size_t offset, std::size_t bytes);

}  // namespace lab::inspector
