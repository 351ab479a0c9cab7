// What follows from the compute capability that the cards report. In all else they are H100s.
#pragma once

#include "protocol/card.hpp"
#include "runtime/process.hpp"

namespace lab::runtime {

struct Capability {
  unsigned architecture;
  std::size_t shared_per_block_opt_in = std::size_t{64} << 10;
  std::size_t persisting_l2_bytes = 0;
  std::size_t window_bytes = 0;    // Of an access policy.
  unsigned single_to_double = 32;  // The ratio of their speeds.
  bool has_clusters = false;
};

inline Capability capability() {
  namespace card = protocol::card;
  const unsigned architecture = Process::get().request().options.architecture;
  Capability found{architecture};
  if (architecture < 80) return found;
  const bool is_for_data_centres = architecture % 10 == 0;
  found.shared_per_block_opt_in = std::size_t(is_for_data_centres ? 163 : 99) << 10;
  found.persisting_l2_bytes = card::l2_bytes / 8 * 5;
  found.window_bytes = std::size_t{128} << 20;
  found.single_to_double = is_for_data_centres ? 2 : 64;
  found.has_clusters = architecture >= 90;
  if (architecture >= 90) found.shared_per_block_opt_in = card::shared_per_block_opt_in;
  return found;
}

}  // namespace lab::runtime
