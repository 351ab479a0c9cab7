// How many blocks of a kernel the card holds at once.
#pragma once

#include <cstddef>
#include <string_view>

#include "protocol/card_model.hpp"

namespace lab::timing {

struct Occupancy {
  unsigned blocks = 0;       // On one multiprocessor.
  double share = 0;          // Of its warps.
  std::string_view limiter;  // "threads", "blocks", "registers" or "shared memory".
};

// `registers` is for each thread, and 0 where it is not known.
Occupancy occupancy(unsigned threads, unsigned registers, std::size_t shared_bytes,
                    const protocol::CardModel& model = {});
unsigned largest_block(unsigned registers);

}  // namespace lab::timing
