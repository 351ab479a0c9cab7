// Launches, calls and ranges, as the simulator reported them.
#pragma once

#include "protocol/launch.hpp"

namespace lab::judge {

using protocol::Counters;
using protocol::Event;
using protocol::Launch;
using protocol::Range;
using protocol::Site;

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
