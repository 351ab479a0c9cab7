// The engine's numbers: scalars, derived tolerances, and the kinds of input.
#include <numeric>
#include <set>

#include "course/mixes.hpp"
#include "tests/support.hpp"

namespace lab::tests {
namespace {

using course::Mix;

constexpr course::Scalar single = course::scalar_of<float>();

std::vector<float> drawn(Mix mix, std::size_t count, std::uint64_t seed,
                         std::size_t sum_terms = 0) {
  std::mt19937_64 random(seed);
  std::vector<float> values(count);
  draw(mix, {single, {}, count, sum_terms, false}, reinterpret_cast<std::byte*>(values.data()),
       sizeof(float), count, random);
  return values;
}

course::Real dot_of(const std::vector<float>& a, const std::vector<float>& b) {
  course::Real sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) sum += course::Real(a[i]) * b[i];
  return sum;
}

bool admits(const course::Real& expected, double found) {
  const double tolerance = expected.tolerance(single, single);
  return std::isinf(tolerance) || std::abs(found - double(expected)) <= tolerance;
}

}  // namespace

TEST_CASE("every finite half and bfloat16 is read and written back unchanged") {
  for (const course::Scalar type : {course::half::type, course::bfloat16::type}) {
    std::size_t changed = 0;
    for (unsigned bits = 0; bits < 65'536; ++bits) {
      const auto before = std::uint16_t(bits);
      std::uint16_t after = 0;
      type.write(&after, type.read(&before));
      changed += after != before && !std::isnan(type.read(&before));
    }
    CHECK(changed == 0);
  }
  CHECK(course::half::type.highest() == 65'504);
  CHECK(course::half::type.rounded(2049) == 2048);  // A tie goes to the even one.
  CHECK(course::half::type.rounded(2051) == 2052);
  CHECK(std::isinf(course::half::type.rounded(65'520)));
  CHECK(course::bfloat16::type.rounded(257) == 256);
}

TEST_CASE("a struct is taken apart into its scalars, arrays and inner structs included") {
  struct Inner {
    course::half weight;
    double scale;
  };
  struct Outer {
    char tag;
    float position[2];
    Inner inner;
  };
  std::vector<std::size_t> offsets;
  for (const course::Field& field : course::layout_of<Outer>().fields)
    offsets.push_back(field.offset);
  CHECK(offsets == std::vector<std::size_t>{0, 4, 8, 16, 24});
}

TEST_CASE("any order of adding, fused or not, is within the derived tolerance") {
  for (unsigned kind = 0; kind <= unsigned(Mix::offset); ++kind) {
    for (const std::size_t count : {1, 2, 7, 300, 5000}) {
      CAPTURE(kind);
      CAPTURE(count);
      const std::vector<float> a = drawn(Mix(kind), count, kind + count);
      const std::vector<float> b = drawn(Mix(kind), count, kind * count + 99);
      const course::Real expected = dot_of(a, b);
      std::vector<std::size_t> order(count);
      std::iota(order.begin(), order.end(), 0);
      std::ranges::shuffle(order, std::mt19937_64(count));
      float fused = 0;
      std::vector<float> tree;
      for (const std::size_t i : order) {
        fused = std::fma(a[i], b[i], fused);
        tree.push_back(a[i] * b[i]);
      }
      for (std::size_t stride = 1; stride < count; stride *= 2)
        for (std::size_t i = 0; i + stride < count; i += 2 * stride) tree[i] += tree[i + stride];
      CHECK(admits(expected, fused));
      CHECK(admits(expected, tree[0]));
    }
  }
}

TEST_CASE("a long sum of plain values is exact, so a lost term shows") {
  for (const std::size_t count : {100, 70'000, 1'000'003}) {
    const std::vector<float> a = drawn(Mix::plain, count, 1, count);
    const std::vector<float> b = drawn(Mix::plain, count, 2, count);
    CHECK(dot_of(a, b).tolerance(single, single) == 0);
  }
}

TEST_CASE("a copy or a maximum must be exact, and a sum that can overflow is not judged") {
  const float largest = std::numeric_limits<float>::max();
  CHECK(course::Real(largest).tolerance(single, single) == 0);
  CHECK(max(course::Real(0.1F), course::Real(-largest)).tolerance(single, single) == 0);
  CHECK(std::isinf((course::Real(largest) - largest + largest).tolerance(single, single)));
  CHECK_FALSE(admits(course::Real(0.3F) * 0.7F, course::half::type.rounded(0.3F * 0.7F)));
}

TEST_CASE("the kinds of input cover the type") {
  const auto has = [](Mix mix, auto is_wanted) {
    return std::ranges::any_of(drawn(mix, 2000, 5), is_wanted);
  };
  CHECK(has(Mix::plain, [](float x) { return x != std::floor(x); }));
  CHECK_FALSE(has(Mix::negative, [](float x) { return x >= 0; }));
  CHECK(has(Mix::extremes, [](float x) { return x == std::numeric_limits<float>::lowest(); }));
  CHECK(has(Mix::zeros, [](float x) { return std::signbit(x); }));
  const std::vector<float> runs = drawn(Mix::runs, 2000, 5);
  CHECK_FALSE(std::ranges::search_n(runs, 32, 0.0F).empty());
  CHECK(std::set(runs.begin(), runs.end()).size() > 2);
}

TEST_CASE("no kind of input leaves its range, or overflows a sum that must fit") {
  for (unsigned kind = 0; kind <= unsigned(Mix::offset); ++kind) {
    for (const course::Range range :
         {course::Range{.least = 5, .most = 9}, {.least = -7, .most = -2}, {.sum_fits = true}}) {
      CAPTURE(kind);
      std::mt19937_64 random(kind);
      std::vector<int> values(3000);
      draw(Mix(kind), {course::scalar_of<int>(), range, values.size(), 0, false},
           reinterpret_cast<std::byte*>(values.data()), sizeof(int), values.size(), random);
      const auto [least, most] = std::ranges::minmax(values);
      CHECK(least >= range.least);
      CHECK(most <= range.most);
      CHECK(double(std::max(-least, most)) * double(values.size()) <= INT32_MAX);
    }
  }
}

}  // namespace lab::tests
