// What the lab asks of one call of a learner's function, or of a whole program, and what it learns.
#pragma once

#include <map>

#include "protocol/card_model.hpp"
#include "protocol/recording.hpp"
#include "protocol/schedule.hpp"

namespace lab::protocol {

// Makes a call of the runtime fail. One that frees still frees.
struct Injection {
  std::size_t call = 0;  // Its place among the calls of the timeline.
  int error = 0;
  int later_error = 0;  // For every call after it, unless 0.
  LAB_FIELDS(call, error, later_error)
};

struct Options {
  unsigned architecture = card::architecture;  // The capability that the cards report.
  unsigned devices = 1;
  bool fast = false;  // Only results and bounds, on every core.

  Schedule schedule = {};
  StepLimits limits = {};
  std::uint64_t most_operations = UINT64_MAX;  // Launches, copies and the like.
  std::size_t largest_transfer = SIZE_MAX;     // A larger one abandons the call.
  double host_seconds = 1e12;
  std::size_t memory_bytes = SIZE_MAX;

  bool lines = false;  // Also give the counters of each source line.
  bool timeline = false;
  bool debug = false;                        // It stops, and speaks as protocol/debug.hpp says.
  std::optional<RecordOptions> record = {};  // It brings those two with it.
  std::vector<std::uint64_t> inputs = {};    // Buffers whose reads and writes are recorded.
  // With these, a sample is surveyed: where it uses the inputs, and these outputs.
  std::optional<std::vector<std::uint64_t>> outputs = {};

  bool in_time_order = false;  // Run streams as a card would. The estimate then allows for overlap.
  double magnify = 1;          // Estimate the time of a problem this many times as large.
  std::optional<CardModel> card = {};  // In place of an H100.
  bool scramble_host_reads = false;
  Injection injection = {};
  bool simulated_clock = false;   // For the host's own clocks.
  double wall_clock_step_us = 0;  // At each launch.
  LAB_FIELDS(architecture, devices, fast, schedule, limits, most_operations, largest_transfer,
             host_seconds, memory_bytes, lines, timeline, debug, record, inputs, outputs,
             in_time_order, magnify, card, scramble_host_reads, injection, simulated_clock,
             wall_clock_step_us)
};

// What the device did with an input, in words of four bytes.
struct Use {
  std::size_t words_read = 0;
  double words_projected = 0;  // By the whole of each sampled grid.
  std::size_t first_unread = 0;
  std::optional<std::size_t> first_reread;
  std::optional<Site> read_at;
  std::optional<Site> reread_at;
  std::optional<Site> written_at;
  LAB_FIELDS(words_read, words_projected, first_unread, first_reread, read_at, reread_at,
             written_at)
};

// Where a sample of blocks read an input or wrote an output, in bytes. See analyses/survey.hpp.
struct Reach {
  using Spans = std::vector<std::pair<std::size_t, std::size_t>>;

  std::size_t first = 0;
  std::size_t last = 0;
  double projected_bytes = 0;
  std::uint64_t blocks = 0;
  std::uint64_t blocks_run = 0;
  bool copied = false;
  Spans spans;  // An output's are only those that no block left out could change.
  LAB_FIELDS(first, last, projected_bytes, blocks, blocks_run, copied, spans)
};

struct Allocation {
  std::size_t bytes = 0;
  Site site;
  LAB_FIELDS(bytes, site)
};

struct CallSummary {
  double estimated_us = 0;
  bool abandoned = false;
  bool freed_callers_memory = false;
  bool device_failed = false;  // A kernel faulted, so every later call of the runtime fails.
  bool waited = false;         // The host, for the device.
  std::map<std::string, Use> inputs = {};
  std::size_t host_read_bytes = 0;
  std::optional<Site> host_read_site = {};
  std::vector<Allocation> kept = {};
  std::map<std::string, Reach> reach = {};
  bool missed_results = false;  // It read what a block left out may have been meant to write.
  LAB_FIELDS(estimated_us, abandoned, freed_callers_memory, device_failed, waited, inputs,
             host_read_bytes, host_read_site, kept, reach, missed_results)
};

}  // namespace lab::protocol
