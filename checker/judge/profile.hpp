// Where each kernel's time goes, in the user's own lines.
#pragma once

#include <optional>
#include <vector>

#include "judge/launch.hpp"
#include "protocol/card_model.hpp"
#include "protocol/finding.hpp"

namespace lab::judge {

// Of the launches from one place, with one shape.
struct KernelProfile {
  struct Line {
    protocol::Location place;
    double us = 0;
    protocol::Limit limit = protocol::Limit::latency;
  };
  struct Advice {
    protocol::Remedy remedy;
    std::optional<protocol::Location> place;
  };

  Launch launch;  // The slowest of them.
  std::size_t count = 0;
  double total_us = 0;
  std::optional<protocol::Location> launched_at = {};
  bool is_librarys = false;
  std::vector<Line> lines = {};     // The costliest first.
  std::vector<Advice> advice = {};  // The best first.
};

struct CallProfile {
  std::vector<KernelProfile> kernels;  // In the order of their first launch.
  std::size_t launches_left_out = 0;
  protocol::CardModel card = {};
  bool knows_spills = true;
  // Of a lesson's call.
  std::string problem = {};
  double call_us = 0;
};

}  // namespace lab::judge
