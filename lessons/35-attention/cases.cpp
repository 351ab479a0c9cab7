#include <fmt/format.h>

#include <array>
#include <numeric>
#include <ranges>

#include "common/narrow_product.hpp"
#include "course/budgets.hpp"

namespace lab::course::lesson35 {

constexpr std::size_t width = 128;
const double scale = 1 / std::sqrt(double(width));
const Size heads{"heads", 1, 1 << 15};
const Size length{"length", 1, 1 << 13};
const Count elements = heads * length * width;
constexpr Range range{.least = -8, .most = 8};

// One row of the answer, as it would be if its query saw its head's first `seen` keys.
class Average {
 public:
  Average(std::size_t row, std::size_t seen, Array<bfloat16> q, Array<bfloat16> k,
          Array<bfloat16> v, std::size_t length)
      : v_(v), first_(row / length * length), weights_(seen) {
    std::array<double, width> query{};
    for (std::size_t d = 0; d < width; ++d) query[d] = double(q[row * width + d]) * scale;
    for (std::size_t j = 0; j < seen; ++j) {
      double size = 0;
      for (std::size_t d = 0; d < width; ++d) {
        const double product = query[d] * double(k[(first_ + j) * width + d]);
        weights_[j] += product;
        size += std::abs(product);
      }
      largest_score_ = std::max(largest_score_, size);
    }
    const double highest = std::ranges::max(weights_);
    for (double& weight : weights_) weight = std::exp(weight - highest);
    const double total = std::accumulate(weights_.begin(), weights_.end(), 0.0);
    for (double& weight : weights_) weight /= total;
  }

  Real operator()(std::size_t column) const {
    std::vector<double> values(weights_.size());
    for (std::size_t j = 0; j < values.size(); ++j)
      values[j] = double(v_[(first_ + j) * width + column]);
    const double mean = std::inner_product(values.begin(), values.end(), weights_.begin(), 0.0);
    double size = 0;    // What an error in the weights moves, if the total does not share it,
    double spread = 0;  // and if it does.
    for (std::size_t j = 0; j < values.size(); ++j) {
      size += weights_[j] * std::abs(values[j]);
      spread += weights_[j] * std::abs(values[j] - mean);
    }
    constexpr double narrow = 0x1p-8;  // Rounding to a bfloat16.
    constexpr double step = 0x1p-23;   // A step in floats, which tensor cores cut short.
    const double in_scores = (width + 8) * step * largest_score_;
    const double in_sums = double(2 * values.size() + 16) * step;
    const double error = narrow * std::max(size, spread) + in_scores * spread + in_sums * size;
    // The last term is for what is too small for a float.
    return Real::about(mean, error + narrow * (std::abs(mean) + error) + 1e-30);
  }

