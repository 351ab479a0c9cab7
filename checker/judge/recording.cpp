#include "judge/recording.hpp"

#include <bit>
#include <regex>

namespace lab::judge {
namespace {

constexpr std::size_t longest_allocating_line = 400;

Location place_of(const Site& site, const Program& program) {
  const std::vector<Location> found = program.locate({site});
  return found.empty() ? Location{{}, 0, {}, site.label} : found[0];
}

void name_array(Recording::Array& array, const Program& program) {
  if (!array.name.empty()) return;
  const Location origin = place_of(array.origin, program);
  array.name = buffer_allocated_by(origin.text)
                   .value_or(origin.line != 0 ? "buffer(line " + std::to_string(origin.line) + ")"
                                              : "buffer");
}

// Pictures index by all of these.
bool is_sound(const Recording::Move& move, const Recording::Block& block) {
  using Move = Recording::Move;
  const auto lanes = std::size_t(std::popcount(move.lanes));
  if (move.kind > Move::arrival || move.place >= block.sites.size()) return false;
  if (move.array && (*move.array >= block.arrays.size() || move.element_bytes == 0)) return false;
  if (move.kind == Move::barrier || move.kind == Move::arrival) return true;
  return lanes != 0 && (move.kind == Move::test || move.indices.size() == lanes) &&
         (move.refused || move.values.size() == lanes);
}

}  // namespace

RecordOptions staged(RecordOptions options) {
  options.file = toolchain::Staging{options.file, {}}.name();
  return options;
}

Recording::Block located(Recording::Block block, const Program& program) {
  if (block.turns.empty() ||
      !std::ranges::all_of(block.moves, [&](const auto& move) { return is_sound(move, block); }))
    throw std::out_of_range("a recording is malformed");
  for (Recording::Array& array : block.arrays) name_array(array, program);
  for (const Site& site : block.sites) block.places.push_back(place_of(site, program));
  return block;
}

Recording::Race located(Recording::Race race, const Program& program) {
  name_array(race.array, program);
  for (Recording::Race::Side& side : race.sides) side.place = place_of(side.site, program);
  return race;
}

std::optional<std::string> buffer_allocated_by(const std::string& line) {
  static const std::regex allocation(
      R"(cuda(?:Malloc|HostAlloc)\w* ?\([^&,]{0,40}& ?([\w.>\[\]-]{1,40}) ?[,)])");
  if (line.size() > longest_allocating_line) return std::nullopt;
  const std::sregex_iterator first(line.begin(), line.end(), allocation);
  if (std::distance(first, {}) != 1) return std::nullopt;
  return first->str(1);
}

}  // namespace lab::judge
