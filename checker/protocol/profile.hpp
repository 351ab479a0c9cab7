// Why a launch takes as long as it does, and what would help.
#pragma once

#include <array>
#include <map>
#include <string>
#include <string_view>

#include "protocol/site.hpp"

namespace lab::protocol {

// Each can hold a kernel back.
enum class Limit : std::uint8_t {
  memory,
  l2,
  l1,
  constants,
  atomics,
  issue,
  fp32,
  integer,
  fp64,
  special,
  tensor,
  block_starts,
  latency,
  other_blocks,
  launch,
};
inline constexpr std::size_t limit_count = std::size_t(Limit::launch) + 1;

struct LimitWords {
  std::string_view id;  // In JSON.
  std::string_view name;
  std::string_view meaning;
};
const LimitWords& words_for(Limit limit);

// How long a launch would take if only that held it back, in µs.
using Limits = std::array<double, limit_count>;
Limit tightest(const Limits& limits);

// One change to a kernel, and the model's time for the kernel with it.
struct Remedy {
  enum Kind : std::uint8_t {
    larger_blocks,
    smaller_blocks,
    more_threads,
    fewer_registers,
    less_shared_memory,
    whole_waves,
    more_per_thread,
    loads_together,
    coalesce_loads,
    coalesce_stores,
    bank_conflicts,
    fewer_atomics,
    shared_atomics,
    uniform_constants,
    local_array,
    spills,
    stray_doubles,
    division,
    fast_math,
    look_back,
    look_further,
    no_lock,
    reuse_loads,
    reuse_shared,
    divergence,
    even_work,
    single_precision,
    fewer_bytes,
    less_work,
  };
  static constexpr Kind first_open_ended = reuse_loads;  // These need the code rethought.

  Kind kind = larger_blocks;
  double us = 0;
  Site site = {};  // None if it is about the launch.
  std::map<std::string, double> figures = {};
  LAB_FIELDS(kind, us, site, figures)
};

struct RemedyWords {
  std::string_view id;
  std::string evidence;
  std::string change;
};
RemedyWords words_for(const Remedy& remedy);

}  // namespace lab::protocol
