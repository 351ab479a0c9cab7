#include "judge/recording.hpp"

#include <bit>

#include "judge/array_names.hpp"

namespace lab::judge {
namespace {

Location place_of(const Site& site, const Program& program) {
  const std::vector<Location> found = program.locate({site});
  return found.empty() ? Location{{}, 0, {}, site.label} : found[0];
}

void name_array(Recording::Array& array, const Program& program) {
  if (!array.name.empty()) return;
  const Location origin = place_of(array.origin, program);
  array.name = buffer_name(program.text_around({origin}), origin.text, array.argument);
  if (array.name.empty())
    array.name = origin.line != 0 ? "buffer(line " + std::to_string(origin.line) + ")" : "buffer";
}

// Pictures index by all of these.
bool is_sound(const Recording::Move& move, const Recording::Block& block) {
  using Move = Recording::Move;
  const auto lanes = std::size_t(std::popcount(move.lanes));
  if (move.kind > Move::sets || move.place >= block.sites.size()) return false;
  if (move.kind > Move::arrival && move.refused) return false;
  if (move.array && (*move.array >= block.arrays.size() || move.element_bytes == 0)) return false;
  if (move.kind == Move::barrier || move.kind == Move::arrival) return true;
  return lanes != 0 && (move.kind >= Move::test || move.indices.size() == lanes) &&
         (move.refused || move.values.size() == lanes);
}

}  // namespace

RecordOptions staged(RecordOptions options) {
  options.file = toolchain::is_header(options.file) ? options.file.filename().string()
                                                    : toolchain::Staging{options.file, {}}.name();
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

}  // namespace lab::judge
