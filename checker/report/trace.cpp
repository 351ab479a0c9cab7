#include "report/trace.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>
#include <map>
#include <set>
#include <utility>

#include "report/layout.hpp"
#include "support/text.hpp"

namespace lab::report {
namespace {

using Block = judge::Recording::Block;
using Move = judge::Recording::Move;

constexpr unsigned warp_size = 32;
constexpr std::size_t label_width = 12;
constexpr std::array verbs{"reads",    "writes", "atomic", "shuffles", "waits",
                           "compares", "",       "uses",   "sets"};

bool has(std::uint32_t lanes, unsigned lane) { return (lanes >> lane & 1) != 0; }
// Where a lane's entries stand among those of the active lanes.
std::size_t slot_of(const Move& move, unsigned lane) {
  return std::size_t(std::popcount(move.lanes & ((1U << lane) - 1)));
}

std::string lanes_picture(std::uint32_t lanes, const Block& block) {
  std::string picture;
  for (unsigned lane = 0; lane < warp_size; ++lane) picture += has(lanes, lane) ? '#' : '.';
  if (block.thread) picture[*block.thread % warp_size] = 'T';
  return picture;
}

std::string lane_text(const Move& move, std::size_t slot, const Block& block) {
  if (move.kind >= Move::test) return move.values[slot];
  const std::int64_t index = move.indices[slot];
  if (move.kind == Move::shuffle)
    return has(move.lanes, unsigned(index))
               ? fmt::format("{} from lane {}", move.values[slot_of(move, unsigned(index))], index)
               : fmt::format("from lane {}, which is not active", index);
  if (!move.array) return "an address in no array";
  std::string cell =
      fmt::format("{}[{}{}]", block.arrays[*move.array].name, index,
                  move.elements > 1 ? fmt::format(" to {}", index + move.elements - 1) : "");
  if (move.refused) return cell;
  return cell + (move.kind == Move::atomic ? " with " : " = ") + move.values[slot];
}

// The watched thread's part; or else that of the first two lanes and the last.
std::string lanes_text(const Move& move, const Block& block) {
  if (block.thread && !move.issuer)
    return lane_text(move, slot_of(move, *block.thread % warp_size), block);
  std::vector<std::string> parts(std::size_t(std::popcount(move.lanes)));
  for (std::size_t slot = 0; slot < parts.size(); ++slot)
    parts[slot] = lane_text(move, slot, block);
  if (parts.size() > 1 && std::set(parts.begin(), parts.end()).size() == 1)
    return parts[0] + ", in every active lane";
  if (parts.size() > 3) parts = {parts[0], parts[1], "... " + parts.back()};
  return fmt::format("{}", fmt::join(parts, move.elements > 1 && !move.variable ? "; " : ", "));
}

std::string detail(const Move& move, const Block& block) {
  if (move.kind == Move::barrier) return "at the barrier";
  std::string text = lanes_text(move, block);
  if (move.variable) return *move.variable + " = " + text;
  if (move.issuer) text += " (asynchronously, in words of 4 bytes)";
  if (move.conflicts != 0) text += fmt::format(" ({})", counted(move.conflicts, "bank conflict"));
  if (!move.refused) return text;
  if (!move.array) return text + ": FAULT";
  const judge::Recording::Array& array = block.arrays[*move.array];
  const auto length = std::int64_t(array.bytes / move.element_bytes);
  const bool outside = move.indices[0] < 0 || move.indices[0] + move.elements > length;
  return text + (outside ? fmt::format(": OUT OF BOUNDS, as {} has {}", array.name,
                                       counted(std::uint64_t(length), "element"))
                         : ": FAULT");
}

// All of a warp's turn but its label.
std::string visit_text(const std::vector<const Move*>& moves, const Block& block, bool with_tests,
                       const Style& style) {
  const std::uint32_t arrived = moves[0]->lanes;
  std::string text = fmt::format("{}  {} active\n", lanes_picture(arrived, block),
                                 counted(std::uint64_t(std::popcount(arrived)), "lane"));
  if (!with_tests && std::ranges::none_of(moves, [](const Move* move) {
        return move->kind < Move::test || move->kind == Move::sets;
      }))
    return text.insert(text.size() - 1, "; none reads or writes");
  std::uint32_t drawn = arrived;
  for (const Move* move : moves) {
    if (move->kind == Move::arrival || (move->kind == Move::test && !with_tests)) continue;
    // Lanes are drawn again only when they change. Of a refusal, only the watched one is known.
    const bool redraw = !move->issuer && !(move->refused && block.thread) &&
                        std::exchange(drawn, move->lanes) != move->lanes;
    const std::string lanes =
        redraw ? fmt::format("{}  {} of them\n", lanes_picture(drawn, block), std::popcount(drawn))
               : "";
    text +=
        fmt::format("    {:<{}}{}\n", verbs.at(move->kind), label_width - 2,
                    wrap(lanes + printable(detail(*move, block)), 2 + label_width, style.width));
  }
  return text;
}

// Neighbouring warps that did just the same share their rows.
std::string turn_text(const std::map<unsigned, std::string>& warps) {
  std::string text;
  for (auto first = warps.begin(); first != warps.end();) {
    unsigned last = first->first;
    auto next = std::next(first);
    for (; next != warps.end() && next->first == last + 1 && next->second == first->second; ++next)
      ++last;
    const std::string label = last == first->first ? fmt::format("warp {}", last)
                                                   : fmt::format("warps {}-{}", first->first, last);
    text += fmt::format("  {:<{}}{}", label, label_width, first->second);
    first = next;
  }
  return text;
}

std::string closing(const Block& block, std::uint64_t shown) {
  const std::uint64_t most = std::ranges::max(block.turns);
  const std::string who = block.thread ? fmt::format("thread {}", *block.thread) : "one warp";
  std::string text;
  if (most > shown && block.endless)
    text = fmt::format(
        "... and so it goes on: the loop never ends. The lab stopped it when {} had come here {}. "
        "Look above for what should change from turn to turn, and no longer does. --turns N shows "
        "more.",
        who, counted(most, "time"));
  else if (most > shown)
    text = fmt::format("... and it goes on: {} comes here {} in all. --turns N shows the first N.",
                       who, counted(most, "time"));
  else if (block.endless)
    text = fmt::format("The kernel never ends in {}, so some visits to this line may be missing.",
                       block.name);
  if (block.cut) text += "\nSome turns do more than is shown: only their first moves are kept.";
  return std::string(support::trim(text));
}

}  // namespace

std::string to_text(const Block& block, std::uint64_t turns, const Style& style) {
  std::string text =
      fmt::format("Launch {}: {} ({} of {}), {}{}\n", block.launch, printable(block.kernel),
                  counted(block.blocks, "block"), counted(block.threads, "thread"), block.name,
                  block.thread ? fmt::format(", thread {}", *block.thread) : "");
  std::map<std::uint64_t, std::map<unsigned, std::vector<const Move*>>> visits;
  for (const Move& move : block.moves)
    if (move.turn <= turns) visits[move.turn][move.warp].push_back(&move);
  if (visits.empty())
    text += block.thread ? "\nThis thread does not reach the line.\n"
                         : "\nNo thread of this block reaches the line.\n";

  // Beside the accesses of a whole block, its comparisons would be clutter.
  const bool with_tests = block.thread || std::ranges::none_of(block.moves, [](const Move& move) {
                            return move.kind <= Move::shuffle;
                          });
  for (const auto& [turn, warps] : visits) {
    std::map<unsigned, std::string> texts;
    for (const auto& [warp, moves] : warps)
      texts[warp] = visit_text(moves, block, with_tests || block.endless, style);
    text += fmt::format("\nTurn {}\n{}", turn, turn_text(texts));
  }
  const std::string last_word = closing(block, turns);
  return last_word.empty() ? text : text + "\n" + wrap(last_word, 0, style.width) + "\n";
}

}  // namespace lab::report
