#include "judge/recording.hpp"

#include <nlohmann/json.hpp>
#include <regex>

namespace lab::judge {
namespace {

using nlohmann::json;

constexpr std::size_t longest_allocating_line = 400;

Location place_from(const json& site, const Program& program) {
  const std::vector<Location> found =
      program.locate({Site{site.at("label"), site.at("lines"), site.at("addresses")}});
  return found.empty() ? Location{{}, 0, {}, site.at("label")} : found[0];
}

Recording::Array array_from(const json& entry, const Program& program) {
  Recording::Array array{entry.at("name"), entry.at("memory"), entry.at("bytes"), entry.at("skew")};
  if (!array.name.empty()) return array;
  const Location origin = place_from(entry.at("origin"), program);
  array.name = buffer_allocated_by(origin.text)
                   .value_or(origin.line != 0 ? "buffer(line " + std::to_string(origin.line) + ")"
                                              : "buffer");
  return array;
}

Recording::Move move_from(const json& entry) {
  Recording::Move move{entry.at("kind"),     entry.at("warp"),    entry.at("lanes"),
                       entry.at("phase"),    entry.at("turn"),    entry.at("instruction"),
                       entry.at("place"),    std::nullopt,        entry.at("element_bytes"),
                       entry.at("elements"), entry.at("refused"), entry.at("conflicts"),
                       entry.at("targets"),  entry.at("values")};
  if (!entry.contains("array")) return move;
  move.array = entry.at("array").get<std::size_t>();
  for (std::int64_t& offset : move.indices) offset /= std::max<int>(1, int(move.element_bytes));
  return move;
}

Recording::Block block_from(const json& entry, const Program& program) {
  Recording::Block block;
  block.kernel = entry.at("kernel");
  block.launch = entry.at("launch");
  block.name = entry.at("name");
  block.index = entry.at("index");
  block.blocks = entry.at("blocks");
  block.threads = entry.at("threads");
  if (entry.contains("thread")) block.thread = entry.at("thread").get<unsigned>();
  for (const json& array : entry.at("arrays")) block.arrays.push_back(array_from(array, program));
  for (const json& site : entry.at("places")) block.places.push_back(place_from(site, program));
  for (const json& move : entry.at("moves")) block.moves.push_back(move_from(move));
  entry.at("turns").get_to(block.turns);
  block.cut = entry.at("cut");
  block.faulty = entry.at("faulty");
  block.endless = entry.at("endless");
  return block;
}

Recording::Race race_from(const json& entry, const Program& program) {
  const auto side = [&](std::size_t which) {
    const json& one = entry.at("sides").at(which);
    return Recording::Race::Side{one.at("thread"), one.at("block"), one.at("warp"),
                                 place_from(one.at("site"), program)};
  };
  return {array_from(entry.at("array"), program), entry.at("index"), {side(0), side(1)}};
}

}  // namespace

json to_request(const RecordOptions& options, const Program& /*program*/) {
  return {{"block", options.block},
          {"thread", options.thread},
          {"file", toolchain::Staging{options.file, {}}.name()},
          {"line", options.line},
          {"turns", options.turns}};
}

void read_recorded(const json& entry, const Program& program, Recording& recording) {
  if (entry.contains("block")) recording.blocks.push_back(block_from(entry.at("block"), program));
  if (entry.contains("race")) recording.races.push_back(race_from(entry.at("race"), program));
  recording.line_has_code |= entry.contains("has_code");
  recording.lines_cut |= entry.contains("lines_cut");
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
