// Launches, calls and ranges, as the simulator reported them.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "toolchain/site.hpp"

namespace lab::judge {

using toolchain::Site;

using Counters = std::map<std::string, double, std::less<>>;  // docs/simulator.md lists them.

struct Launch {
  struct Line {
    Site site;
    Counters counters;  // Those that are not 0.
  };

  std::string kernel;
  std::uint64_t blocks = 0;
  unsigned threads = 0;  // In each block.
  bool sampled = false;
  double estimated_us = 0;
  double simulation_seconds = 0;
  Counters counters;
  std::vector<Line> lines;
  Site site;
  std::optional<Site> library_site;  // Where it runs code of Thrust's or CUB's.
};

// An NVTX range, on the simulated clock.
struct Range {
  std::string name;
  double start_us = 0;
  double end_us = 0;
  bool closed = true;
  Site site = {};  // Where it was opened.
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

  // Of work.
  enum Engine : std::uint8_t { none, upload, compute, download };
  Engine engine = none;
  bool pageable = false;  // It copies to or from host memory that is not pinned.
  unsigned stream = 0;    // 0 is the default stream.
  double bytes = 0;       // Of device memory that it reads or writes.
  double queued_us = 0;
  double awaited_us = 0;  // When the host began to wait for it.
};

// One MPI_Gatherv, in elements, as its root asked for it.
struct Gather {
  struct Piece {
    long long count = 0;
    long long displacement = 0;
    long long sent = 0;  // By the rank itself.
  };

  std::string buffer;
  long long capacity = 0;
  std::vector<Piece> pieces;  // One for each rank.
  Site site;
};

}  // namespace lab::judge