 private:
  Array<bfloat16> v_;
  std::size_t first_;
  std::vector<double> weights_;
  double largest_score_ = 0;  // If none of its products cancelled.
};

// A whole row must fit another count of keys, since one element might do so by chance.
std::optional<Cause> explain(const Wrong& wrong, Array<bfloat16> q, Array<bfloat16> k,
                             Array<bfloat16> v, std::size_t /*heads*/, std::size_t length) {
  if (wrong.is_unwritten) return std::nullopt;
  const std::size_t row = wrong.at / width;
  const std::size_t query = row % length;
  const std::string place = fmt::format("Row {} of head {}", query, row / length);
  if (!std::isfinite(wrong.found))
    return Cause{place + " is not finite.",
                 "A weight overflows unless the row's highest score is subtracted first. A total "
                 "is 0 if what is subtracted is far above every score that the row may see. And "
                 "-infinity minus itself, or 0 times rubbish from past the end, can be NaN. One "
                 "lane's scores may all be masked, so take the highest over the row's four lanes."};
  const auto fits = [&](std::size_t seen) {
    const Average average(row, seen, q, k, v, length);
    return std::ranges::all_of(std::views::iota(std::size_t{0}, width), [&](std::size_t column) {
      const Real value = average(column);
      return std::abs(wrong.found_at(row * width + column) - double(value)) <=
             value.tolerance(scalar_of<float>(), bfloat16::type);
    });
  };
  for (const std::size_t seen : {query, query + 2, length}) {
    if (seen == 0 || seen > length || !fits(seen)) continue;
    return Cause{fmt::format("{} is what keys 0 to {} would give, but it should see keys 0 to {}.",
                             place, seen - 1, query),
                 "A query sees its own key, and none after it. Check which scores the mask hides, "
                 "and that it is applied in every tile that has such a score."};
  }
  return std::nullopt;
}

auto describe(const auto& q, const auto& k, const auto& v) {
  return lesson<void(const bfloat16*, const bfloat16*, const bfloat16*, bfloat16*, std::size_t,
                     std::size_t)>("attend", q, k, v, output("out", elements), heads, length)
      .row(width, [](std::size_t row, auto q, auto k, auto v, auto /*heads*/,
                     auto length) { return Average(row, row % length + 1, q, k, v, length); })
      // Two products, each of half the square.
      .multiply_adds(elements * length)
      .advice(
          "Every warp must take all of its block's turns, since it copies a share of each tile. "
          "When a row's base rises, its sums and its total must both shrink. The base is a scaled "
          "score. Four lanes share a row, and must agree on the base and add up their totals. "
          "Check too that the mask counts from the head's first row, and that only weights are "
          "rounded to bfloat16.")
      .explain(explain);
}

// The page quotes what happens with these.
auto fixed(const std::string& name, std::size_t period) {
  return input(name, elements, range).opening_with([=](std::size_t i) {
    return double(i % period) / 4;
  });
}

const auto attend =
    describe(fixed("q", 3), fixed("k", 5), fixed("v", 7))
        .at_most(elements, std::size_t{1} << 32)
        .first(1, 72)
        .first(2, 333)
        .affordable(1, 256)
        .timed(32, 4096)
        .timed_with(Mix::every_bit)
        .benchmarked({"", {{32, 512}, {32, 1024}, {32, 4096}, {16, 8192}}, Mix::every_bit});

LAB_CASES("attend", attend)

// Among many like weights, a lost key would hide within the tolerance. So here each query picks out
// one key, by sharing its signs. The last columns put every score far below 0.
constexpr std::size_t telling_columns = 88;

double sign_of(std::size_t key, std::size_t column) {
  std::uint64_t bits = (key * width + column + 1) * 0x9E3779B97F4A7C15;
  bits = (bits ^ bits >> 31) * 0xBF58476D1CE4E5B9;
  return bits >> 63 == 0 ? 1 : -1;
}

void mark_keys(std::span<bfloat16> k, std::mt19937_64& /*random*/) {
  for (std::size_t at = 0; at < k.size(); ++at)
    k[at] = bfloat16(at % width < telling_columns ? sign_of(at / width, at % width) : -8);
}

// It seeks its own key, the next one, which it must not see, or any before it.
void aim_queries(std::span<bfloat16> q, std::mt19937_64& random) {
  for (std::size_t row = 0; row < q.size() / width; ++row) {
    const std::array sought{row, row + 1, std::size_t(random() % (row + 1))};
    const std::size_t key = sought[random() % sought.size()];
    for (std::size_t d = 0; d < width; ++d)
      q[row * width + d] = bfloat16(d < telling_columns ? sign_of(key, d) : 6);
  }
}

constexpr std::size_t telling_length = 1024;

const judge::Call& telling_call() {
  static const judge::Call call =
      describe(input("q", elements, range).adjusted(aim_queries),
               input("k", elements, range).adjusted(mark_keys), input("v", elements, range))
          .call({1, telling_length});
  return call;
}

TEST_CASE("each query finds the key that it seeks" * doctest::test_suite("answers/attend")) {
  telling_call();
}

// For every 65,536 multiply-adds that the answer needs.
const std::vector<Budget> budgets{
    {.counters = {"matrix_multiply_adds"},
     .least = 49'152,
     .title = "too little work for the tensor cores",
     .unit = "on tensor cores",
     .advice = "A * and a + in your code run on the ordinary cores, whatever their type. Use "
               "mma.sync for both products: queries times keys, and weights times values."},
    {.counters = {"global_store_sectors"},
     .most = 20,
     .title = "too many stores to memory",
     .unit = "sectors stored",
     .advice = "Only the finished rows of `out` need go to global memory. Keep scores, weights and "
               "sums in registers, and let neighbouring lanes store neighbouring columns."},
    {.counters = {"global_load_sectors"},
     .most = 180,
     .title = "too much traffic to memory",
     .unit = "sectors loaded",
     .advice = "Each key and value that is loaded must serve many queries. Let a block of at least "
               "64 queries copy each tile to shared memory once, with neighbouring lanes on "
               "neighbouring chunks."},
    {.counters = {"matrix_multiply_adds"},
     .most = 92'000,
     .title = "too many products",
     .unit = "on tensor cores",
     .advice = "Work out each score only once, with a running maximum. Leave out the tiles of keys "
               "that come after all of a block's queries, and give a block at most 256 queries."},
};

// Blocks differ so much in length that a sample of them would misjudge these counts.
TEST_CASE("a whole call keeps to the budgets" * doctest::test_suite("technique/attend")) {
  narrow_product::require_portable(attend.timed_call());
  constexpr double needed = double(telling_length * telling_length * width);
  for (const Budget& budget : budgets) {
    cases::require_within(budget, telling_call(), 65'536 / needed,
                          budget.unit + " per 65,536 multiply-adds needed at 1 × 1,024");
  }
}

}  // namespace lab::course::lesson35
