// Recorded blocks and races.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "report/sections.hpp"

namespace lab::report {
namespace {

using judge::Recording;
using nlohmann::json;

constexpr double most_moves = 2048;  // Of a block.
constexpr std::size_t most_races = 8;
constexpr std::array kinds{"read", "write", "atomic", "shuffle", "barrier"};

json array_of(const Recording::Array& array) {
  return {{"name", clipped(array.name, 40)},
          {"memory", array.memory},
          {"bytes", array.bytes},
          {"skew", array.skew}};
}

// Most warps reach evenly spaced elements, and those need only two numbers.
json indices_of(const std::vector<std::int64_t>& indices) {
  if (indices.size() <= 2) return indices;
  const std::int64_t step = indices[1] - indices[0];
  for (std::size_t i = 2; i < indices.size(); ++i)
    if (indices[i] - indices[i - 1] != step) return indices;
  return {{"first", indices[0]}, {"step", step}};
}

json move_of(const Recording::Move& move) {
  json entry = {{"kind", kinds.at(move.kind)}, {"warp", move.warp},      {"lanes", move.lanes},
                {"phase", move.phase},         {"op", move.instruction}, {"place", move.place}};
  if (move.kind == Recording::Move::barrier) return entry;
  entry["indices"] = indices_of(move.indices);
  entry["bytes"] = move.element_bytes;
  if (!move.values.empty()) entry["values"] = fmt::format("{}", fmt::join(move.values, "|"));
  if (move.array) entry["array"] = *move.array;
  if (move.elements != 1) entry["elements"] = move.elements;
  if (move.issuer) entry["issuer"] = *move.issuer;
  if (move.refused) entry["refused"] = true;
  if (move.conflicts != 0) entry["conflicts"] = move.conflicts;
  return entry;
}

json block_of(const Recording::Block& block, double share) {
  const auto room = std::size_t(most_moves * share) / block.turns.size();
  std::vector<std::size_t> made(block.turns.size());
  bool cut = block.cut;
  json moves = json::array();
  json places = json::object();
  json arrays = json::object();
  for (const Recording::Move& move : block.moves) {
    if (made.at(move.warp)++ >= room) {
      cut = true;
      continue;
    }
    moves.push_back(move_of(move));
    places[std::to_string(move.place)] = place_of(block.places.at(move.place));
    if (move.array) arrays[std::to_string(*move.array)] = array_of(block.arrays.at(*move.array));
  }
  return {{"kernel", clipped(block.kernel)},
          {"launch", block.launch},
          {"name", block.name},
          {"blocks", block.blocks},
          {"threads", block.threads},
          {"faulty", block.faulty},
          {"endless", block.endless},
          {"cut", cut},
          {"arrays", arrays},
          {"places", places},
          {"moves", moves}};
}

}  // namespace

json blocks_section(const Recording& recording, double share) {
  json blocks = json::array();
  for (const Recording::Block& block : recording.blocks) blocks.push_back(block_of(block, share));
  return blocks;
}

json races_section(const Scene& scene) {
  json races = json::array();
  std::set<std::set<std::pair<std::string, unsigned>>> seen;
  for (const RecordedCall& recorded : scene.calls) {
    for (const Recording::Race& race : recorded.call.recording.races) {
      json sides = json::array();
      std::set<std::pair<std::string, unsigned>> lines;
      for (const Recording::Race::Side& side : race.sides) {
        lines.emplace(side.place.file, side.place.line);
        sides.push_back({{"thread", side.thread},
                         {"block", side.block},
                         {"warp", side.warp},
                         {"place", place_of(side.place)}});
      }
      if (races.size() < most_races && seen.insert(lines).second)
        races.push_back({{"array", array_of(race.array)}, {"index", race.index}, {"sides", sides}});
    }
  }
  return races;
}

}  // namespace lab::report
