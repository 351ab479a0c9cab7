// What the warps' accesses by one instruction of the PTX asked of the card, and what came of it.
#pragma once

#include <cstdint>

#include "simulator/memory.hpp"
#include "simulator/op.hpp"

namespace lab::timing {

// Requests are all counted, but after the first few only some are measured.
struct Requests {
  std::uint64_t count = 0;
  double measured = 0;

  bool measures_next() {
    constexpr std::uint64_t first_few = 64;
    const bool is_early = ++count <= first_few;
    if (!is_early && (count * 0x9E3779B97F4A7C15 >> 60) != 0) return false;
    weight = is_early ? 1 : 16;
    measured += weight;
    return true;
  }
  double scale() const { return measured == 0 ? 0 : double(count) / measured; }

  double weight = 0;  // Of the one being measured.
};

struct Traffic {
  // Through the caches: global and local memory.
  struct Cached : Requests {
    double lines = 0;
    double sectors = 0;
    double bytes = 0;
    double passes = 0;
    double updates = 0;                   // Of a sector, by an atomic.
    const sim::Region* region = nullptr;  // The last one.
    sim::Op::Kind kind = sim::Op::load;
    bool is_local = false;
    bool is_tile = false;
    bool is_asynchronous = false;
    bool is_bulk = false;
  } cached;

  // In the requests that were replayed.
  struct L1 {
    double requests = 0;
    double slow_requests = 0;  // Some line is missing, or still on its way.
    double lines = 0;
    double missed_lines = 0;
    double sectors = 0;
    double missed_sectors = 0;
  } l1;

  // Of the whole launch, going by a sample of lines.
  struct L2 {
    double lines = 0;
    double slow_lines = 0;
    double fetched_lines = 0;
    double split_lines = 0;  // Fetched again, for a half that was not wanted the first time.
    double fetched_bytes = 0;
    double patched_lines = 0;  // Fetched, because they were written only in part.
    double written_lines = 0;
    double written_bytes = 0;
  } l2;

  struct Shared : Requests {
    double passes = 0;
    double conflicts = 0;
    double turns = 0;       // Of an atomic: the most lanes at one bank,
    double collisions = 0;  // and the share of its cells that the request before it used too.
    unsigned bytes = 0;
    sim::Op::Kind kind = sim::Op::load;
  } shared;

  struct Constant : Requests {
    double addresses = 0;
    double new_lines = 0;  // That the request before did not use.
    std::uint64_t lowest = UINT64_MAX;
    std::uint64_t highest = 0;
  } constant;
};

}  // namespace lab::timing
