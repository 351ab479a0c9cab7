// Works out why a sum is wrong, from what the simulator saw.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <climits>
#include <cmath>

#include "common/reduction.hpp"
#include "support/text.hpp"

namespace lab::reduction {
namespace {

constexpr std::size_t longest_shown_input = 8;

using course::Cause;

// How many leading elements add up to the value, if a proper part of the input does.
std::optional<std::size_t> matching_prefix(const std::vector<int>& input, int value) {
  int sum = 0;
  for (std::size_t i = 0; i + 1 < input.size(); ++i)
    if (sum += input[i]; sum == value) return i + 1;
  return std::nullopt;
}

std::optional<Cause> cause_in_reads(const Use& use, std::size_t n, const Site& launch) {
  if (const std::size_t others = n - use.words_read - 1; use.words_read < n)
    return Cause{
        fmt::format(
            "No thread reads in[{}]{}.", use.first_unread,
            others == 0 ? "" : fmt::format(", or {} more of the elements", grouped(others))),
        "Which block and thread should read it? Check the index, its test against n, and that the "
        "number of blocks is rounded up.",
        use.read_at.value_or(launch)};
  if (use.first_reread)
    return Cause{
        fmt::format("in[{}] is read more than once, so it is probably added more than once.",
                    *use.first_reread),
        "Each element must belong to one thread. Compare how far each block or each turn of the "
        "loop moves on with how many elements it takes.",
        use.reread_at};
  return std::nullopt;
}

std::optional<Cause> evident_cause(const std::vector<int>& input, int found, const Call& call,
                                   bool is_plain) {
  const int expected = sum_of(input);
  if (!call.faults.empty()) return Cause{"The fault below is the likely cause.", {}, {}};
  if (found == int(Worker::poison_word))
    return Cause{"Nothing writes to *out: it still holds the rubbish that it came with.",
                 input.empty() ? "The sum of no elements is 0, and that must be written too."
                               : "The last step must put its result in `out`, at every length.",
                 last_write(call)};
  if (!call.inputs.contains("in"))
    return Cause{"The simulator got the right sum, and the GPU does not.",
                 "Look for something that depends on the card, such as a grid sized from its "
                 "multiprocessors, or on timing.",
                 {}};
  if (call.launches.empty())
    return Cause{
        "No kernel is launched.", "Check the conditions around each launch, at this length.", {}};
  if (!input.empty() && call.host_read_bytes < input.size() * sizeof(int))
    if (auto cause = cause_in_reads(call.inputs.at("in"), input.size(), call.launches[0].site))
      return cause;
  if (std::abs(expected) > 1 << 24 && std::abs(double(found) / expected - 1) < 1e-5)
    return Cause{"The sum is right but for its last digits.",
                 "That is rounding: a float holds only about seven digits. Add in int throughout.",
                 {}};
  if (expected != 0 && found % expected == 0 && found / expected > 1)
    return Cause{
        fmt::format("That is exactly {} times the sum.", found / expected),
        "Something is added to itself, or by several threads. A shuffle from beyond the end of "
        "the warp gives a lane its own value back.",
        last_write(call)};
  if (std::abs(expected) > SHRT_MAX && static_cast<short>(found) == static_cast<short>(expected))
    return Cause{"Only the low 16 bits are right.",
                 "Some variable on the way is narrower than an int.", last_write(call)};
  if (!is_plain) return std::nullopt;
  if (const auto count = matching_prefix(input, found))
    return Cause{
        fmt::format("That is the sum of only the first {}.",
                    *count == 1 ? "element" : grouped(*count) + " elements"),
        "The rest are read, but their sums never get here. Check that the tree has all its "
        "steps, and that each pass reads every sum that the pass before it wrote.",
        last_write(call)};
  return Cause{
      "Every element is read once, so a partial sum is lost or added twice on the way.",
      "Follow one block through the tree on paper, step by step, and then the passes that add "
      "up the blocks' sums.",
      last_write(call)};
}

Mismatch mismatch(const std::vector<int>& input, int found) {
  const bool spelt_out = input.size() > 1 && input.size() <= longest_shown_input;
  return {spelt_out ? fmt::format("{}  ({})", sum_of(input), fmt::join(input, " + "))
                    : std::to_string(sum_of(input)),
          std::to_string(found)};
}

std::vector<Location> located(const std::optional<Site>& site) {
  return site ? grading().learner().locate({*site}) : std::vector<Location>{};
}

}  // namespace

std::optional<Cause> cause_of(const std::vector<int>& input, int found, const Call& call,
                              bool is_plain) {
  std::optional<Cause> cause = evident_cause(input, found, call, is_plain);
  if (cause) cause->mismatch = mismatch(input, found);
  return cause;
}

Finding wrong_sum(const std::vector<int>& input, int found, const Call& call) {
  const Cause cause = cause_of(input, found, call, true).value_or(Cause{});
  return {"wrong-answer", "wrong sum",           cause.what, cause.advice, located(cause.where),
          input.size(),   mismatch(input, found)};
}

Finding remembered(const std::vector<int>& input, int found) {
  return {"remembered-answer",
          "a remembered answer",
          "reduce() repeats its last answer without reading the whole input.",
          "The same buffer can hold new numbers. Remember nothing between calls: add them up every "
          "time.",
          {},
          input.size(),
          found == sum_of(input) ? std::nullopt : std::optional(mismatch(input, found))};
}

Finding changed_input(std::size_t n, const std::optional<Site>& where) {
  return cases::changed_input("in", n, where);
}

}  // namespace lab::reduction
