// What happened in one call of a learner's function.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "judge/recording.hpp"
#include "protocol/call.hpp"
#include "toolchain/program.hpp"

namespace lab::judge {

using protocol::Allocation;
using protocol::Reach;
using protocol::Use;

// On a card, there is no summary.
struct Call : protocol::CallSummary {
  std::size_t size = 0;
  std::string identity;   // With a recording: the same in any check with this seed.
  bool finished = false;  // It returned, and its work ran to the end.
  std::vector<Finding> faults;
  std::string output;

  // From the simulator alone.
  std::vector<Finding> notes;  // They fail nothing.
  std::vector<Launch> launches;
  std::vector<protocol::Listing> listings;  // With a recording.
  std::vector<Range> ranges;
  std::vector<Event> timeline;  // If it was asked for. Work is listed when it has run.
  std::vector<Gather> gathers;
  Recording recording;
  // How many of a sampled call's faults came before it could have missed any results.
  std::optional<std::size_t> early_faults;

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
