#include <fmt/format.h>

#include <bit>
#include <numeric>

#include "course/findings.hpp"
#include "course/lesson.hpp"

namespace lab::course::lesson26 {

using Keys = std::vector<float>;

const Size n{"n", 0, 1 << 29};
const Count scratch_length = 2 * n + 65'536;

unsigned bits_of(float key) { return std::bit_cast<unsigned>(key); }

// std::sort would take too long at the benchmark's sizes.
Keys sorted(Array<float> in) {
  Keys keys;
  keys.reserve(in.size());
  for (const Real key : in) keys.push_back(float(key));
  Keys other(keys.size());
  for (unsigned shift = 0; shift < 32; shift += 8) {
    const auto digit = [shift](float key) {
      return (key < 0 ? ~bits_of(key) : bits_of(key) | 1U << 31) >> shift & 255;
    };
    std::array<std::size_t, 256> next{};
    for (const float key : keys) ++next[digit(key)];
    std::exclusive_scan(next.begin(), next.end(), next.begin(), std::size_t{0});
    for (const float key : keys) other[next[digit(key)]++] = key;
    keys.swap(other);
  }
  return keys;
}

// Plain floats take an eighth of the memory that the Reals of .reference() would.
Description with_reference(Description sort) {
  sort.solve = [](const Operands& operands) -> Answer {
    return [keys = std::make_shared<Keys>(sorted(Array<float>(operands[0])))](
               std::size_t /*output*/, std::size_t at, std::span<Owed> fields) {
      owe(keys->at(at), fields, 0);
    };
  };
  return sort;
}

Cause cause_of(const Keys& expected, Keys found) {
  const auto negatives = std::ranges::count_if(expected, [](float key) { return key < 0; });
  Keys reversed = expected;
  std::reverse(reversed.begin(), reversed.begin() + negatives);
  const char* advice =
      "A float is a sign bit and a size, so the lower a negative float is, the larger its other "
      "bits are. The number that the digits are taken from must fall as they rise.";
  if (found == reversed)
    return {.what = "The negative keys are in falling order, and the others are right.",
            .advice = advice,
            .title = "negative keys out of order"};
  std::ranges::rotate(reversed, reversed.begin() + negatives);
  if (negatives > 0 && found == reversed)
    return {.what = "The negative keys come last, as they do if their bits are read as unsigned.",
            .advice = advice,
            .title = "negative keys out of order"};
  std::ranges::sort(found, {}, [](float key) { return std::isnan(key) ? INFINITY : key; });
  if (found == expected)
    return {"Every key is in `out`, but they are not in order.",
            "Each pass must keep the order of keys with the same digit, or it undoes the passes "
            "before it. Check that the passes cover all 32 bits, lowest first, and that the last "
            "one writes to `out`."};
  return {.what = "`out` does not hold the same keys as `in`.",
          .advice =
              "Each key needs a place of its own, and must arrive with its bits unchanged. Check "
              "that the counts and the scatter see the same keys, also in a tile that is not full.",
          .title = "lost keys"};
}

std::optional<Cause> explain(const Wrong& wrong, Array<float> in, std::size_t n) {
  if (wrong.is_unwritten || wrong.call.is_sampled()) return std::nullopt;
  Keys found(n);
  for (std::size_t at = 0; at < n; ++at) found[at] = float(wrong.found_at(at));
  return cause_of(sorted(in), found);
}

const Description radix_sort = with_reference(
    lesson<void(const float*, std::size_t, float*, unsigned*)>(
        "radix_sort",
        input("in", n).opening_with([](std::size_t i) { return std::array{2, -1, 5, -3, -2}[i]; }),
        n, output("out", n), scratch("scratch", scratch_length))
        .work(n, "keys")
        .first(5)
        .timed(1 << 24)
        .timed_with(Mix::every_bit)
        .never_sampled()
        .affordable(1 << 17)
        .awkward(150'001)
        .titled("a wrong order")
        .explain(explain)
        .peer("cub::DeviceRadixSort")
        .benchmarked({"keys that use every bit",
                      {{1 << 16}, {1 << 20}, {1 << 22}, {1 << 24}, {1 << 26}},
                      Mix::every_bit}));

LAB_CASES("radix-sort", radix_sort)

// The description compares by value, and draws no subnormal or infinite key.
void require_same_bits(const Keys& keys) {
  using namespace cases;
  const std::size_t count = keys.size();
  Worker worker = grading().run_learner(Worker::simulator);
  const Buffer in = worker.allocate("in", count * sizeof(float), sizeof(float));
  const Buffer out = worker.allocate("out", in.bytes, sizeof(float));
  const Buffer spare =
      worker.allocate("scratch", std::size_t(scratch_length({{"n", count}})) * sizeof(unsigned));
  worker.upload(in, keys);
  for (const Buffer& buffer : {out, spare}) worker.poison(buffer);
  const Call call = worker.call({radix_sort.name, radix_sort.signature, {}},
                                {in.address, count, out.address, spare.address}, {.size = count});
  require_alive(worker, count);
  const Keys found = worker.download<float>(out);
  Keys expected = keys;
  std::ranges::stable_sort(expected);
  const auto [wanted, got] = std::ranges::mismatch(expected, found, {}, bits_of, bits_of);
  if (wanted == expected.end() || !call.faults.empty()) return;

  Finding finding{
      .kind = "wrong-answer",
      .title = "zeros out of order",
      .message = "The values are right, but 0 and -0 are not in the order of `in`.",
      .advice =
          "They are equal, so give both the same digits, and keep their order in every "
          "pass. Move each key's own bits, and not the number that its digits come from.",
      .size = count};
  if (found != expected) {
    const Cause cause = cause_of(expected, found);
    finding.title = cause.title.empty() ? radix_sort.wrong_title : cause.title;
    finding.message = cause.what + " The keys here have every size, from subnormal to infinite.";
    finding.advice = cause.advice;
  }
  const auto at = wanted - expected.begin();
  finding.mismatch = {fmt::format("out[{}] = {}", at, *wanted),
                      fmt::format("out[{}] = {}", at, *got)};
  fail(finding);
}

TEST_CASE("zeros keep their order, and every key its bits" *
          doctest::test_suite("answers/radix-sort")) {
  if (grading().has_faults()) return;
  require_same_bits({0.0F, 1.0F, -0.0F, -1.0F, 0.0F, -0.0F, -0.0F});
  Keys keys(30'011);
  std::mt19937_64 random = cases::random_for(keys.size(), 0);
  constexpr std::array special{0.0F, 0.0F, 0x1p-149F, INFINITY};
  for (float& key : keys) {
    key = std::bit_cast<float>(unsigned(random()));
    if (std::isnan(key) || random() % 8 == 0)
      key = std::copysign(special[random() % special.size()], key);
  }
  require_same_bits(keys);
}

}  // namespace lab::course::lesson26
