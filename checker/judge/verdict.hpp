// The outcome of grading, as data.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "judge/profile.hpp"
#include "toolchain/unsupported.hpp"

namespace lab::judge {

using protocol::Finding;
using protocol::Location;
using protocol::Mismatch;

enum ExitStatus : std::uint8_t { passed = 0, not_passed = 1, wrong_usage = 2, not_judged = 3 };

// Why the lab could not judge.
inline Finding obstacle_from(const std::exception& error) {
  if (const auto* unsupported = dynamic_cast<const toolchain::Unsupported*>(&error))
    return unsupported->finding;
  return {"lab", "the lab could not judge", error.what(), "This says nothing against your code."};
}

struct Row {
  enum Name : std::uint8_t { answers, faults, technique, time };
  static constexpr std::array<std::string_view, 4> names{"answers", "faults", "technique", "time"};
  enum Status : std::uint8_t { unchecked, passed, failed };

  Status status = unchecked;
  std::string summary;
  std::vector<Finding> findings;
  bool graded = true;  // Not every lesson has every row.
};

inline constexpr double measured_allowance = 1.2;  // Times the solution's.

struct Timing {
  bool estimated = true;
  std::size_t size = 0;
  double bytes = 0;  // That any answer must move.
  double peak_gb_per_s = 0;
  double us = 0;
  double solution_us = 0;
  std::vector<double> samples = {};
  std::vector<double> solution_samples = {};
  double bytes_written = 0;  // Of `bytes`. They may still be in the cache when the clock stops.
  double flops = 0;          // If arithmetic is the limit, and not memory.
  double peak_tflop_per_s = 0;
  std::string shape = {};                      // If n does not say it.
  double margin = measured_allowance;          // The lesson's own, on a card,
  std::optional<double> estimate_margin = {};  // and without one.

  double ratio() const { return us / solution_us; }
  double gb_per_s() const { return bytes / us / 1e3; }
  double tflop_per_s() const { return flops / us / 1e6; }
  double percent_of_peak() const {
    if (flops > 0) return peak_tflop_per_s > 0 ? 100 * tflop_per_s() / peak_tflop_per_s : 0;
    return peak_gb_per_s > 0 ? 100 * gb_per_s() / peak_gb_per_s : 0;
  }
};

std::string rate_text(const Timing& timing);        // "2615 GB/s" or "41.2 TFLOP/s"
double spread(const std::vector<double>& samples);  // Between the quartiles, over the median.

inline constexpr const char* needs_no_card = "none needed";  // As a `why_no_card`.

struct Environment {
  std::string card;         // Empty if only the simulator ran.
  std::string why_no_card;  // A few words, or one line.
  std::string cuda;
  bool on_ranks = false;  // Under MPI, where a call's size is its number of ranks.
};

// What the learner's code printed in one call.
struct Output {
  std::string text;
  std::size_t size = 0;
};

struct Verdict {
  enum Subject : std::uint8_t { own_work, starter, blank, solution, other_file };

  std::string lesson;  // "05"
  std::string title;
  std::string file;
  std::string page;
  std::string debrief;        // Empty where the solution is withheld.
  bool offers_hints = false;  // They speak of this failure.
  Subject subject = own_work;
  std::uint64_t seed = 0;
  Environment environment;
  std::array<Row, Row::names.size()> rows;
  std::optional<Timing> timing;
  std::vector<Launch> launches;              // Of the call that technique is judged on.
  CallProfile profile;                       // Of that call, if it was asked for.
  std::optional<std::size_t> profiled_size;  // That call's n.
  Counters solution_figures;                 // What the answer was compared with.
  Output output;
  std::vector<std::string> remarks;  // What else the lesson has to say about this answer.
  std::vector<Finding> notes;        // They fail nothing.
  std::optional<Finding> obstacle;   // Why the lab could not judge.

  bool failed() const { return std::ranges::count(rows, Row::failed, &Row::status) != 0; }
  bool is_likely_slow() const { return std::ranges::count(notes, "too-slow", &Finding::kind) != 0; }
  ExitStatus exit_status() const {
    if (failed()) return not_passed;
    return obstacle ? not_judged : passed;
  }
};

// The outcome of running a whole program.
struct Run {
  static constexpr std::array left_out_when_fast{"races",        "misuse of barriers",
                                                 "unset values", "asynchronous hazards",
                                                 "counters",     "estimates"};

  // Of `exec`.
  struct Project {
    std::vector<std::string> command;
    bool compiled = false;                      // With nvcc.
    std::set<std::string> replaced = {};        // Architectures that it named, and did not get.
    std::vector<std::string> programs = {};     // One for each process that had the runtime.
    std::vector<Finding> other_obstacles = {};  // After the first.
  };

  std::string file;
  Environment environment;
  std::optional<int> program_status;  // 128 plus the signal, if one ended it.
  std::vector<Finding> findings;
  std::vector<Finding> notes;  // They fail nothing.
  std::vector<Launch> launches;
  CallProfile profile;  // If it was asked for.
  std::vector<Range> ranges;
  std::optional<Finding> obstacle;
  std::vector<Finding> ignored;
  std::size_t launch_count = 0;  // Whether or not they are kept.
  bool fast = false;
  bool knows_spills = true;
  unsigned architecture = 0;   // Of the simulated card.
  std::set<unsigned> adopted;  // Those that it took instead, to agree with the code.
  std::optional<Project> project;

  ExitStatus exit_status() const {
    if (obstacle) return not_judged;
    return findings.empty() && program_status == 0 ? passed : not_passed;
  }
};

}  // namespace lab::judge
