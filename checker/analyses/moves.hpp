// What a warp does in one instruction, kept after the instruction has gone by.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "protocol/recording.hpp"
#include "simulator/observer.hpp"

namespace lab::analyses {

struct Move {
  using Kind = protocol::Recording::Move::Kind;
  using enum protocol::Recording::Move::Kind;

  Kind kind;
  const sim::Op* op;
  unsigned warp;
  sim::Mask lanes;
  const sim::Region* region = nullptr;
  bool refused = false;  // The access was out of bounds, or the like, and did not happen.
  unsigned conflicts = 0;
  // For each lane: an offset into the region, or the lane that a shuffle reads.
  std::vector<std::int64_t> targets = {};
  // For each lane: the elements read or written, what it offers a shuffle, or both sides of a test.
  std::vector<std::uint64_t> values = {};

  std::optional<unsigned> issuer = {};
  ptx::Type type = {};  // Of the values.
  unsigned phase = 0;   // How many barriers the block has passed.
  std::uint64_t turn = 0;
  std::optional<std::string> variable = {};  // That it uses or sets,
  std::vector<std::string> texts = {};       // and its value in each lane.
};

// Nothing for a thread's own stack and arguments, or for a meeting that passes no values.
std::optional<Move> move_of(const sim::Access& access);
std::optional<Move> move_of(const sim::BadAccess& access);
std::optional<Move> move_of(const sim::Exchange& exchange);
Move test_of(const sim::Warp& warp, const sim::Op& op, sim::Mask lanes);

// One text for each lane.
std::vector<std::string> values_text(const Move& move);

}  // namespace lab::analyses
