// What happened in one call of a learner's function.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "judge/recording.hpp"
#include "toolchain/program.hpp"

namespace lab::judge {

// What the device did with an input, in words of four bytes.
struct Use {
  std::size_t words_read = 0;
  double words_projected = 0;  // By the whole of each sampled grid.
  std::size_t first_unread = 0;
  std::optional<std::size_t> first_reread;
  std::optional<Site> read_at;
  std::optional<Site> reread_at;
  std::optional<Site> written_at;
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
};

struct Allocation {
  std::size_t bytes = 0;
  Site site;
};

struct Call {
  std::size_t size = 0;
  bool finished = false;  // It returned, and its work ran to the end.
  std::vector<Finding> faults;
  std::string output;

  // From the simulator alone.
  bool device_failed = false;  // A kernel faulted, so every later call of the runtime fails.
  double estimated_us = 0;
  bool waited = false;  // The host, for the device.
  std::vector<Launch> launches;
  std::vector<Range> ranges;
  std::vector<Event> timeline;  // If it was asked for. Work is listed when it has run.
  std::vector<Gather> gathers;
  Recording recording;
  std::map<std::string, Use> inputs;
  std::size_t host_read_bytes = 0;
  std::optional<Site> host_read_site;
  std::vector<Allocation> kept;

  // From the sampler alone.
  std::map<std::string, Reach> reach;
  bool missed_results = false;  // It read what a block left out may have been meant to write.
  // How many of the faults came before anything could have.
  std::optional<std::size_t> early_faults;

  std::vector<Finding> notes;  // From the simulator. They fail nothing.

  bool is_sampled() const { return std::ranges::count(launches, true, &Launch::sampled) != 0; }

  std::vector<Event> events(Event::Kind kind) const {
    std::vector<Event> chosen;
    std::ranges::copy_if(timeline, std::back_inserter(chosen),
                         [&](const Event& event) { return event.kind == kind; });
    return chosen;
  }

  double total(std::string_view counter) const {
    double sum = 0;
    for (const Launch& launch : launches) sum += launch.counters.at(std::string(counter));
    return sum;
  }
};

// Asks for all that can be drawn of the learner's calls: timelines, lines' counters, recordings.
struct Listener {
  RecordOptions record;
  std::function<void(const Call&, const Program&)> on_call;  // The program turns sites into lines.
};

}  // namespace lab::judge
