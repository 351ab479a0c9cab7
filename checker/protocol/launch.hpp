// Launches, calls and ranges, as the simulator reports them.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "protocol/profile.hpp"

namespace lab::protocol {

using Counters = std::map<std::string, double, std::less<>>;  // docs/simulator.md lists them.

struct Launch {
  struct Line {
    Site site;
    Counters counters;             // Those that are not 0.
    double us = 0;                 // Its share of the estimate,
    Limit limit = Limit::latency;  // and what most of that goes on.
    LAB_FIELDS(site, counters, us, limit)
  };

  std::string kernel;
  std::uint64_t blocks = 0;
  unsigned threads = 0;  // In each block.
  bool sampled = false;
  double estimated_us = 0;
  double simulation_seconds = 0;
  Counters counters = {};
  std::vector<Line> lines = {};
  Site site = {};
  std::optional<Site> library_site = {};  // Where it runs code of Thrust's or CUB's.
  unsigned registers = 0;                 // For each thread; 0 if ptxas has not said.
  std::size_t spill_bytes = 0;
  double occupancy = 0;      // The share of a multiprocessor's warps that its blocks can fill,
  std::string limiter = {};  // and what stops them there.
  Limits limits = {};
  unsigned resident_blocks = 0;  // On one multiprocessor.
  double magnified = 1;     // The estimate, and all from here on, is for this many times the grid.
  double memory_bytes = 0;  // That pass the L2 cache.
  std::array<double, 3> flops = {};   // Of floats, of doubles, and on the tensor cores.
  std::vector<Remedy> remedies = {};  // They come with the lines, the best first.
  LAB_MESSAGE("launch", kernel, blocks, threads, sampled, estimated_us, simulation_seconds,
              counters, lines, site, library_site, registers, spill_bytes, occupancy, limiter,
              limits, resident_blocks, magnified, memory_bytes, flops, remedies)
};

// A kernel's code, for a page to show.
struct Listing {
  struct Statement {
    Site site;
    std::string ptx;
    std::vector<std::size_t> instructions = {};  // Of the machine code.
    LAB_FIELDS(site, ptx, instructions)
  };

  std::string kernel;
  std::vector<Statement> statements = {};
  std::vector<std::uint64_t> machine_code = {};  // Two words to an instruction.
  LAB_MESSAGE("listing", kernel, statements, machine_code)
};

// An NVTX range, on the simulated clock.
struct Range {
  std::string name;
  double start_us = 0;
  double end_us = 0;
  bool closed = true;
  Site site = {};  // Where it was opened.
  LAB_MESSAGE("range", name, start_us, end_us, closed, site)
};

// A call of the runtime, or the work that one queued, on the simulated clock.
struct Event {
  enum Kind : std::uint8_t { call, kernel, other_work };

  Kind kind = call;
  std::string name;  // "cudaMalloc" or "launch"; a kernel's own name; "a copy".
  double start_us = 0;
  double end_us = 0;
  Site site;

  // Of a call.
  int error = 0;
  bool injected = false;  // The lesson made it fail.

  // Of work. A card does one thing at a time on each engine.
  enum Engine : std::uint8_t { none, upload, compute, download };
  Engine engine = none;
  bool pageable = false;  // It copies to or from host memory that is not pinned.
  unsigned stream = 0;    // 0 is the default stream.
  double bytes = 0;       // Of device memory that it reads or writes.
  double queued_us = 0;
  double awaited_us = 0;  // When the host began to wait for it.
  int card = 0;
  bool between_cards = false;  // A copy, which needs none of those engines.
  LAB_MESSAGE("event", kind, name, start_us, end_us, site, error, injected, engine, pageable,
              stream, bytes, queued_us, awaited_us, card, between_cards)
};

}  // namespace lab::protocol
