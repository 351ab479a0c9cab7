#include "protocol/profile.hpp"

#include <fmt/args.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace lab::protocol {
namespace {

// clang-format off
constexpr std::array<LimitWords, limit_count> limit_words{{
    {"memory", "memory bandwidth", "The card's memory can move only so many bytes a second."},
    {"l2", "the L2 cache", "Every store, and every load that misses the L1 cache, goes to the L2 cache, which serves only so many sectors a second."},
    {"l1", "shared memory and the L1 cache", "Loads, stores and shuffles all go through one unit, which makes one pass through its 32 banks each cycle."},
    {"constants", "the constant cache", "It serves one address at a time."},
    {"atomics", "atomics that queue", "Atomics on one place in global memory are carried out one after another."},
    {"issue", "issuing instructions", "A multiprocessor starts at most four instructions each cycle."},
    {"fp32", "float arithmetic", "The units that add and multiply floats are full."},
    {"integer", "integer arithmetic", "Integers, indices and comparisons get half the rate of floats."},
    {"fp64", "double arithmetic", "Doubles have units of their own, and fewer of them."},
    {"special", "special functions", "Division, roots, exponentials, sines and conversions share a few units, with an eighth of the rate of floats."},
    {"tensor", "the tensor cores", "They are kept full."},
    {"block_starts", "starting blocks", "The card starts only so many blocks a second, however little they do."},
    {"latency", "latency", "Warps spend their time waiting for loads and earlier results, and too few others are ready to fill the gaps."},
    {"other_blocks", "waiting for other blocks", "Blocks wait for what earlier ones write, and each hand-over goes through the L2 cache."},
    {"launch", "the launch itself", "Any launch takes a few microseconds, and this one has too little work for more to matter."},
}};

struct Template {
  Remedy::Kind kind;
  std::string_view id;
  std::string_view evidence;
  std::string_view change;
};

constexpr std::array templates{
    Template{Remedy::larger_blocks, "larger-blocks",
     "The launch has {blocks} blocks, and each has only {threads:t}. The card starts blocks at a fixed rate, and holds only so many at once.",
     "Use blocks of {wanted} threads, and fewer of them."},
    Template{Remedy::smaller_blocks, "smaller-blocks",
     "Blocks of {threads} threads are coarse: few share a multiprocessor, so it has little else to do while one waits, starts or ends.",
     "Use blocks of {wanted} threads, and more of them."},
    Template{Remedy::more_threads, "more-threads",
     "Too few threads are in flight. The launch has {blocks:b} of {threads:t}, and the card has room for {capacity} such blocks at once.",
     "Share the work among more threads: {wanted} blocks of this size, or as many threads in larger blocks."},
    Template{Remedy::whole_waves, "whole-waves",
     "The card holds {capacity} of these blocks at once, and the launch has {blocks}. Its last wave of blocks leaves much of the card idle.",
     "Launch a multiple of {capacity} blocks, or many more with less work in each."},
    Template{Remedy::more_per_thread, "more-per-thread",
     "Each of the {blocks} blocks lives only briefly, and a thread has at most {loads:l} on the way while it waits for memory.",
     "Give each thread four elements, and launch a quarter as many threads. Load all four, or one float4 or int4, before you use any."},
    Template{Remedy::fewer_registers, "fewer-registers",
     "With {now} registers for each thread, a multiprocessor holds only {resident:b}, and has too little else to do while warps wait.",
     "Put __launch_bounds__({threads}, {wanted}) before the kernel's name, which keeps it to {most} registers. Then profile again, since spills would eat the gain."},
    Template{Remedy::less_shared_memory, "less-shared-memory",
     "With {now} bytes of shared memory for each block, a multiprocessor holds only {resident:b}, and has too little else to do while warps wait.",
     "Keep a block to {most} bytes, or let twice as many threads share what it has."},
    Template{Remedy::loads_together, "loads-together",
     "A warp stops to wait for memory {waits} times, with only {loads:l} on the way each time.",
     "Start several loads before you use any. Read four turns' values into variables, and only then use or store them; or fetch the next turn's before you work on this one's."},
    Template{Remedy::coalesce_loads, "coalesce-loads",
     "A warp's load here touches {sectors} sectors of 32 bytes, though {needed} would hold what it reads.",
     "Let neighbouring lanes read neighbouring elements: make threadIdx.x run along a row, or keep each field of a struct in an array of its own. If the places come from data, sort that by place."},
    Template{Remedy::coalesce_stores, "coalesce-stores",
     "A warp's store here touches {sectors} sectors of 32 bytes, though {needed} would hold what it writes.",
     "Let neighbouring lanes write neighbouring elements: make threadIdx.x run along a row. If the loads need the other order, pass the values through a tile of shared memory."},
    Template{Remedy::bank_conflicts, "bank-conflicts",
     "Bank conflicts make a warp's access here take {passes} passes through shared memory, where {needed} would do.",
     "Cells 32 words apart share a bank. Let neighbouring lanes use neighbouring cells, pad each row of the array, or give each lane a column of its own."},
    Template{Remedy::fewer_atomics, "fewer-atomics",
     "This line makes {count} atomic updates, and they queue at a few places in global memory.",
     "Combine within the block first, in registers or shared memory, and then make one atomic update of each place for the whole block."},
    Template{Remedy::shared_atomics, "shared-atomics",
     "Lanes meet at the same cells of shared memory here, so a warp's atomic takes about {turns} turns.",
     "Keep several copies of the cells, one for each lane or warp, and add them up at the end. For a single sum, combine the lanes with shuffles first."},
    Template{Remedy::uniform_constants, "uniform-constants",
     "The lanes of a warp ask for {turns} different constants here, and get them one after another.",
     "__constant__ suits a value that all lanes read at once. Keep this table in global or shared memory."},
    Template{Remedy::local_array, "local-array",
     "This array is not in registers but in local memory, which is as far away as global memory. An index that is not a constant puts it there.",
     "Index it only with constants, in loops that unroll fully. If the index must vary, move it to shared memory, as cells[index][threadIdx.x]."},
    Template{Remedy::spills, "spills",
     "The kernel needs more than the {registers} registers that it gets, so values spill to local memory and back here.",
     "Keep fewer values alive at once. If __launch_bounds__ or a limit on registers holds it down, loosen that."},
    Template{Remedy::stray_doubles, "stray-doubles",
     "This line computes in doubles, though the kernel loads and stores none.",
     "Unless you need the precision, keep it in floats: write 0.5f for 0.5, and expf for exp."},
    Template{Remedy::division, "division",
     "The card has no instruction that divides integers, so this / or % becomes about {instructions}.",
     "Make the divisor a constant, or use a shift and a mask for a power of two. Or avoid it, with a grid of two dimensions or a counter. Prefer unsigned to 64-bit types."},
    Template{Remedy::fast_math, "fast-math",
     "An exactly rounded division or square root takes about {instructions} instructions here.",
     "Multiply by a reciprocal that you work out once. If the last bits do not matter, use __fdividef or rsqrtf."},
    Template{Remedy::look_back, "look-back",
     "Each block waits here for the one before it to finish, so {count} of them go one after another.",
     "Let each block publish its own part before it waits. A later block can then add up those parts itself, with a warp that reads 32 of them at once."},
    Template{Remedy::look_further, "look-further",
     "A block looks back over earlier ones only {count} at a time here, and each step is a round trip to the L2 cache.",
     "Let a whole warp look back, with a lane for each earlier block. Keep the flag and the value in one word, so that a step needs no fence."},
    Template{Remedy::no_lock, "no-lock",
     "Threads get past this line one at a time, {count} times in a row, while the others try again and again.",
     "Use an atomic that needs no loop, such as atomicAdd or atomicMax. Or combine within each block first, so that only one of its threads comes here."},
    Template{Remedy::reuse_loads, "reuse-loads",
     "The kernel loads each element of this buffer about {times} times.",
     "Load it once and use it many times: let each thread work out several outputs, or let the block keep a tile in shared memory."},
    Template{Remedy::reuse_shared, "reuse-shared",
     "Each value in shared memory is read about {times} times, and every read is a pass through its banks.",
     "Let each thread work out several outputs, so that a value that it has read into a register serves them all."},
    Template{Remedy::divergence, "divergence",
     "On average only {lanes} of a warp's 32 lanes run this line, and it costs as much as if all did.",
     "Give the work to neighbouring threads, so that a warp's lanes all take the same branches and loop about as often."},
    Template{Remedy::even_work, "even-work",
     "The work is uneven: the slowest warps take {times} times as long as the average, and the rest wait for them.",
     "Share the long pieces out: let a whole warp or block take what one thread does now."},
    Template{Remedy::single_precision, "single-precision",
     "This line computes in doubles.",
     "If floats are precise enough for it, use them."},
    Template{Remedy::fewer_bytes, "fewer-bytes",
     "The kernel moves {megabytes} MB to and from memory, nearly as fast as the card can.",
     "Only fewer bytes would help. To halve them, use a narrower type, or merge it with the kernel that writes its input or reads its output."},
    Template{Remedy::less_work, "less-work",
     "The lab sees no flaw to mend. This line costs most: each warp runs {instructions} instructions for it.",
     "Only less work would help. To halve this line's, move what does not change out of its loop, or keep a result and use it again."},
};
// clang-format on

// Rounded, and with a letter as its format, followed by that unit.
struct Figure {
  double value;
};

}  // namespace
}  // namespace lab::protocol

