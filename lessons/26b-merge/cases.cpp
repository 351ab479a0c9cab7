#include <fmt/format.h>

#include "course/lesson.hpp"

namespace lab::course::lesson26b {

struct alignas(8) Record {
  int key;
  int value;
};

const Size a_size{"a_size", 0, 1 << 24};
const Size b_size{"b_size", 0, 1 << 24};

// Plain keys span the same range in both inputs, with about three records to a key, so that the
// merge changes sides often. A plain value is the record's index: in b, counted down from -1.
auto records_of(bool is_b) {
  return [is_b](std::span<Record> records, std::mt19937_64& random, const Draw& draw) {
    if (draw.mix != Mix::plain) {
      std::ranges::sort(records, {}, &Record::key);
      // Equal values would hide the order of equal keys.
      for (Record& record : records) record.value = int(random());
      return;
    }
    const double step = double(draw["a_size"] + draw["b_size"]) / double(3 * records.size());
    for (int at = 0; Record& record : records) {
      // What was drawn says where in its step the key lies.
      record = {int((at + record.key / 10'000.0) * step), is_b ? -1 - at : at};
      ++at;
    }
  };
}

// The first k records of the merge take this many from a.
std::size_t taken_from_a(Array<Record> a, Array<Record> b, std::size_t k) {
  std::size_t low = k - std::min(k, b.size());
  for (std::size_t high = std::min(k, a.size()); low < high;) {
    const std::size_t i = (low + high) / 2;
    if (b[k - 1 - i].key < a[i].key)
      high = i;
    else
      low = i + 1;
  }
  return low;
}

Record merged_at(Array<Record> a, Array<Record> b, std::size_t at) {
  const std::size_t i = taken_from_a(a, b, at);
  const std::size_t j = at - i;
  return i == a.size() || (j < b.size() && b[j].key < a[i].key) ? b[j] : a[i];
}

std::optional<Cause> explain(const Wrong& wrong, Array<Record> a, std::size_t /*a_size*/,
                             Array<Record> b, std::size_t /*b_size*/) {
  const Record wanted = merged_at(a, b, wrong.at);
  // The key is compared first, so it is right if the value is what differs.
  if (wrong.is_unwritten || wrong.expected != wanted.value) return std::nullopt;
  // Where the key equals the value, what was found may be another record's key.
  if (wanted.key == wanted.value)
    for (const auto& input : {a, b})
      for (const Record& record : input)
        if (record.key == wrong.found) return std::nullopt;
  for (const auto& [name, input] : {std::pair{"a", a}, std::pair{"b", b}})
    for (std::size_t at = 0; at < input.size(); ++at)
      if (input[at].key == wanted.key && input[at].value == wrong.found)
        return Cause{
            .what = fmt::format("That is {}[{}], another record with the same key.", name, at),
            .advice =
                "Among equal keys, those of `a` come first, each in its order. Every search and "
                "every step of the merge must break a tie the same way.",
            .title = "equal keys out of order"};
  return std::nullopt;
}

const auto merge =
    lesson<void(const Record*, std::size_t, const Record*, std::size_t, Record*, unsigned*)>(
        "merge", input("a", a_size).adjusted(records_of(false)), a_size,
        input("b", b_size).adjusted(records_of(true)), b_size, output("out", a_size + b_size),
        scratch("scratch", (a_size + b_size) / 64 + 1024))
        .element([](std::size_t at, auto a, auto /*a_size*/, auto b, auto /*b_size*/) {
          return merged_at(a, b, at);
        })
        .work(a_size + b_size, "records")
        .timed(1 << 23, 1 << 23)
        .affordable(1 << 17, 1 << 17)
        .awkward(700'001, 300'007)
        .titled("a wrong record")
        .advice(
            "Check the search's two ends, and what the merge does when one side has run out. No "
            "key "
            "can stand for \"no more\", since every int may occur.")
        .explain(explain)
        .peer("cub::DeviceMerge")
        .benchmarked(
            {"", {{1 << 16, 1 << 16}, {1 << 20, 1 << 20}, {1 << 22, 1 << 22}, {1 << 24, 1 << 24}}});

LAB_CASES("merge", merge)

// The shapes that get every kind of key are short on one side, and here both have several tiles.
TEST_CASE("long runs of equal keys keep their order" * doctest::test_suite("answers/merge")) {
  if (grading().has_faults()) return;
  const auto few_keys = [](std::span<Record> records, std::mt19937_64& random) {
    constexpr std::array keys{INT32_MIN, -1, 0, 7, INT32_MAX};
    for (Record& record : records) record = {keys[random() % keys.size()], int(random())};
    std::ranges::sort(records, {}, &Record::key);
  };
  Description tied = merge;
  for (Parameter& parameter : tied.parameters)
    if (parameter.is_read())
      parameter.adjust = [=](std::byte* bytes, std::size_t count, auto& random, const Draw&) {
        few_keys({reinterpret_cast<Record*>(bytes), count}, random);
      };
  tied.call({30'011, 20'001});
}

// The last edge then needs a block of its own, if tiles are 256 runs of 7 or of 9.
TEST_CASE("the tiles number a multiple of a block's threads" *
          doctest::test_suite("answers/merge")) {
  for (const std::size_t run : {7, 9})
    if (!grading().has_faults()) merge.call({run * 40'000, run * (256 * 256 - 40'000)});
}

}  // namespace lab::course::lesson26b
