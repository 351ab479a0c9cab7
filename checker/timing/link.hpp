// A card's link to the host, which is slower each way when it is used both ways.
#pragma once

#include <algorithm>
#include <array>

#include "protocol/card_model.hpp"
#include "protocol/launch.hpp"

namespace lab::timing {

class Link {
 public:
  // How long work takes that starts now, and would take `us` alone. The copy that came first has
  // had its time already, so the second bears the loss.
  double carry(protocol::Event::Engine engine, double start_us, double us,
               const protocol::CardModel& card) {
    using protocol::Event;
    if (engine != Event::upload && engine != Event::download) return us;
    const Copy& other = last_[engine == Event::upload];
    const bool meets = other.start_us < start_us + us && start_us < other.end_us;
    const double loss = meets ? (card.both_ways_slowdown - 1) * std::min(us, other.us) : 0;
    last_[engine == Event::download] = {start_us, start_us + us + loss, us};
    return us + loss;
  }

 private:
  struct Copy {
    double start_us = 0;
    double end_us = 0;
    double us = 0;
  };
  std::array<Copy, 2> last_;
};

}  // namespace lab::timing