template <>
struct fmt::formatter<lab::protocol::Figure> {
  std::string_view unit;

  constexpr auto parse(format_parse_context& context) {
    const auto* at = context.begin();
    if (at == context.end() || *at == '}') return at;
    unit = *at == 't' ? " thread" : *at == 'b' ? " block" : " load";
    return at + 1;
  }
  auto format(lab::protocol::Figure figure, format_context& context) const {
    const bool has_tenths =
        figure.value < 10 && std::abs(figure.value - std::round(figure.value)) > 0.15;
    std::string text = fmt::format("{:.{}f}", figure.value, has_tenths ? 1 : 0);
    for (std::size_t at = text.size(); text.size() > 4 && at > 3;) text.insert(at -= 3, ",");
    return fmt::format_to(context.out(), "{}{}{}", text, unit,
                          unit.empty() || text == "1" ? "" : "s");
  }
};

namespace lab::protocol {

const LimitWords& words_for(Limit limit) { return limit_words.at(std::size_t(limit)); }

Limit tightest(const Limits& limits) {
  return Limit(std::ranges::max_element(limits) - limits.begin());
}

RemedyWords words_for(const Remedy& remedy) {
  const auto* words = std::ranges::find(templates, remedy.kind, &Template::kind);
  if (words == templates.end()) throw std::out_of_range("there is no such remedy");
  fmt::dynamic_format_arg_store<fmt::format_context> figures;
  for (const auto& [name, value] : remedy.figures)
    figures.push_back(fmt::arg(name.c_str(), Figure{value}));
  RemedyWords said{words->id, fmt::vformat(words->evidence, figures),
                   fmt::vformat(words->change, figures)};
  if (const auto lines = remedy.figures.find("lines");
      lines != remedy.figures.end() && lines->second > 1 && remedy.kind < Remedy::fewer_bytes)
    said.evidence += lines->second == 2
                         ? " One other line is like it."
                         : fmt::format(" {:.0f} other lines are like it.", lines->second - 1);
  return said;
}

}  // namespace lab::protocol
